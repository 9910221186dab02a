"""Plans when MPI ranks merge, and which rows.

A frequent word's row changes fastest, so the ranks' copies of it drift apart soonest. Between two
merges of all rows come partial merges of the first rows. Each tier of these merges half as many
rows, twice as often, and costs a quarter as much as the full merges. Only CBOW by plain SGD
gains from them: the scaled optimizer slows frequent rows down.
"""

from dataclasses import dataclass

MOST_TIERS = 5
SHORTEST_ROUND = 10_000  # A round of fewer tokens on each rank would be mostly waiting.


@dataclass(frozen=True)
class Round:
    """The training between two merges."""

    end: float = 1.0  # The round ends at this share of the epoch.
    merged: float = 1.0  # This share of each matrix is merged after it, from the first row on.


def count_tiers(syncs: int, tokens: int, *bounds: int) -> int:
    """Returns how many tiers fit into an epoch of `tokens` on each rank."""
    shortest, most = bounds or (SHORTEST_ROUND, MOST_TIERS)
    return min(max((tokens // (syncs * shortest)).bit_length() - 1, 0), most)


@dataclass(frozen=True)
class MergePlan:
    """Divides each epoch into rounds."""

    syncs: int  # This often in an epoch, all rows are merged and subwords are composed.
    tiers: int
    ranks: int

    @property
    def rounds(self) -> int:
        """The number of rounds in each epoch after the first."""
        return self.syncs << self.tiers

    def round(self, epoch: int, number: int) -> Round:
        # At first the model changes fastest, so the first epoch has more and shorter rounds.
        warm = 2 if epoch == 0 and self.syncs * self.ranks > 1 else 1
        done = number + 1
        tier = next(tier for tier in range(self.tiers + 1) if done % 2 ** (self.tiers - tier) == 0)
        share = min(done / (warm * self.syncs * 2**self.tiers), 1)
        return Round(share**warm, 0.5 ** (tier + 1) if tier else 1.0)
