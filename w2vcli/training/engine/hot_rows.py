"""Plans which rows each thread trains in a copy of its own, and when the copies are merged.

If the threads shared the most used rows, those rows would move between the cores' caches at every
step, and many cores would have to wait for them. So each thread copies these *hot rows*. To merge a
copy, the thread adds a share of the copy's change to the shared row, and takes the result as its
new copy. A row's *period* is the amount of training between two merges, and is shorter for a row
that is used more. Rows with the same period form a *tier*.

Words and the Huffman tree's nodes are sorted by frequency, so the hot rows are the first rows of
each matrix.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from w2vcli.training.engine.schedule import Schedule
from w2vcli.training.engine.updates import WorkerFactory

MOST_HOT_ROWS = 2048  # More copies do not fit into a core's own cache.
SHORTEST_PERIOD = 2000  # Even the most used row is merged only after this many tokens.
# A row's period is just long enough for a thread to use the row this many times, within the limits
# that `plan_hot_rows` sets.
USES_PER_PERIOD = 32
# A row is not copied if a thread uses it fewer times than this in the longest period, because the
# copy would save no time.
FEWEST_USES_PER_PERIOD = 4
# A copied row learns about as much as it would from one thread alone. So a row is copied only if
# each thread uses the row at least FEWEST_USES times in the run, and merges the row at least
# FEWEST_MERGES times.
FEWEST_USES = 5000
FEWEST_MERGES = 100
# Threads that cannot see each other's changes all make the same correction. That is feedback with a
# delay of threads - 1 merges, which is stable only if the shared row gets less than about
# (pi / 2) / (threads - 1/2) of each change. GAIN takes the place of pi / 2 in that formula, and
# leaves a margin.
GAIN = 1.2
# Predictions share their noise words, so about this many uses of a word as noise cause only one
# write to its row.
NOISE_SHARING = 4


class Tier(NamedTuple):
    """Consecutive hot rows of one matrix, which a thread merges after every `period` pieces."""

    matrix: str
    rows: slice
    period: int


@dataclass(frozen=True)
class HotRows:
    """The tiers of hot rows, which are the same for all threads."""

    tiers: list[Tier]
    share: float = 1.0  # A shared row gets this share of each copy's change.


def plan_hot_rows(factory: WorkerFactory, schedule: Schedule, threads: int, rounds: int) -> HotRows:
    """Sorts the most used rows into tiers. Each period is the shortest period times a power of two.

    `rounds` is the number of rounds in an epoch. All copies are merged at the end of each round, so
    no period is longer than a round. There are no tiers with one thread, or in next-item epochs.
    """
    if threads == 1 or factory.predicts_next:
        return HotRows([])
    length, in_epoch = schedule.cuts.piece_length, schedule.pieces / threads
    in_run = in_epoch * schedule.settings.epochs
    shortest = -(-SHORTEST_PERIOD // length)
    longest = min(in_run / FEWEST_MERGES, in_epoch / rounds)
    periods = [shortest << power for power in range(int(longest // shortest).bit_length())]
    tiers = []
    for name, by_token in _uses(factory).items():
        # In continued training the rows may not be sorted by use, but a tier must be consecutive
        # rows. So each row counts as being used as often as the most used row at or after it.
        uses = length * np.maximum.accumulate(by_token[:MOST_HOT_ROWS][::-1])[::-1]
        uses, start = uses[uses * in_run >= FEWEST_USES], 0
        for period in periods:
            needed = FEWEST_USES_PER_PERIOD if period == periods[-1] else USES_PER_PERIOD
            if (stop := int(np.count_nonzero(uses * period >= needed))) > start:
                tiers.append(Tier(name, slice(start, stop), period))
                start = stop
    return HotRows(tiers, GAIN / (threads - 1 / 2))


def _uses(factory: WorkerFactory) -> dict[str, Any]:
    """Returns each row's expected uses per token, for the matrices that have no frozen rows."""
    distributions, model = factory.distributions, factory.weights.model
    kept, traits = distributions.kept, model.settings.traits
    as_output = kept + distributions.as_noise() / NOISE_SHARING if traits.noise else kept
    uses: dict[str, Any] = {"inputs": as_output if model.settings.tie else kept}
    uses["outputs"] = as_output
    if traits.tree:
        uses["nodes"] = distributions.by_node(kept)
    return {name: uses[name] for name in model.matrices() if not factory.frozen[name != "inputs"]}
