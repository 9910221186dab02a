"""Counts N(x, y), the expected number of training pairs of two frequent words in one epoch."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from w2vcli._native.query.pairs import add_pairs
from w2vcli._native.train.pieces import PieceReader
from w2vcli.basics.arrays import Doubles
from w2vcli.basics.parallel import OnShare
from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus.cache import IdCache
from w2vcli.corpus.counting import CountedCorpus
from w2vcli.corpus.sources.files import AnySource
from w2vcli.errors import W2VError
from w2vcli.model.model import Model
from w2vcli.training.engine.distributions import keep_thresholds
from w2vcli.training.words import check_vocabulary

TOP_WORDS = 2000
PIECE_LENGTH = 1 << 16


@dataclass
class PairCounts:
    """Co-occurrence counts, with the same subsampling and window weights as in training.

    Attributes:
        pairs: N(x, y) for the most frequent words x and y, as a symmetric matrix.
        totals: N(x) for each of those words: the number of its pairs with any word.
        all_pairs: The number of pairs of all words.
    """

    pairs: Doubles
    totals: Doubles
    all_pairs: float


def count_pairs(
    model: Model,
    sources: Sequence[AnySource],
    reading: ReadingJob,
    threads: int,
    on_progress: OnShare,
) -> PairCounts:
    """Reads a corpus, and counts the pairs among the model's first TOP_WORDS words.

    Unless the model has a fixed window, a pair is weighted by the chance that word2vec's randomly
    shortened window includes the pair.

    Raises:
        W2VError: The corpus cannot be read, has none of the model's words, or yields no pairs.
    """
    window = model.settings.window
    top = min(TOP_WORDS, len(model.words))
    weights = (window + 1.0 - np.arange(window + 1)) / window
    if model.settings.fixed_window:
        weights[:] = 1
    counts = np.zeros((top + 1, top + 1))
    with closing(IdCache()) as cache:
        corpus = CountedCorpus(sources, reading, threads, cache)
        corpus.counts.require_text()
        check_vocabulary(model.words, corpus.counts)
        corpus.renumber(model.words)
        keep = keep_thresholds(model.vocabulary, model.settings.sample)
        reader = PieceReader(cache.descriptor, cache.length, PIECE_LENGTH, window, keep)
        pieces = -(-cache.length // PIECE_LENGTH)
        for piece in range(pieces):
            on_progress(piece / pieces)
            add_pairs(reader, piece, weights, counts)
    if not counts.any():
        raise W2VError(
            "no line of the corpus has two of the model's words left after subsampling, so there "
            "are no pairs to check"
        )
    counts = counts + counts.T
    return PairCounts(counts[:top, :top], counts[:top].sum(axis=1), float(counts.sum()))
