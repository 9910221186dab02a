"""Makes a small model: fewer n-gram rows, and fewer bits for each value."""

from w2vcli.basics.arrays import Floats
from w2vcli.formats.small_model import as_floats, quantized
from w2vcli.model.subwords.prune import pruned
from w2vcli.model.subwords.rows import Subwords
from w2vcli.model.vectors import SmallVectors, Vectors

ROWS_PER_WORD = 2  # A model that has lost words keeps this many n-gram rows for each that is left.
MOST_FITTED_WORDS = 400_000  # More words would add little to the fit, and much to its memory.


def shrunk(
    vectors: Vectors, buckets: int | None, dtype: str, examples: Vectors | None, threads: int
) -> SmallVectors:
    """Keeps `buckets` n-gram rows, or all for None. They are fitted to the `examples`, if given."""

    def rounded(matrix: Floats) -> Floats:
        return as_floats(*quantized("", matrix, dtype).values())

    subwords = None
    if vectors.subwords and buckets != 0:
        ngrams, examples = vectors.subwords.ngrams, examples or vectors
        if buckets is None:
            numbers, rows = vectors.subwords.table
        else:
            numbers, rows = pruned(ngrams, examples.words, examples.matrix, buckets, threads)
        subwords = Subwords(ngrams, vectors.words, (numbers, rounded(rows)))
    rest = vectors.counts, subwords, vectors.name, vectors.reading, vectors.trained_counts
    matrix = rounded(vectors.matrix)
    return SmallVectors(vectors.words, matrix, *rest, dtype=dtype, is_weighted=vectors.is_weighted)
