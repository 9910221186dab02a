"""Describes vectors or a model."""

import os
from typing import Any

from w2vcli.analysis.queries.inspection import describe
from w2vcli.api.load import VectorsOrPath
from w2vcli.api.objects.word_vectors import WordVectors, unwrap
from w2vcli.api.shared.arguments import documented
from w2vcli.config.reading import Decoding
from w2vcli.formats.load import load_as_is


@documented()
def info(
    vectors: VectorsOrPath, *, encoding: str = "utf-8", errors: str = "strict"
) -> dict[str, Any]:
    """Returns the facts about vectors or a model. Flawed rows are counted, and not refused.

    Args:
        encoding: The encoding of the file's words.
    """
    if isinstance(vectors, WordVectors):
        return describe(unwrap(vectors))
    decoding = Decoding(encoding, errors)
    decoding = decoding.for_own_files if decoding.is_utf8 else decoding
    return describe(load_as_is(os.fspath(vectors), decoding, inputs_only=True, mapped=True))
