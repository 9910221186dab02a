"""Counts the word pairs that training would see, for `diagnose`."""

from libc.stdint cimport int64_t, uint32_t, uint64_t

from w2vcli._native.ids cimport LINE_END_ID
from w2vcli._native.train.pieces cimport PieceReader
from w2vcli._native.random cimport mix


def add_pairs(PieceReader reader, int64_t piece, const double[::1] weights, double[:, ::1] counts):
    """Adds weights[distance] to counts[word, earlier word] for each pair in a piece of the corpus.

    A piece is a range of the corpus's tokens. `piece` is its index, and `reader` reads and
    subsamples it. The window is len(weights) - 1. Word ids that are too large for `counts` are all
    counted in its last row and column.
    """
    cdef uint64_t random = mix(piece + 1)
    cdef uint32_t last = counts.shape[0] - 1
    cdef int64_t centre, distance
    cdef uint32_t word, other
    with nogil:
        reader.read(piece, &random)
        for centre in range(reader.first, reader.last):
            if reader.kept[centre] == LINE_END_ID:
                continue
            word = min(reader.kept[centre], last)
            for distance in range(1, min(weights.shape[0], centre - reader.start + 1)):
                if reader.kept[centre - distance] == LINE_END_ID:
                    break
                other = min(reader.kept[centre - distance], last)
                counts[word, other] += weights[distance]
