"""The processes that share a run. `Team` is one process alone, and `MpiTeam` extends it."""

from typing import TypeVar

from w2vcli.config.settings import default_alpha
from w2vcli.corpus.cache import IdCache
from w2vcli.corpus.counting import Counts
from w2vcli.model.model import Model
from w2vcli.training.mpi.merge_plan import MergePlan, Round

Value = TypeVar("Value")


class Team:
    rank = 0
    size = 1
    syncs_per_epoch = 1  # This often in an epoch, all rows are merged and subwords are composed.
    tiers: int | None = None  # A checkpoint fixes how many tiers of partial merges there are.

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def default_alpha(self, cbow: bool) -> float:
        return default_alpha(cbow)

    def sync_at_least(self, times_per_epoch: int) -> None:
        self.syncs_per_epoch = times_per_epoch

    def round(self, epoch: int, number: int) -> Round:
        if self.syncs_per_epoch == 1:
            return Round()
        return MergePlan(self.syncs_per_epoch, 0, cbow=False).round(epoch, number)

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

    def summary(self) -> dict[str, object]:
        return {}

    def start(self, model: Model, tokens: int) -> None:
        """Notes the model that all ranks start from."""

    def adopt(self, model: Model) -> None:
        """Notes that all ranks have changed their inputs alike, right after a full merge."""

    def merge(self, model: Model, share: float, unit: float = 0) -> None:
        """Makes this share of the rows, from the first on, equal on all ranks again.

        The rows are rounded to the `unit` of the weights.
        """
