"""The constants of the contrastive objective, and its words' weights and learning rates.

A text's vector is the plain mean of its words' rows, so the length of a row is the word's weight.
Each row starts in a random direction, with a length like the word's inverse document frequency
(IDF). Before any training, the text vectors are therefore a random projection of TF-IDF.
docs/methods.md explains the method, and `_native/train/contrastive.pyx` has the worker.
"""

import math
from typing import NamedTuple

import numpy as np

from w2vcli._native.text.words import LINE_END, UNKNOWN
from w2vcli.basics.arrays import Doubles, Floats, Ints
from w2vcli.config.settings import Settings
from w2vcli.corpus.cache import IdCache
from w2vcli.model.model import zero_matrix
from w2vcli.model.vectors import normalize
from w2vcli.model.vocabulary import Vocabulary
from w2vcli.training.engine.rates import Rates
from w2vcli.training.engine.schedule import CHUNK_MULTIPLY_ADDS, Cuts

PASSAGE_LENGTH = 512  # A longer document is sampled in runs of this many tokens, called passages.
COMMON_SHARE = 0.15  # A word with the share p of all tokens weighs log(1 + COMMON_SHARE / p).
PRIOR_USES = 4  # This bounds the learning rate of a word that is hardly ever used.
USES_POWER = 5 / 8  # The learning rate of a row falls with its uses to this power.
SMALL_CORPUS, LARGE_CORPUS = 200_000, 20_000_000  # These sizes are in tokens.
SHORTEST_SLICE = 4
SAMPLES, SAMPLE_LENGTH = 64, 1 << 14  # This much of the cache shows how long the documents are.
# A reproducible run trains one batch in each lane at the same time. Those batches together must be
# a small part of an epoch.
MOST_LANES, FEWEST_STEPS_PER_EPOCH = 8, 4


class Sharpness(NamedTuple):
    """The hyperparameters that set how finely the contrastive objective tells texts apart.

    A small corpus can teach only broad topics, and words with similar spellings must share what
    they learn. A large corpus can also teach which names and rare words belong together.
    """

    temperature: float  # The softmax divides each cosine by this.
    batch: int  # A batch has about this many passages, which are each other's negative examples.
    ngram_damping: float  # An n-gram that n words share has the weight n to minus this power.

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> "Sharpness":
        """Returns the values for a corpus, interpolated by the log of its number of tokens."""
        tokens = min(max(int(vocabulary.counts.sum()), SMALL_CORPUS), LARGE_CORPUS)
        growth = math.log(tokens / SMALL_CORPUS, LARGE_CORPUS / SMALL_CORPUS)
        return cls(0.25 / 3**growth, round(64 * 4**growth), 0.5 * 2**growth)


def word_weights(counts: Ints) -> Floats:
    """Returns each word's weight, which is the initial length of its row.

    The weight approximates IDF from word counts alone, without document frequencies.
    """
    weights: Doubles = np.log1p(COMMON_SHARE * counts.sum() / np.maximum(counts, 1))
    return weights.astype(np.float32)


def apply_weights(rows: Floats, counts: Ints, first: int) -> None:
    """Scales each row from index `first` on, in place, so that its length is its word's weight."""
    normalize(rows[first:])
    rows[first:] *= word_weights(counts)[first:, None]


def contrastive_rates(settings: Settings, counts: Ints, uses: Doubles, shares: Doubles) -> Rates:
    """Returns each row's factor on the learning rate, which falls as the row's uses grow.

    This resembles AdaGrad, but is computed in advance, so a run has no state besides its rows. A
    row is the word's direction times the word's weight. So the factor includes the weight twice:
    once for the gradient of the direction, and once to turn a change of direction into a change of
    the row.

    Args:
        settings: The run's settings.
        counts: The model's word counts, which give the weights.
        uses: How often an epoch trains each row.
        shares: The share of its full learning rate that each row gets. A frozen row has 0.
    """
    rates = shares * word_weights(counts) ** 2 / (PRIOR_USES + settings.epochs * uses) ** USES_POWER
    by_row = rates.astype(np.float32)
    return Rates(by_row, by_row, zero_matrix(2, settings.size), np.zeros_like(by_row))


def cuts_for_batches(settings: Settings, cache: IdCache, batch: int, has_lanes: bool) -> Cuts:
    """Returns cuts in which each piece is one batch.

    Args:
        settings: The run's settings.
        cache: The ids of the corpus.
        batch: The number of passages that a piece should have.
        has_lanes: Whether the run is reproducible.
    """
    spacing = _ids_per_passage(cache)
    slice_length = min(max(round(spacing), SHORTEST_SLICE), PASSAGE_LENGTH)
    slices = max(round(batch * spacing / slice_length), 1)
    piece_length = slices * slice_length
    multiply_adds = (3 * batch**2 + 8 * piece_length) * max(settings.size, 32)
    lanes = min(max(cache.length // piece_length // FEWEST_STEPS_PER_EPOCH, 1), MOST_LANES)
    chunk_pieces = max(int(CHUNK_MULTIPLY_ADDS / multiply_adds), 1)
    return Cuts(piece_length, chunk_pieces, lanes if has_lanes else 0, slices=slices)


def _ids_per_passage(cache: IdCache) -> float:
    """Estimates how many ids the cache has for each passage.

    A line with fewer than two of the vocabulary's words takes room, but yields no passage.
    """
    ids_read, passages = 1, 0.0
    for start in range(0, cache.length, max(cache.length // SAMPLES, SAMPLE_LENGTH)):
        ids = cache.read(start, start + SAMPLE_LENGTH)
        known = ids[ids != UNKNOWN]
        lengths = np.diff(np.flatnonzero(known == LINE_END), prepend=-1, append=len(known)) - 1
        passages += np.maximum(lengths[lengths > 1] / PASSAGE_LENGTH, 1).sum()
        ids_read += len(ids)
    return ids_read / max(passages, 1)
