"""Reads and writes a small model: a `.w2v` file with only what queries need.

A small model has the word vectors, any counts and n-gram vectors, and the corpus options, but no
output vectors. Its values are float32, float16, or quantised to int8.
"""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vcli.basics.arrays import Floats, row_slices
from w2vcli.config import checks
from w2vcli.config.defaults import DTYPES
from w2vcli.config.settings import Settings
from w2vcli.errors import W2VError
from w2vcli.formats import model_parts, tensors
from w2vcli.model.subwords.ngrams import Ngrams
from w2vcli.model.subwords.rows import Subwords
from w2vcli.model.vectors import SmallVectors

LARGEST_BYTE = 127
COUNTS = ("counts", "trained_counts")


def quantized(name: str, matrix: Floats, dtype: str) -> dict[str, NDArray[Any]]:
    """Converts a matrix to `dtype`, and returns the tensors to store, by name.

    The values are stored as `name`. With int8, `{name}_scales` also has a scale for each row.

    Raises:
        W2VError: A value is too large for `dtype`.
    """
    if dtype != "int8":
        if matrix.size and max(matrix.max(), -matrix.min()) > np.finfo(dtype).max:
            raise W2VError(f"some values are too large for `dtype={dtype!r}`; use int8")
        return {name: matrix.astype(dtype, copy=False)}
    values, scales = np.empty(matrix.shape, np.int8), np.empty(len(matrix), np.float32)
    for rows in row_slices(*matrix.shape):
        scales[rows] = np.abs(matrix[rows]).max(axis=1) / LARGEST_BYTE
        values[rows] = np.rint(matrix[rows] / np.where(scales[rows], scales[rows], 1)[:, None])
    return {name: values, f"{name}_scales": scales}


def as_floats(values: NDArray[Any], scales: Floats | None = None) -> Floats:
    """Reverses `quantized`: returns the values as float32, with each row times any scale."""
    floats = values.astype(np.float32, copy=False)
    if scales is not None:
        floats *= scales[:, None]
    return floats


def encode(vectors: SmallVectors) -> Iterator[bytes]:
    """Yields the bytes of a small model's file, with the values in `vectors.dtype`."""
    metadata = {
        **model_parts.common_metadata(vectors.reading),
        "dtype": vectors.dtype,
        "corpus": json.dumps(vectors.reading.described()),
    }
    if vectors.is_weighted:
        metadata["weighted"] = "true"
    parts: dict[str, NDArray[Any]] = {}
    for name in COUNTS:
        if (counts := getattr(vectors, name)) is not None:
            parts[name] = counts.astype(np.uint32) if counts.max() < 2**32 else counts
    parts |= quantized("vectors", vectors.matrix, vectors.dtype)
    if subwords := vectors.subwords:
        ngrams = subwords.ngrams
        metadata["subwords"] = json.dumps({"subwords": ngrams.lengths, "buckets": ngrams.buckets})
        parts["buckets"], rows = subwords.table
        parts |= quantized("ngrams", rows, vectors.dtype)
    return tensors.encode(
        metadata, parts | model_parts.text_tensors(vectors.words, vectors.reading)
    )


def read(reader: tensors.TensorReader) -> SmallVectors:
    """Reads a small model from a reader that has read only the header.

    Damage raises errors such as ValueError and KeyError, which `model_file.recognize` turns into a
    W2VError.
    """
    dtype = checks.choice("dtype", reader.metadata["dtype"], DTYPES)
    counts, trained = (
        reader.read(name, reader.dtype(name)).astype(np.int64).reshape(-1)
        if name in reader
        else None
        for name in COUNTS
    )
    matrix = _read_matrix(reader, "vectors", dtype)
    if "subwords" in reader.metadata:
        ngrams = Ngrams.of(Settings(**json.loads(reader.metadata["subwords"])))
        buckets = model_parts.read_buckets(reader, ngrams.buckets)
        rows = _read_matrix(reader, "ngrams", dtype)
        if rows.shape != (len(buckets), matrix.shape[1]):
            raise ValueError("its n-grams do not fit its vectors")
    words, reading = model_parts.read_text(reader, json.loads(reader.metadata["corpus"]))
    by_word = [array for array in (matrix, counts, trained) if array is not None]
    if not matrix.size or any(len(array) != len(words) for array in by_word):
        raise ValueError("its words, counts and vectors differ in number")
    subwords = Subwords(ngrams, words, (buckets, rows)) if "subwords" in reader.metadata else None
    small = SmallVectors(
        words, matrix, counts, subwords, reading=reading, trained_counts=trained, dtype=dtype
    )
    small.is_weighted = "weighted" in reader.metadata
    return small


def _read_matrix(reader: tensors.TensorReader, name: str, dtype: str) -> Floats:
    if len(reader.shape(name)) != 2:
        raise ValueError(f"{name} is not a matrix")
    values = reader.read(name, np.dtype(dtype).type)
    scales = reader.read(f"{name}_scales", np.float32) if dtype == "int8" else None
    # A damaged scale may overflow here. The checksum, which is read last, reports the damage.
    with np.errstate(all="ignore"):
        return as_floats(values, scales)
