"""Keeps only the n-gram buckets that the most words share, and fits their rows again.

There are fewer buckets than words here. So the ridge regression is solved in its primal form, with
one unknown row for each bucket, and not in the dual form of fit.py:

- B[w, b] is the fraction of word w's n-grams that hash to bucket b.
- U holds the words' vectors, each rescaled to the median length of those vectors.

Conjugate gradients solve (BᵀB + RIDGE) R = Bᵀ U for the buckets' rows R.
"""

import numpy as np

from w2vcli._native.text.words import UNKNOWN
from w2vcli.basics.arrays import Floats
from w2vcli.basics.csr import CSR
from w2vcli.basics.parallel import for_each
from w2vcli.model.subwords.fit import STRIP, conjugate_gradients
from w2vcli.model.subwords.ngrams import Ngrams
from w2vcli.model.subwords.rows import BucketRows

RIDGE = 0.01
STEPS = 15


def pruned(ngrams: Ngrams, words: list[str], matrix: Floats, most: int, threads: int) -> BucketRows:
    """Returns up to `most` sorted buckets, and a row for each bucket.

    The mean of the rows of a word's n-grams approximates the direction of the word's vector in
    `matrix`. A dropped bucket counts as zeros in that mean.
    """
    buckets_of_words = ngrams.of_words(words)
    buckets, words_of_buckets = buckets_of_words.transposed()
    kept = np.sort(np.argsort(-words_of_buckets.lengths, kind="stable")[:most])
    words_of_rows = words_of_buckets.take(kept)
    del words_of_buckets
    row_numbers = np.full(len(buckets), UNKNOWN, np.uint32)
    row_numbers[kept] = np.arange(len(kept))
    places = np.searchsorted(buckets, buckets_of_words.members).astype(np.uint32)
    rows_of_words = CSR(buckets_of_words.starts, places).as_rows(row_numbers)

    shares = (1 / np.maximum(buckets_of_words.lengths, 1)).astype(np.float32)[:, None]
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix, dtype=np.float64))
    # The targets get the median length, so that out-of-vocabulary vectors have a typical length.
    usual = np.median(lengths[lengths > 0]) if lengths.any() else 0
    scales = usual / np.where(lengths > 0, lengths, 1)
    diagonal = words_of_rows.add_rows(shares**2, np.full((len(kept), 1), RIDGE, np.float32))
    rows = np.empty((len(kept), matrix.shape[1]), np.float32)

    def product(strip: Floats) -> Floats:
        sums = rows_of_words.add_rows(strip, np.zeros((len(words), strip.shape[1]), np.float32))
        sums *= shares**2
        return words_of_rows.add_rows(sums, np.float32(RIDGE) * strip)

    def solve(start: int) -> None:
        strip = slice(start, start + STRIP)
        targets = (matrix[:, strip] * scales[:, None] * shares).astype(np.float32)
        goal = words_of_rows.add_rows(targets, np.zeros((len(kept), targets.shape[1]), np.float32))
        rows[:, strip] = conjugate_gradients(product, goal, diagonal, STEPS)

    for_each(solve, range(0, matrix.shape[1], STRIP), threads)
    return buckets[kept], rows
