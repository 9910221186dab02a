"""Prints queries of one word, or of three, that the given vectors can answer."""

import sys

import w2vcli

vectors = w2vcli.load(sys.argv[1])
rows = {len(vectors) // share for share in (100, 50, 20)}  # common, but not stop words
for word in (vectors.words[row] for row in sorted(rows)):
    near = vectors.neighbors(word, 2)
    print(*[word, near[0][0], near[-1][0]][: int(sys.argv[2])])
