"""Defines a team: the processes that train one model together.

`Team` is the case of a single process, and `MpiTeam` extends it to several MPI ranks. Training
calls the same methods in both cases. Rank 0 is called the leader.
"""

from typing import TypeVar

from w2vcli.corpus.cache import IdCache
from w2vcli.corpus.counting import Counts
from w2vcli.model.model import Model

Value = TypeVar("Value")


class Team:
    """A team of one process, which has nothing to exchange.

    The methods' docstrings describe what happens in a team of any size.
    """

    rank = 0
    size = 1
    merges = bytes_merged = 0

    @property
    def leads(self) -> bool:
        """Whether this process is the leader, rank 0."""
        return self.rank == 0

    def rate_factor(self, cbow: bool) -> float:
        """Returns the factor that raises the default learning rate, since merges damp updates."""
        return float(min(self.size, 8) ** (1 / 8 if cbow else 1 / 4))

    def summary(self) -> dict[str, object]:
        """Returns the number of ranks and the statistics of the merges, for the run's summary."""
        per_merge = self.bytes_merged // max(self.merges, 1)
        return {"ranks": self.size, "merges": self.merges, "bytes_per_merge": per_merge}

    def gather(self, value: Value) -> list[Value]:
        """Returns every rank's value, on every rank."""
        return [value]

    def broadcast(self, value: Value | None) -> Value:
        """Returns the leader's value, on every rank."""
        assert value is not None
        return value

    def total_counts(self, counts: Counts) -> Counts:
        """Sums the ranks' word counts. Only the leader receives the counts of the whole corpus."""
        return counts

    def deal(self, cache: IdCache) -> None:
        """Refills `cache`, so that each rank has an equal part of every rank's text."""

    def start(self, model: Model) -> None:
        """Copies the leader's model to all ranks, as the base from which changes are measured."""

    def adopt(self, model: Model) -> None:
        """Takes the model's current input vectors as the base from which changes are measured.

        After a full merge, all ranks may make the same further change to their input vectors, such
        as composing subwords. Call this method then, so that the next merge ignores that change.
        """

    def merge(self, model: Model, share: float, unit: float = 0) -> None:
        """Merges the ranks' changes, so that the merged rows are equal on all ranks again.

        Args:
            model: This rank's model, which is changed in place.
            share: The share of each matrix to merge, from the first row on. 1 is a full merge.
            unit: The resolution of fixed-point weights. Merged values are rounded to multiples of
                the unit, and 0 means no rounding.
        """
