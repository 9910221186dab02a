"""Formats that keep the matrix in one file, and its words in another."""

import io
import re
from collections.abc import Iterator

import numpy as np

from w2vcli._native.text.rows import write_text
from w2vcli.basics.arrays import row_slices
from w2vcli.formats import text
from w2vcli.model.vectors import Vectors

BLANK = re.compile("[\v\f \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]+")


def npy(vectors: Vectors) -> Iterator[bytes]:
    header = io.BytesIO()
    layout = {"descr": "<f4", "fortran_order": False, "shape": (len(vectors), vectors.size)}
    np.lib.format.write_array_header_1_0(header, layout)
    yield header.getvalue()
    for rows in row_slices(len(vectors), vectors.size):
        yield vectors.packed(rows).tobytes()


def tsv(vectors: Vectors) -> Iterator[bytes]:
    for rows in row_slices(len(vectors), vectors.size):
        yield b"\n".join(write_text(vectors.packed(rows), ord("\t"), False)) + b"\n"


def labels(words: list[str]) -> Iterator[bytes]:
    """Encodes the Projector's labels. Blank words are escaped, as it would skip their lines."""
    return text.word_lines(
        [_code_points(word) if BLANK.fullmatch(word) else word for word in words]
    )


def _code_points(word: str) -> str:
    return "".join(f"<U+{ord(character):04X}>" for character in word)
