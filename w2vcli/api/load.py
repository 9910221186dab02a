"""Opens a file of vectors, unless the caller has them already."""

import os
from typing import TypeAlias

from w2vcli.api.model import TrainedModel
from w2vcli.api.paths import Path
from w2vcli.api.vectors import WordVectors
from w2vcli.files.reading import name_of
from w2vcli.formats import load as files
from w2vcli.formats.fasttext.vectors import FastTextVectors
from w2vcli.settings import Decoding

VectorsOrPath: TypeAlias = WordVectors | Path


def load(
    path: Path, *, encoding: str = "utf-8", errors: str = "strict", vectors_only: bool = False
) -> WordVectors:
    """Any file that w2v reads. A .w2v gives a TrainedModel, which is mapped and not copied.

    `vectors_only` leaves out the rest of a model. That saves memory if it cannot be mapped."""
    path = os.fspath(path)
    loaded = files.load(path, Decoding(encoding, errors), inputs_only=vectors_only, mapped=True)
    if loaded.model and not vectors_only:
        return TrainedModel(loaded.model, name_of(path))
    return WordVectors(
        loaded.vectors, name_of(path), loaded.model.reading if loaded.model else None
    )


def vectors_from(
    source: VectorsOrPath, encoding: str = "utf-8", errors: str = "strict", *, whole: bool = False
) -> WordVectors:
    if isinstance(source, WordVectors):
        return source
    return load(source, encoding=encoding, errors=errors, vectors_only=not whole)


def fullest(vectors: WordVectors) -> WordVectors:
    """A fastText file is opened as vectors, since its whole model takes far more memory."""
    if isinstance(vectors._vectors, FastTextVectors) and (model := vectors._vectors.as_model()):
        return TrainedModel(model, vectors._name)
    return vectors


def model_from(source: VectorsOrPath, need: str = "this") -> TrainedModel:
    if not isinstance(model := fullest(vectors_from(source, whole=True)), TrainedModel):
        raise model._no_model(need)
    return model
