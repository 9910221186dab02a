"""The processes that share a run. `Team` is one process alone, and `MpiTeam` extends it."""

from typing import TypeVar

from w2vcli.corpus.cache import IdCache
from w2vcli.corpus.counting import Counts
from w2vcli.model.model import Model

Value = TypeVar("Value")


class Team:
    """A run's processes. With only one, there is nothing to exchange."""

    rank = 0
    size = 1
    merges = bytes_merged = 0

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def rate_factor(self, cbow: bool) -> float:
        """Returns how much higher the default learning rate is, as merging damps the updates."""
        return float(min(self.size, 8) ** (1 / 8 if cbow else 1 / 4))

    def summary(self) -> dict[str, object]:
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
        """Returns the counts of the whole corpus on the leader."""
        return counts

    def deal(self, cache: IdCache) -> None:
        """Leaves each rank with an equal part of every rank's text."""

    def start(self, model: Model) -> None:
        """Gives all ranks the leader's model, and measures their changes from it."""

    def adopt(self, model: Model) -> None:
        """Notes that all ranks have changed their inputs alike, right after a full merge."""

    def merge(self, model: Model, share: float, unit: float = 0) -> None:
        """Makes this share of the rows, from the first on, equal on all ranks again.

        The rows are rounded to the `unit` of the weights.
        """
