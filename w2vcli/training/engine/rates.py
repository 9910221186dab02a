"""The learning rates of the scaled optimizer: one for each row, and one for each column.

One rate for all must be low enough for frequent words, and for the few strong directions of the
space. Rare words and weak directions then hardly move. docs/methods.md has the method.

Powers are taken as square roots, which round alike on every CPU.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from w2vcli._native.train.kernel import TOP_ROW_RATE
from w2vcli.basics.arrays import Doubles, Floats, Shorts
from w2vcli.config.settings import Settings
from w2vcli.model.model import zero_matrix

USUAL_USES = 1000  # A row that is used this often in an epoch gets the learning rate itself.
LOWEST_RATE = 0.25  # Below this, tiles would round a row's or a column's changes away.
# The next two are CBOW's, and skip-gram's. No row's rate takes the learning rate above these.
LARGEST_STEP = {True: 0.4, False: 0.2}
# Weight decay keeps a long run from overfitting, and only slows a short one down.
DECAY_PER_EPOCH = {True: 0.002, False: 0.006}
MOST_DECAY = 0.03
DECAYED_USES = 1000  # A word pays for this many uses at most, so frequent pairs keep their PMI.


@dataclass(frozen=True)
class Rates:
    """What the workers multiply the learning rate by."""

    inputs: Floats
    outputs: Floats  # The nodes of a tree follow the words.
    columns: Floats  # These are the inputs' and the outputs'. They change between rounds.
    decay: Floats  # Each use of a word shrinks its rows by this, times the learning rate.

    @cached_property
    def shares_of_top(self) -> Shorts:
        """Each row's rate as an input and as an output, as tiles take it.

        The two stand side by side, so that a word costs one cache miss.
        """
        both = np.zeros((len(self.outputs), 2), np.float32)
        both[: len(self.inputs), 0], both[:, 1] = self.inputs, self.outputs
        return (both * np.float32(np.iinfo(np.int16).max / TOP_ROW_RATE)).astype(np.int16)


def rates_of(
    settings: Settings, uses: dict[str, Doubles], earlier: dict[str, Doubles], frozen: int
) -> Rates:
    """Returns a run's first rates.

    `uses` says how often an epoch trains each row of each matrix. A row's learning rate also
    counts its uses in `earlier` training.
    """
    by_row = {}
    for name, counted in uses.items():
        new = np.maximum(counted, 1e-9)  # Only a later epoch's walks may reach a node.
        by_row[name] = row_rates(new + earlier.get(name, 0), settings).astype(np.float32)
    inputs = by_row["inputs"]
    outputs = np.concatenate([by_row.get("outputs", inputs), by_row.get("nodes", inputs[:0])])
    columns = zero_matrix(2, settings.size)
    columns[:] = 1
    strength = min(DECAY_PER_EPOCH[settings.cbow] * settings.epochs, MOST_DECAY)
    decay = strength * inputs * DECAYED_USES / np.maximum(uses["inputs"], DECAYED_USES)
    # The other objectives' probabilities would no longer sum to 1.
    decays = settings.traits.learns_pmi and not settings.unit_input
    decay[: frozen if decays else None] = 0
    return Rates(inputs, outputs, columns, decay.astype(np.float32))


def row_rates(uses: Doubles, settings: Settings) -> Doubles:
    """Returns (USUAL_USES / uses) to the power of 1/4, or of 3/8 for CBOW, within bounds."""
    rates = np.sqrt(np.sqrt(USUAL_USES / uses))
    top = min(max(LARGEST_STEP[settings.cbow] / settings.alpha, 1), TOP_ROW_RATE)
    capped: Doubles = np.clip(rates * np.sqrt(rates) if settings.cbow else rates, LOWEST_RATE, top)
    return capped


def column_rates(other_side: Doubles) -> Doubles:
    """Returns one side's column rates. They damp the columns in which the other side is strong."""
    squares = np.square(other_side).sum(axis=0)
    usual = np.median(squares)
    rates = np.sqrt(usual / np.maximum(squares, usual)) if usual else np.ones(len(squares))
    return np.maximum(rates, LOWEST_RATE)
