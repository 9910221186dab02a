"""A matrix without its words, which go into a second file."""

import io
from collections.abc import Iterator

import numpy as np

from w2vcli.arrays import row_blocks
from w2vcli.formats import text
from w2vcli.vectors import Vectors


def npy(vectors: Vectors) -> Iterator[bytes]:
    header = io.BytesIO()
    layout = {"descr": "<f4", "fortran_order": False, "shape": vectors.matrix.shape}
    np.lib.format.write_array_header_1_0(header, layout)
    yield header.getvalue()
    for rows in row_blocks(len(vectors), vectors.size):
        yield vectors.matrix[rows].tobytes()


def tsv(vectors: Vectors) -> Iterator[bytes]:
    return text.tab_separated(vectors.matrix)
