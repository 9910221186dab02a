"""Makes a small model: fewer n-gram rows, and fewer bits for each value."""

from w2vcli.basics.arrays import Floats
from w2vcli.formats.small_model import as_floats, quantized
from w2vcli.model.subwords.prune import pruned
from w2vcli.model.subwords.rows import Subwords
from w2vcli.model.vectors import SmallVectors, Vectors

# If `export` drops words, it keeps this many n-gram rows for each remaining word by default.
ROWS_PER_WORD = 2
MOST_FITTED_WORDS = 400_000  # More words would hardly improve the fit, but need much memory.


def shrunk(
    vectors: Vectors, buckets: int | None, dtype: str, examples: Vectors | None, threads: int
) -> SmallVectors:
    """Returns the vectors as a small model, whose values are rounded as its file will store them.

    Args:
        buckets: How many n-gram rows to keep, which are then fitted again. None keeps all rows as
            they are, and 0 keeps none.
        dtype: The data type to round the values to.
        examples: The words and vectors to fit the n-gram rows to, or None to use `vectors`.

    Raises:
        W2VError: A value is too large for `dtype`.
    """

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
