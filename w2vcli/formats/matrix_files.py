"""Formats that keep the matrix in one file, and its words in another."""

import io
import math
import os
import re
from collections.abc import Iterator
from tokenize import TokenError
from typing import Any

import numpy as np

from w2vcli._native.text.rows import write_text
from w2vcli.basics.arrays import Floats, row_slices
from w2vcli.config import limits
from w2vcli.errors import W2VError
from w2vcli.files.inputs import decode, read_chunks, split_suffix
from w2vcli.formats import tensors, text
from w2vcli.formats.opened import Opened
from w2vcli.formats.registry import WORDS_SUFFIX
from w2vcli.model.vectors import Vectors

TENSOR = "embeddings"
BLANK = re.compile("[\v\f \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]+")


def npy(vectors: Vectors, dtype: str) -> Iterator[bytes]:
    header, shape = io.BytesIO(), (len(vectors), vectors.size)
    layout = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header, layout)
    yield header.getvalue()
    yield from _values(vectors, dtype)


def safetensors(vectors: Vectors, dtype: str) -> Iterator[bytes]:
    yield tensors.header({}, {TENSOR: (dtype, (len(vectors), vectors.size))})
    yield from _values(vectors, dtype)


def _values(vectors: Vectors, dtype: str) -> Iterator[bytes]:
    return (
        as_bytes(vectors.packed(rows), dtype) for rows in row_slices(len(vectors), vectors.size)
    )


def as_bytes(rows: Floats, dtype: str) -> bytes:
    if dtype != "float32" and (largest := abs(rows).max()) > np.finfo(dtype).max:
        raise W2VError(f"`dtype={dtype!r}` cannot hold the value {largest:g}; use `normalize`")
    return rows.astype(dtype, copy=False).tobytes()


def recognize_npy(file: Opened) -> Vectors | None:
    if not file.head.startswith(np.lib.format.MAGIC_PREFIX):
        return None
    words, start = _words_beside(file, "a NumPy array"), io.BytesIO(file.head)
    try:
        is_first = np.lib.format.read_magic(start) == (1, 0)
        read = (
            np.lib.format.read_array_header_1_0 if is_first else np.lib.format.read_array_header_2_0
        )
        shape, is_by_column, dtype = read(start)
    except (ValueError, SyntaxError, TokenError) as error:
        raise W2VError(f"{file.name} is a damaged NumPy file: {error}") from None
    return _with_words(file, words, start.tell(), dtype, shape, is_by_column)


def recognize_safetensors(file: Opened) -> Vectors | None:
    if not tensors.looks_like_tensors(file.head):
        return None
    try:
        reader = tensors.TensorReader([file.head])
        if reader.names != [TENSOR]:
            return None
        dtype, shape = np.dtype(reader.dtype(TENSOR)), reader.shape(TENSOR)
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        return None  # The model's reader says what is wrong.
    start = reader.total_bytes - math.prod(shape) * dtype.itemsize
    return _with_words(file, _words_beside(file, "a tensor"), start, dtype, shape)


def words_path(path: str) -> str:
    return split_suffix(path)[0] + WORDS_SUFFIX


def _words_beside(file: Opened, kind: str) -> list[str]:
    if not os.path.isfile(path := words_path(file.name)):
        raise W2VError(
            f"{file.name} is {kind}, which has no words; put them into {path}, a word a line, "
            "or give both to w2vcli.from_arrays"
        )
    lines = "".join(decode(read_chunks(path), path, file.decoding))
    return lines.removesuffix("\n").split("\n")


def _with_words(
    file: Opened,
    words: list[str],
    start: int,
    dtype: np.dtype[Any],
    shape: tuple[int, ...],
    is_by_column: bool = False,
) -> Vectors:
    """Reads the matrix, whose values begin at `start`."""
    if dtype.kind != "f" or len(shape) != 2 or min(shape) < 1:
        raise W2VError(f"{file.name} holds {dtype} of shape {shape}, and not a matrix of floats")
    if shape[0] != len(words):
        raise W2VError(
            f"{file.name} has {shape[0]:,} rows, but {words_path(file.name)} has "
            f"{len(words):,} words"
        )
    limits.require_memory(4 * math.prod(shape), file.name, "keep fewer words")
    if len(data := file.whole()) != start + math.prod(shape) * dtype.itemsize:
        raise W2VError(f"{file.name} is cut off, or has more than its header says")
    values = np.frombuffer(data, dtype, offset=start).reshape(
        shape, order="F" if is_by_column else "C"
    )
    with np.errstate(over="ignore"):  # Loading refuses what has become infinite.
        return Vectors(words, values.astype(np.float32, order="C"))


def tsv(vectors: Vectors) -> Iterator[bytes]:
    for rows in row_slices(len(vectors), vectors.size):
        yield b"\n".join(write_text(vectors.packed(rows), ord("\t"), False)) + b"\n"


def labels(vectors: Vectors) -> Iterator[bytes]:
    """Encodes the Projector's labels. Blank words are escaped, as it would skip their lines."""
    return text.word_lines(
        [_code_points(word) if BLANK.fullmatch(word) else word for word in vectors.words]
    )


def _code_points(word: str) -> str:
    return "".join(f"<U+{ord(character):04X}>" for character in word)
