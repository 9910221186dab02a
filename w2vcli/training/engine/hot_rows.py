"""Plans which rows each thread trains in a copy of its own, and when the copies are merged.

If they were shared, the most used rows would move from core to core at every step, and with many
cores they would become a queue. So each thread copies these *hot rows*. Now and then the thread
adds a share of a copy's change to the shared row, and takes the result as its new copy. The rows
that are merged equally often form a *tier*: the more a row is used, the shorter is its period.

Words and nodes are sorted by use, so the hot rows are the first rows of each matrix.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from w2vcli.training.engine.schedule import Schedule
from w2vcli.training.engine.updates import WorkerFactory

MOST_HOT_ROWS = 2048  # More copies do not fit into a core's own cache.
SHORTEST_PERIOD = 2000  # Even the most used row is merged only after this many tokens.
USES_PER_PERIOD = 32  # A tier's period is the shortest in which a thread uses each row this often.
FEWEST_USES_PER_PERIOD = 4  # If a round is so short that a row is used less, a copy saves nothing.
# A copied row learns about as much as one thread alone would teach it. So a row is copied only if
# each thread uses it this often in the run, and merges it this often.
FEWEST_USES = 5000
FEWEST_MERGES = 100
# Threads that cannot see each other's changes all make the same correction. A row then oscillates
# if it gets more than (pi / 2) / (threads - 1/2) of each change. This number stands for pi / 2.
GAIN = 1.2
NOISE_SHARING = 4  # A noise row is written about once for this many predictions that it serves.


class Tier(NamedTuple):
    """Consecutive hot rows of one matrix, which a thread merges after every `period` pieces."""

    matrix: str
    rows: slice
    period: int


@dataclass(frozen=True)
class HotRows:
    """The plan that all threads follow."""

    tiers: list[Tier]
    share: float = 1.0  # A shared row gets this share of each copy's change.


def plan_hot_rows(factory: WorkerFactory, schedule: Schedule, threads: int, rounds: int) -> HotRows:
    """Sorts the most used rows into tiers, whose periods are the shortest times a power of two.

    An epoch has this many `rounds`, and all rows are merged at the end of each round.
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
        # Continued training may use a row more than the rows before it.
        uses = length * np.maximum.accumulate(by_token[:MOST_HOT_ROWS][::-1])[::-1]
        uses, start = uses[uses * in_run >= FEWEST_USES], 0
        for period in periods:
            needed = FEWEST_USES_PER_PERIOD if period == periods[-1] else USES_PER_PERIOD
            if (stop := int(np.count_nonzero(uses * period >= needed))) > start:
                tiers.append(Tier(name, slice(start, stop), period))
                start = stop
    return HotRows(tiers, GAIN / (threads - 1 / 2))


def _uses(factory: WorkerFactory) -> dict[str, Any]:
    """Returns how often a token uses each row, in the matrices that have no frozen rows."""
    distributions, model = factory.distributions, factory.weights.model
    kept, traits = distributions.kept, model.settings.traits
    as_output = kept + distributions.as_noise() / NOISE_SHARING if traits.noise else kept
    uses: dict[str, Any] = {"inputs": as_output if model.settings.tie else kept}
    uses["outputs"] = as_output
    if traits.tree:
        uses["nodes"] = distributions.by_node(kept)
    return {name: uses[name] for name in model.matrices() if not factory.frozen[name != "inputs"]}
