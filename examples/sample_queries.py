"""Prints queries of one word, or of three, that the given vectors can answer."""

import sys

from w2vcli.analysis.neighbors import neighbors
from w2vcli.formats.load import load_vectors
from w2vcli.vectors import normalize

unit = load_vectors(sys.argv[1])
normalize(unit.matrix)
rows = sorted({len(unit) // 100, len(unit) // 50, len(unit) // 20})  # common, but not stop words
for row, ranking in zip(rows, neighbors(unit, rows, 2), strict=True):
    query = [unit.words[row], ranking[0][0], ranking[-1][0]]
    print(*query[: int(sys.argv[2])])
