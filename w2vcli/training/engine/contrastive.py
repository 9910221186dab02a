"""The constants of the contrastive objective, and its words' weights and learning rates.

A text's vector is the plain mean of its words' rows, so the length of a row is the word's weight.
Each row starts in a random direction, with a length like the word's inverse document frequency
(IDF). Before any training, the text vectors are therefore a random projection of TF-IDF.
`_native/train/contrastive.pyx` describes the training, and has the worker.
"""

import math
from typing import NamedTuple

import numpy as np

from w2vcli.basics.arrays import Doubles, Floats, Ints
from w2vcli.config.settings import Settings
from w2vcli.model.model import zero_matrix
from w2vcli.model.vectors import normalize
from w2vcli.model.vocabulary import Vocabulary
from w2vcli.training.engine.rates import Rates
from w2vcli.training.engine.schedule import CHUNK_MULTIPLY_ADDS, Cuts

PASSAGE_LENGTH = 256  # A longer document is sampled in runs of this many tokens, called passages.
COMMON_SHARE = 0.3  # A word that has the share p of all tokens weighs log(1 + COMMON_SHARE / p).
PRIOR_USES = 4  # This bounds the learning rate of a word that is hardly ever used.
SMALL_CORPUS, LARGE_CORPUS = 200_000, 20_000_000  # These sizes are in tokens.
SHORTEST_SLICE = 4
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


def contrastive_rates(settings: Settings, counts: Ints, uses: Doubles, frozen: int) -> Rates:
    """Returns each row's factor on the learning rate, which falls with the square root of its uses.

    This is AdaGrad's rule, but computed in advance, so a run has no state besides its rows. A row
    is the word's direction times the word's weight. So the factor includes the weight twice: once
    for the gradient of the direction, and once to turn a change of direction into a change of the
    row.

    Args:
        settings: The run's settings.
        counts: The model's word counts, which give the weights.
        uses: How often an epoch trains each row.
        frozen: The number of frozen rows. These first rows get the factor 0.
    """
    rates = word_weights(counts) ** 2 / np.sqrt(PRIOR_USES + settings.epochs * uses)
    rates[:frozen] = 0
    by_row = rates.astype(np.float32)
    return Rates(by_row, by_row, zero_matrix(2, settings.size), np.zeros_like(by_row))


def cuts_for_batches(
    settings: Settings, length: int, line_length: float, batch: int, has_lanes: bool
) -> Cuts:
    """Returns cuts in which each piece is one batch.

    Args:
        settings: The run's settings.
        length: The number of ids in the cache.
        line_length: The mean number of ids in a document.
        batch: The number of passages that a piece should have.
        has_lanes: Whether the run is reproducible.
    """
    passage = min(line_length, PASSAGE_LENGTH)
    slice_length = max(round(passage), SHORTEST_SLICE)
    slices = max(round(batch * passage / slice_length), 1)
    piece_length = slices * slice_length
    multiply_adds = (3 * batch**2 + 8 * piece_length) * max(settings.size, 32)
    lanes = min(max(length // piece_length // FEWEST_STEPS_PER_EPOCH, 1), MOST_LANES)
    chunk_pieces = max(int(CHUNK_MULTIPLY_ADDS / multiply_adds), 1)
    return Cuts(piece_length, chunk_pieces, lanes if has_lanes else 0, slices=slices)
