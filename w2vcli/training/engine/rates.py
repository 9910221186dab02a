"""Computes the scaled optimizer's factors on the learning rate, for each row and each column.

A single learning rate must be low enough for the frequent words, and for the few directions in
which the vectors vary most. Rare words and weak directions then hardly move. "The optimizer" in
docs/methods.md explains the method. In this module's names, a "rate" is such a factor.

Powers are computed from square roots, which round alike on every CPU.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from w2vcli._native.train.kernel import TOP_ROW_RATE
from w2vcli.basics.arrays import Doubles, Floats, Shorts
from w2vcli.config.settings import Settings
from w2vcli.model.model import zero_matrix

USUAL_USES = 1000  # A row that is used this often in an epoch gets the factor 1.
LOWEST_RATE = 0.25  # With a lower factor, tiles would round a row's or a column's changes away.
# A row's factor never raises its learning rate above this value. The key here and in
# DECAY_PER_EPOCH is `settings.cbow`.
LARGEST_STEP = {True: 0.4, False: 0.2}
# Weight decay keeps a long run from overfitting, and only slows a short one down.
DECAY_PER_EPOCH = {True: 0.002, False: 0.006}
MOST_DECAY = 0.03
# Weight decay is capped at this many uses of a word per epoch, so that the scores of frequent pairs
# still match their PMI.
DECAYED_USES = 1000


@dataclass(frozen=True)
class Rates:
    """The factors by which the workers multiply the learning rate.

    Attributes:
        inputs: A factor for each input row.
        outputs: A factor for each output row, followed by one for each node of any Huffman tree.
        columns: Two rows of column factors, for the inputs and for the outputs. The `ColumnScaler`
            changes these factors between rounds.
        decay: Each use of a word shrinks the word's rows by this fraction times the learning rate.
    """

    inputs: Floats
    outputs: Floats
    columns: Floats
    decay: Floats

    @cached_property
    def shares_of_top(self) -> Shorts:
        """The row factors for tiles: 16-bit integers, in which 32,767 stands for TOP_ROW_RATE.

        A word's input factor and output factor are adjacent, so that a word costs one cache miss.
        """
        both = np.zeros((len(self.outputs), 2), np.float32)
        both[: len(self.inputs), 0], both[:, 1] = self.inputs, self.outputs
        return (both * np.float32(np.iinfo(np.int16).max / TOP_ROW_RATE)).astype(np.int16)


def rates_of(
    settings: Settings, uses: dict[str, Doubles], earlier: dict[str, Doubles], frozen: int
) -> Rates:
    """Returns a run's row factors and weight decay, with column factors of 1.

    Args:
        settings: The run's settings.
        uses: How often an epoch trains each row, by matrix.
        earlier: Each row's uses in earlier training, by matrix. These uses lower the factors too.
        frozen: The number of frozen rows. These first rows get no weight decay.
    """
    by_row = {}
    for name, counted in uses.items():
        # A graph's node has no counted uses if only the walks of a later epoch reach it.
        new = np.maximum(counted, 1e-9)
        by_row[name] = row_rates(new + earlier.get(name, 0), settings).astype(np.float32)
    inputs = by_row["inputs"]
    outputs = np.concatenate([by_row.get("outputs", inputs), by_row.get("nodes", inputs[:0])])
    columns = zero_matrix(2, settings.size)
    columns[:] = 1
    strength = min(DECAY_PER_EPOCH[settings.cbow] * settings.epochs, MOST_DECAY)
    decay = strength * inputs * DECAYED_USES / np.maximum(uses["inputs"], DECAYED_USES)
    # Only negative sampling has weight decay. The other objectives estimate probabilities, which
    # shrunken scores would distort. For example, NCE's would not sum to 1.
    decays = settings.traits.learns_pmi and not settings.unit_input
    decay[: frozen if decays else None] = 0
    return Rates(inputs, outputs, columns, decay.astype(np.float32))


def row_rates(uses: Doubles, settings: Settings) -> Doubles:
    """Returns the row factors: (USUAL_USES / uses) to the power 1/4, or 3/8 for CBOW, clipped."""
    rates = np.sqrt(np.sqrt(USUAL_USES / uses))
    top = min(max(LARGEST_STEP[settings.cbow] / settings.alpha, 1), TOP_ROW_RATE)
    capped: Doubles = np.clip(rates * np.sqrt(rates) if settings.cbow else rates, LOWEST_RATE, top)
    return capped


def column_rates(other_side: Doubles) -> Doubles:
    """Returns the inputs' column factors, given a sample of the outputs, or the other way round.

    A column gets a factor below 1 if its sum of squares in `other_side` is above the median.
    """
    squares = np.square(other_side).sum(axis=0)
    usual = np.median(squares)
    rates = np.sqrt(usual / np.maximum(squares, usual)) if usual else np.ones(len(squares))
    return np.maximum(rates, LOWEST_RATE)
