"""Plans when MPI ranks merge, and which rows.

A frequent word's row changes fastest, so the ranks' copies of it drift apart soonest. Between two
merges of all rows come partial merges of the first rows. Each tier of these merges half as many
rows, twice as often, and costs a quarter as much as the full merges. Only CBOW gains from them.
"""

from dataclasses import dataclass

MOST_TIERS = 5
SHORTEST_ROUND = 10_000  # A round of fewer tokens on each rank would be mostly waiting.


@dataclass(frozen=True)
class Round:
    end: float = 1.0  # The round ends at this share of the epoch.
    merged: float = 1.0  # This share of each matrix is merged after it, from the first row on.


def count_tiers(syncs: int, tokens: int, cbow: bool, *bounds: int) -> int:
    shortest, most = bounds or (SHORTEST_ROUND, MOST_TIERS)
    room = tokens // (syncs * shortest)
    return min(max(room.bit_length() - 1, 0), most) if cbow else 0


class MergePlan:
    def __init__(
        self, syncs_per_epoch: int, tokens_per_rank: int, cbow: bool, tiers: int | None = None
    ) -> None:
        self._syncs = syncs_per_epoch
        self._tiers = (
            count_tiers(syncs_per_epoch, tokens_per_rank, cbow) if tiers is None else tiers
        )

    def round(self, epoch: int, number: int) -> Round:
        # At first the model changes fastest, so the first epoch has more and shorter rounds.
        warm = 2 if epoch == 0 else 1
        done = number + 1
        tier = next(
            tier for tier in range(self._tiers + 1) if done % 2 ** (self._tiers - tier) == 0
        )
        share = done / (warm * self._syncs * 2**self._tiers)
        return Round(share**warm, 0.5 ** (tier + 1) if tier else 1.0)
