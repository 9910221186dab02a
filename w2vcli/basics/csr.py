"""Stores many lists of row numbers in flat arrays, like a sparse matrix of ones in CSR form.

An example is the list of n-gram buckets for each word. The elements of a list are its *members*.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from w2vcli._native.text.words import UNKNOWN
from w2vcli._native.train.sparse import add_rows, add_weighted_rows, sort_by_member
from w2vcli.basics.arrays import Flags, Floats, Hashes, Ids, Ints


@dataclass(frozen=True)
class CSR:
    """Lists of varying length, stored end to end in one array (compressed sparse row form)."""

    starts: Ints  # List i is members[starts[i] : starts[i + 1]].
    members: Ids

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, some: slice) -> "CSR":
        """Returns a view of the lists in the slice. The view shares the whole `members` array."""
        return CSR(self.starts[some.start : some.stop + 1], self.members)

    @property
    def lengths(self) -> Ints:
        return self.starts[1:] - self.starts[:-1]  # On a few lists, np.diff is much slower.

    @property
    def arrays(self) -> tuple[Ints, Ids]:
        return self.starts, self.members

    def transposed(self) -> tuple[Ids, "CSR"]:
        """Returns an inverted index, as a pair.

        The pair has the distinct members in sorted order, and a CSR whose list j holds the indices
        of the lists that contain the j-th of those members.
        """
        lists, members = sort_by_member(self.starts, self.members)
        starts = np.flatnonzero(is_first(members))
        return members[starts], CSR(np.append(starts, len(lists)), lists.copy())

    @classmethod
    def of_ranges(cls, members: Ids, starts: Ints, stops: Ints) -> "CSR":
        """Copies `members[starts[i] : stops[i]]` into list i of a new CSR. Ranges may overlap."""
        lengths = stops - starts
        ends = np.append(0, lengths.cumsum())
        places = np.repeat(starts - ends[:-1], lengths)
        places += np.arange(len(places))
        return cls(ends, members[places])

    def take(self, lists: Ints) -> "CSR":
        """Returns a copy of the lists with the given indices, in the given order."""
        return self.of_ranges(self.members, self.starts[lists], self.starts[lists + 1])

    def where(self, kept: Flags) -> "CSR":
        """Filters every list. `kept` has a flag for each element of `members`."""
        places = np.flatnonzero(kept)
        return CSR(np.searchsorted(places, self.starts), self.members[places])

    def as_rows(self, rows: Ids) -> "CSR":
        """Replaces each member m with `rows[m]`, and drops the members that become UNKNOWN."""
        members = rows[self.members]
        return CSR(self.starts, members).where(members != UNKNOWN)

    def owners(self) -> Ints:
        """Returns, for each member, the index of the list that contains the member."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def within(self, rows: slice) -> "CSR":
        """Returns the lists with only the members from `rows.start` to `rows.stop - 1`."""
        return self.where((rows.start <= self.members) & (self.members < rows.stop))

    def parts(self, work: int) -> Iterator[slice]:
        """Yields slices that divide the lists into batches of similar cost.

        In each batch, the number of lists plus the number of members is about `work`.
        """
        done = self.starts + np.arange(len(self.starts))
        cuts = np.unique(np.searchsorted(done, np.append(np.arange(0, done[-1], work), done[-1])))
        return (slice(*cut) for cut in pairwise(cuts.tolist()))

    def add_rows(self, source: Floats, sums: Floats) -> Floats:
        """Adds `source[m]` to `sums[i]` for each member m of list i, in place. Returns `sums`."""
        add_rows(self.starts, self.members, source, sums)
        return sums

    def add_weighted_rows(self, weights: Floats, source: Floats, sums: Floats) -> None:
        """Works like `add_rows`, but scales each row. `weights` has an entry for each member."""
        add_weighted_rows(self.starts, self.members, weights, source, sums)


@dataclass(frozen=True)
class Prefixes:
    """Lists that may overlap in `members`, such as the growing prefixes of a user's history.

    Consecutive lists with the same start must be ordered from shortest to longest, because the
    native code computes the result for a longer prefix by extending the previous result.
    """

    starts: Ints  # List i is members[starts[i] : stops[i]].
    stops: Ints
    members: Ids

    @classmethod
    def of(cls, lists: CSR) -> "Prefixes":
        """Returns the lists of a CSR as Prefixes, without copying them."""
        return cls(lists.starts[:-1], lists.starts[1:], lists.members)

    @classmethod
    def of_each(cls, members: Ids) -> "Prefixes":
        """Returns a list of length 1 for each member."""
        return cls.of(CSR(np.arange(len(members) + 1), members))

    @classmethod
    def empty(cls, count: int) -> "Prefixes":
        """Returns `count` empty lists."""
        return cls(nowhere := np.zeros(count, np.int64), nowhere, np.zeros(0, np.uint32))

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, some: slice | Flags) -> "Prefixes":
        return Prefixes(self.starts[some], self.stops[some], self.members)

    @property
    def lengths(self) -> Ints:
        return self.stops - self.starts

    @property
    def last(self) -> Ids:
        """Each list's last member. No list may be empty."""
        return self.members[self.stops - 1]

    @property
    def arrays(self) -> tuple[Ints, Ints, Ids]:
        return self.starts, self.stops, self.members

    def compact(self) -> "Prefixes":
        """Returns the same lists, with the unused start and end of `members` trimmed off."""
        first, last = self.starts.min(), self.stops.max()
        return Prefixes(self.starts - first, self.stops - first, self.members[first:last])

    def where(self, kept: Flags) -> "Prefixes":
        """Filters every list. `kept` has a flag for each element of `members`."""
        places = np.flatnonzero(kept)
        ends = places.searchsorted(self.starts), places.searchsorted(self.stops)
        return Prefixes(*ends, self.members[places])


def is_first(ordered: Ids | Ints | Hashes) -> Flags:
    """Returns a mask that is true at the first element of each run of equal values."""
    first = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    return first
