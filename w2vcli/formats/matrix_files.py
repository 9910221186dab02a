"""Formats that keep the matrix in one file and the words in another.

They are NumPy's .npy, a .safetensors with a single tensor, and the TSV files of TensorFlow's
Embedding Projector.
"""

import io
import math
import re
from collections.abc import Iterator
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vcli._native.text.rows import write_text
from w2vcli.basics.arrays import Floats, row_slices
from w2vcli.config import limits
from w2vcli.errors import W2VError
from w2vcli.formats import tensors, text, words_file
from w2vcli.formats.opened import Opened
from w2vcli.model.vectors import Vectors

TENSOR = "embeddings"
# NumPy has no BF16 type. A BF16 value is the upper half of a float32, so it is read as a 16-bit
# integer and then shifted.
FLOAT_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}
# A matrix file stores a digest (a hash) of its words; see `words_file.py`. A .safetensors has the
# digest in its metadata, under this key.
DIGEST_KEY = "w2v_words_digest"
# In a .npy, this label and the digest follow the values, because NumPy allows no extra key in the
# header.
DIGEST_LABEL = DIGEST_KEY.encode()
NPY_TRAILER = re.compile(b"(?:%s([0-9a-f]{%d}))?" % (DIGEST_LABEL, words_file.DIGEST_LENGTH))
BLANK = re.compile("[\v\f \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]+")


def npy(vectors: Vectors, dtype: str) -> Iterator[bytes]:
    """Yields the bytes of a .npy file with the matrix, followed by the digest of the words."""
    header, shape = io.BytesIO(), (len(vectors), vectors.size)
    layout = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header, layout)
    yield header.getvalue()
    yield from _values(vectors, dtype)
    yield DIGEST_LABEL + _digest(vectors).encode()


def safetensors(vectors: Vectors, dtype: str) -> Iterator[bytes]:
    """Yields the bytes of a .safetensors file with the matrix and the digest of the words."""
    yield tensors.header(
        {DIGEST_KEY: _digest(vectors)}, {TENSOR: (dtype, (len(vectors), vectors.size))}
    )
    yield from _values(vectors, dtype)


def _digest(vectors: Vectors) -> str:
    return words_file.digest(text.word_lines(vectors.words))


def _values(vectors: Vectors, dtype: str) -> Iterator[bytes]:
    return (
        as_bytes(vectors.packed(rows), dtype) for rows in row_slices(len(vectors), vectors.size)
    )


def as_bytes(rows: Floats, dtype: str) -> bytes:
    """Returns the rows as raw bytes of `dtype`. Raises W2VError if a value is too large for it."""
    if dtype != "float32" and (largest := abs(rows).max()) > np.finfo(dtype).max:
        raise W2VError(f"`dtype={dtype!r}` cannot hold the value {largest:g}; use `normalize`")
    return rows.astype(dtype, copy=False).tobytes()


def recognize_npy(file: Opened) -> Vectors | None:
    """Reads a .npy file and its words file. Returns None if the file has another format.

    Raises:
        W2VError: The file is damaged, is not a matrix of floats or is too large for memory, or its
            words file is missing or does not match.
    """
    if not file.head.startswith(np.lib.format.MAGIC_PREFIX):
        return None
    path, start = words_file.path_beside(file, "a NumPy array"), io.BytesIO(file.head)
    try:
        is_first = np.lib.format.read_magic(start) == (1, 0)
        read = (
            np.lib.format.read_array_header_1_0 if is_first else np.lib.format.read_array_header_2_0
        )
        shape, is_by_column, dtype = read(start)
    except (ValueError, SyntaxError, TokenError) as error:
        raise W2VError(f"{file.name} is a damaged NumPy file: {error}") from None
    if dtype.kind != "f":
        raise _not_a_matrix(file, dtype, shape)
    values, rest = _read_values(file, start.tell(), dtype, shape, is_by_column)
    if not (trailer := NPY_TRAILER.fullmatch(rest)):
        raise _wrong_length(file)
    return _with_words(file, values, path, trailer[1].decode() if trailer[1] else None)


def recognize_safetensors(file: Opened) -> Vectors | None:
    """Reads a .safetensors file and its words file.

    Returns:
        The vectors, or None unless this is a safetensors file whose only tensor is `embeddings`.

    Raises:
        W2VError: The file has the wrong length, is not a matrix of floats or is too large for
            memory, or its words file is missing or does not match.
    """
    if not tensors.looks_like_tensors(file.head):
        return None
    try:
        reader = tensors.TensorReader([file.head])
        if reader.names != [TENSOR]:
            return None
        kind, shape = reader.type_name(TENSOR), reader.shape(TENSOR)
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        return None  # `model_file.recognize` is tried next, and reports the damage.
    path = words_file.path_beside(file, "a tensor")
    if kind not in FLOAT_TYPES:
        raise _not_a_matrix(file, kind, shape)
    values, rest = _read_values(file, reader.header_bytes, np.dtype(FLOAT_TYPES[kind]), shape)
    if rest:
        raise _wrong_length(file)
    if kind == "BF16":
        values = np.left_shift(values, 16, dtype=np.uint32).view(np.float32)
    return _with_words(file, values, path, reader.metadata.get(DIGEST_KEY))


def _read_values(
    file: Opened,
    start: int,
    dtype: np.dtype[Any],
    shape: tuple[int, ...],
    is_by_column: bool = False,
) -> tuple[NDArray[Any], memoryview]:
    """Returns views of the matrix whose values begin at `start`, and of any bytes after it."""
    if len(shape) != 2 or min(shape) < 1:
        raise _not_a_matrix(file, dtype, shape)
    limits.require_memory(4 * (count := math.prod(shape)), file.name, "keep fewer words")
    if len(data := file.whole()) < (end := start + count * dtype.itemsize):
        raise _wrong_length(file)
    values = np.frombuffer(data, dtype, count, start)
    return values.reshape(shape, order="F" if is_by_column else "C"), memoryview(data)[end:]


def _with_words(file: Opened, values: NDArray[Any], path: str, digest: str | None) -> Vectors:
    words = words_file.read(path, file, len(values), digest)
    # A float64 value may overflow to infinity here. `load` reports such a value later.
    with np.errstate(over="ignore"):
        return Vectors(words, values.astype(np.float32, order="C"))


def _not_a_matrix(file: Opened, kind: object, shape: tuple[int, ...]) -> W2VError:
    return W2VError(
        f"{file.name} holds {kind} of shape {shape}, and not a matrix of floats of 16 bits or more"
    )


def _wrong_length(file: Opened) -> W2VError:
    return W2VError(f"{file.name} is cut off, or is longer than its header says")


def tsv(vectors: Vectors) -> Iterator[bytes]:
    """Yields the bytes of the Projector's vectors.tsv: tab-separated values, with no words."""
    for rows in row_slices(len(vectors), vectors.size):
        yield b"\n".join(write_text(vectors.packed(rows), ord("\t"), False)) + b"\n"


def labels(vectors: Vectors) -> Iterator[bytes]:
    """Yields the bytes of the Projector's metadata.tsv, which has one word on each line.

    The Projector skips blank lines, so a word of only white space is written like <U+00A0>.
    """
    return text.word_lines(
        [_code_points(word) if BLANK.fullmatch(word) else word for word in vectors.words]
    )


def _code_points(word: str) -> str:
    return "".join(f"<U+{ord(character):04X}>" for character in word)
