"""A list of rows for each of many things: a sparse matrix of ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from w2vcli._native.sparse import add_rows, sort_by_member
from w2vcli._native.words import UNKNOWN
from w2vcli.arrays import Flags, Floats, Ids, Ints


@dataclass(frozen=True)
class Lists:
    starts: Ints  # where each list starts among the members, and where the last ends
    members: Ids

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, some: slice) -> "Lists":
        """A view. Its starts still count from the first member of all."""
        return Lists(self.starts[some.start : some.stop + 1], self.members)

    @property
    def lengths(self) -> Ints:
        return np.diff(self.starts)

    def transposed(self) -> tuple[Ids, "Lists"]:
        """The distinct members in order; and for each, the lists that have it."""
        lists, members = sort_by_member(self.starts, self.members)
        starts = np.flatnonzero(is_first(members))
        return members[starts], Lists(np.append(starts, len(lists)), lists.copy())

    def take(self, lists: Ints) -> "Lists":
        lengths = self.lengths[lists]
        starts = np.append(0, lengths.cumsum())
        places = np.repeat(self.starts[lists] - starts[:-1], lengths)
        places += np.arange(len(places))
        return Lists(starts, self.members[places])

    def where(self, kept: Flags) -> "Lists":
        """The same lists, with only the members at these places."""
        places = np.flatnonzero(kept)
        return Lists(np.searchsorted(places, self.starts), self.members[places])

    def as_rows(self, rows: Ids) -> "Lists":
        """Each member's entry in `rows`, but for those that are UNKNOWN."""
        members = rows[self.members]
        return Lists(self.starts, members).where(members != UNKNOWN)

    def owners(self) -> Ints:
        """The list that each member is in."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def within(self, rows: slice) -> "Lists":
        return self.where((rows.start <= self.members) & (self.members < rows.stop))

    def parts(self, work: int) -> Iterator[slice]:
        """Runs of lists that have about `work` members and lists together."""
        done = self.starts + np.arange(len(self.starts))
        cuts = np.unique(np.searchsorted(done, np.append(np.arange(0, done[-1], work), done[-1])))
        return (slice(*cut) for cut in pairwise(cuts.tolist()))

    def add_rows(self, source: Floats, sums: Floats) -> Floats:
        add_rows(self.starts, self.members, source, sums)
        return sums


def is_first(ordered: Ids) -> Flags:
    first = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    return first
