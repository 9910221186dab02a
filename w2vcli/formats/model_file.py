"""Reads and writes the `.w2v` model file. docs/formats.md has the layout of each version."""

import json
import mmap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from w2vcli.basics.arrays import Floats, Ids
from w2vcli.config import checks, limits, presets
from w2vcli.config.run_options import MIN_COUNT, UPDATES
from w2vcli.config.settings import Settings
from w2vcli.config.times import EventTime
from w2vcli.errors import SettingsError, W2VError
from w2vcli.formats import model_parts, small_model, tensors
from w2vcli.formats.model_parts import FORMAT, VERSION
from w2vcli.formats.opened import Opened
from w2vcli.formats.tensors import TensorReader
from w2vcli.model.model import Model, Sampling, matrix_rows, zero_matrix
from w2vcli.model.subwords.ngrams import Ngrams
from w2vcli.model.subwords.rows import Subwords
from w2vcli.model.vectors import Vectors
from w2vcli.model.vocabulary import Vocabulary


def encode(model: Model) -> Iterator[bytes]:
    """Yields the bytes of a `.w2v` file with the whole model, including any checkpoint state."""
    metadata = {
        **model_parts.common_metadata(model.reading),
        "settings": json.dumps(vars(model.settings)),
        "corpus": json.dumps({"lines": model.vocabulary.lines, **model.reading.described()}),
        "checkpoint": json.dumps(model.checkpoint),
        "update": model.update,
    }
    for name in ("min_count", "decay", "last_event", "edges", "sides"):
        if (note := getattr(model, name)) is not None:
            metadata[name] = json.dumps(note)
    return tensors.encode(
        metadata,
        {
            "counts": model.vocabulary.counts,
            "losses": np.array(model.losses, np.float64),
            "normalizer": np.array([model.normalizer], np.float64),
            **model.matrices(),
            **({} if model.smoothed is None else {"smoothed": model.smoothed}),
            **(vars(model.sampling) if model.sampling else {}),
            **_subword_tensors(model),
            **model_parts.text_tensors(model.words, model.reading),
        },
    )


def _subword_tensors(model: Model) -> dict[str, Floats | Ids]:
    """Returns the tensors for the model's n-gram vectors.

    Training stores only each word's combined vector, and the n-gram vectors are fitted to the word
    vectors afterwards. That fit is slow and only queries need it, so a checkpoint has no n-gram
    vectors.

    A checkpoint has the matrix `Model.composed` instead, if there is one. That matrix is a copy of
    the vectors from the last time that training shared the words' changes through their n-grams or
    features (see `training/engine/composer.py`). Resumed training measures changes from that copy.
    With features, the copy has the input vectors and then the output vectors.
    """
    if model.checkpoint and model.composed is not None:
        return {"composed": model.composed}
    if model.checkpoint or not model.settings.keeps_ngrams:
        return {}
    assert model.subwords
    return dict(zip(("buckets", "ngrams"), model.subwords.table, strict=True))


def recognize(file: Opened) -> Vectors | None:
    """Reads a `.w2v` file, which holds a whole model or a small model.

    If the file is memory-mapped, a whole model's matrices are views of the map. Otherwise,
    `file.inputs_only` skips the matrices that the word vectors do not need. A skipped matrix is
    still read to verify the checksum, but is left as zeros, which take no physical memory.

    Returns:
        The vectors, with their `model` unless the model is a small one. None if the file is not a
        safetensors file.

    Raises:
        W2VError: The file is damaged, is not a w2v model, has a newer format version, or does not
            fit in memory.
    """
    if not tensors.looks_like_tensors(file.head):
        return None
    name, file_size, memory = file.name, file.size, file.memory()
    with _as_damage(name):
        reader = TensorReader(file.chunks())
        metadata = reader.metadata
        if metadata.get("format") != FORMAT:
            raise W2VError(f"{name} is a safetensors file, but not a w2v model, or is damaged")
        if not 1 <= (version := int(metadata["version"])) <= VERSION:
            raise W2VError(
                f"{name} has format version {version}, and this w2v reads up to version "
                f"{VERSION}; upgrade w2vcli"
            )
        if file_size is not None and file_size < reader.total_bytes:
            raise ValueError(f"it has {file_size:,} of its {reader.total_bytes:,} bytes")
        if memory is None:
            limits.require_memory(reader.total_bytes, name, "use a larger machine")
        if "dtype" in metadata:
            return small_model.read(reader).changed(format_version=version)

        settings = Settings.of_stored(json.loads(metadata["settings"]))
        corpus = dict(json.loads(metadata["corpus"]))
        vocabulary = Vocabulary([], reader.read("counts", np.int64), int(corpus.pop("lines")))
        losses = reader.read("losses", np.float64).tolist()
        [normalizer] = reader.read("normalizer", np.float64).tolist()
        matrices: dict[str, Floats] = {}
        for matrix, rows in matrix_rows(settings, len(vocabulary)).items():
            shape = rows, settings.size
            is_unused = file.inputs_only and matrix != "inputs" and settings.matrix == "in"
            matrices[matrix] = _matrix(reader, matrix, shape, memory, is_unused)
        model = Model.of_matrices(vocabulary, settings, matrices)
        model.losses = losses
        _read_notes(metadata, model)
        if "smoothed" in reader:
            model.smoothed = _matrix(reader, "smoothed", model.inputs.shape, memory)
        if "log_noise" in reader:
            model.sampling = _read_sampling(reader, len(vocabulary))
        model.normalizer = normalizer
        model.checkpoint = json.loads(metadata["checkpoint"])
        table = None
        if model.checkpoint and (settings.trains_ngrams or "composed" in reader):
            shape = len(vocabulary) * (1 if settings.subwords else 2), settings.size
            model.composed = _matrix(reader, "composed", shape, memory)
        elif settings.keeps_ngrams and not model.checkpoint:
            buckets = model_parts.read_buckets(reader, settings.buckets)
            table = buckets, _matrix(reader, "ngrams", (len(buckets), settings.size), memory)
        vocabulary.words, model.reading = model_parts.read_text(reader, corpus)
        if len(vocabulary.words) != len(vocabulary.counts) or not vocabulary.words:
            raise ValueError("its words and counts differ in number")
    if settings.keeps_ngrams:
        ngrams = Ngrams.of(settings)
        if table:
            model.subwords = Subwords(ngrams, model.words, table)
        else:
            model.subwords = Subwords.fitted(ngrams, model.words, model.rows())
    return model.vectors().changed(format_version=version)


def _read_sampling(reader: TensorReader, words: int) -> Sampling:
    noise, prior = np.empty((2, words), np.float32)
    sampling = Sampling(noise, prior, np.empty(words, np.int64))
    for name, values in vars(sampling).items():
        reader.read_into(name, values)
    return sampling


def _usual_min_count(settings: Settings) -> int:
    preset = presets.BY_NAME.get(settings.preset or "")
    return int(preset.options.get("min_count", MIN_COUNT)) if preset else MIN_COUNT


def _read_notes(metadata: dict[str, str], model: Model) -> None:
    """Copies the file's optional metadata into the model, with defaults for missing entries."""
    model.update = checks.choice("update", metadata.get("update", Model.update), UPDATES)
    min_count = metadata.get("min_count", _usual_min_count(model.settings))
    model.min_count = checks.whole("min_count", int(min_count), 0)
    if "decay" in metadata:
        model.decay = checks.real("decay", json.loads(metadata["decay"]), 0, 1)
    if "last_event" in metadata:
        model.last_event = EventTime(*json.loads(metadata["last_event"]))
    if "edges" in metadata:
        model.edges = checks.whole("edges", json.loads(metadata["edges"]))
    if "sides" in metadata:
        first, second = (checks.text("sides", side) for side in json.loads(metadata["sides"]))
        model.sides = first, second


def _matrix(
    reader: TensorReader, name: str, shape: Any, memory: mmap.mmap | None, is_unused: bool = False
) -> Floats:
    if reader.shape(name) != shape:
        raise ValueError(f"{name} does not fit the settings")
    if memory is not None:
        return reader.view(name, np.float32, memory)
    matrix = (
        zero_matrix(*shape) if name not in ("composed", "ngrams") else np.empty(shape, np.float32)
    )
    reader.skip(name) if is_unused else reader.read_into(name, matrix)
    return matrix


@contextmanager
def _as_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError, SettingsError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise W2VError(f"{name} is a damaged model file: {cause[:200]}") from error
