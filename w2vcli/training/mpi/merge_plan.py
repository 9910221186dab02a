"""Plans when MPI ranks merge their models, and which rows each merge includes.

The rows of frequent words change fastest, so the ranks' copies of those rows drift apart soonest.
Between two full merges there are therefore partial merges, which include only the first rows: the
most frequent words.

A *tier* is all partial merges of one size, and is unrelated to the tiers of engine/hot_rows.py.
Between two full merges, tier 1 merges the first 1/4 of the rows once, tier 2 the first 1/8 twice,
tier 3 the first 1/16 four times, and so on. So every tier costs a quarter as much as the full
merges. Only CBOW with plain SGD gains from partial merges. The scaled optimizer already lowers the
learning rate of frequent words.
"""

from dataclasses import dataclass

MOST_TIERS = 5
# With fewer tokens per rank in a round, the ranks would spend most of their time waiting.
SHORTEST_ROUND = 10_000


@dataclass(frozen=True)
class Round:
    """The training between two merges."""

    end: float = 1.0  # The round ends at this share of the epoch.
    # After the round, this share of each matrix is merged, from the first row on.
    merged: float = 1.0


def count_tiers(syncs: int, tokens: int, *bounds: int) -> int:
    """Returns how many tiers of partial merges fit into an epoch without making rounds too short.

    Args:
        syncs: The number of full merges in an epoch.
        tokens: The number of tokens that each rank trains on in an epoch.
        bounds: Optionally, two values to use in place of `SHORTEST_ROUND` and `MOST_TIERS`.
    """
    shortest, most = bounds or (SHORTEST_ROUND, MOST_TIERS)
    return min(max((tokens // (syncs * shortest)).bit_length() - 1, 0), most)


@dataclass(frozen=True)
class MergePlan:
    """Divides each epoch into rounds."""

    syncs: int  # All rows are merged, and subwords are composed, this many times in an epoch.
    tiers: int
    ranks: int

    @property
    def rounds(self) -> int:
        """The number of rounds in each epoch after the first."""
        return self.syncs << self.tiers

    def round(self, epoch: int, number: int) -> Round:
        """Returns the round with this `number` in this `epoch`. Both are counted from 0."""
        # The model changes fastest at the start, so the first epoch has more and shorter rounds.
        warm = 2 if epoch == 0 and self.syncs * self.ranks > 1 else 1
        done = number + 1
        tier = next(tier for tier in range(self.tiers + 1) if done % 2 ** (self.tiers - tier) == 0)
        share = min(done / (warm * self.syncs * 2**self.tiers), 1)
        return Round(share**warm, 0.5 ** (tier + 1) if tier else 1.0)
