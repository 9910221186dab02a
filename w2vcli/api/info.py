import os
from typing import Any

from w2vcli.analysis.inspection import describe
from w2vcli.api.load import VectorsOrPath
from w2vcli.api.model import TrainedModel
from w2vcli.api.vectors import WordVectors
from w2vcli.formats.load import Loaded, load_as_is
from w2vcli.settings import Decoding


def info(
    vectors: VectorsOrPath, *, encoding: str = "utf-8", errors: str = "strict"
) -> dict[str, Any]:
    """The facts about vectors or a model. A file's flawed rows are counted, and not refused."""
    if isinstance(vectors, TrainedModel):
        return describe(Loaded("model", vectors._vectors, vectors._model))
    if isinstance(vectors, WordVectors):
        return describe(Loaded("vectors", vectors._vectors))
    path, decoding = os.fspath(vectors), Decoding(encoding, errors)
    return describe(load_as_is(path, decoding, inputs_only=True, mapped=True))
