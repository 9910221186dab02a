"""Groups documents into slices by the value of one field, such as the year.

In this package, `owners` is an array with the slice number of each document.
"""

import hashlib
import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

import numpy as np

from w2vcli.basics.arrays import Flags, Ints
from w2vcli.basics.csr import CSR
from w2vcli.basics.escapes import examples
from w2vcli.config.limits import MOST_SLICES
from w2vcli.errors import W2VError, warn

# A slice needs this many documents. A word is tested only if at least two slices each have this
# many documents that contain the word.
FEWEST_DOCUMENTS = 5
# A word's mean use in a slice is estimated from at most this many documents, which is enough.
MOST_DOCUMENTS = 2500
NO_SLICE = -1


@dataclass
class Slice:
    """A group of documents that have the same value of the field, or values in the same range.

    Attributes:
        name: The field's value, or a range such as "1900 to under 1950".
        documents: How many documents the slice has.
    """

    name: str
    documents: int


def folders_of(paths: Sequence[str]) -> list[str]:
    """Returns each file's folder name, at the first directory level where the folders differ.

    For example, data/old/a.txt and data/new/b.txt give "old" and "new". A file above that level,
    such as data/README, gets an empty string.
    """
    folders = [path.split("/")[:-1] for path in paths]
    levels = zip_longest(*folders, fillvalue="")
    return list(next((level for level in levels if len({*level} - {""}) > 1), [""] * len(paths)))


def find_copies(documents: CSR) -> Flags:
    """Marks each non-empty document that has exactly the same tokens as an earlier document."""
    texts = (documents.members[start:stop] for start, stop in pairwise(documents.starts.tolist()))
    digests = np.array(
        [hashlib.blake2b(text.data, digest_size=16).digest() for text in texts], "S16"
    )
    is_copy = documents.lengths > 0
    is_copy[np.unique(digests, return_index=True)[1]] = False
    return is_copy


def slices_of(
    values: Sequence[str], has_text: Flags, field: str, cuts: Sequence[float]
) -> tuple[list[Slice], Ints]:
    """Assigns the documents to slices, and leaves out the slices with too few documents.

    Args:
        values: Each document's value of the field. Documents with an empty value are skipped.
        has_text: Marks the documents that may be used.
        field: The field's name, for messages.
        cuts: Increasing numbers, at each of which a new slice starts. If there are none, each
            distinct value is a slice.

    Returns:
        The slices, and for each document its index in that list, or NO_SLICE.

    Raises:
        W2VError: There are fewer than two usable slices or more than MOST_SLICES, or `cuts` is
            given and a value is not a number.
    """
    distinct = set(values) - {""}
    if cuts:
        names = _ranges(cuts)
        numbers = {value: _slice_by_cuts(value, field, cuts) for value in sorted(distinct)}
    else:
        are_numbers = not any(math.isnan(_number(value)) for value in distinct)
        names = sorted(sorted(distinct), key=_number if are_numbers else str)
        numbers = {name: number for number, name in enumerate(names)}
    owners = np.array([numbers.get(value, NO_SLICE) for value in values], np.int64)
    if unnamed := np.count_nonzero(has_text & (owners == NO_SLICE)):
        warn(f"skipped {unnamed:,} record(s) in which {field!r} is empty")
    owners[~has_text] = NO_SLICE

    sizes = np.bincount(owners[owners != NO_SLICE], minlength=len(names))
    slices = [Slice(name, size) for name, size in zip(names, sizes.tolist(), strict=True)]
    is_kept = sizes >= FEWEST_DOCUMENTS
    kept = [one for one in slices if one.documents >= FEWEST_DOCUMENTS]
    _check(slices, kept, field)
    renumbered = np.append(np.where(is_kept, is_kept.cumsum() - 1, NO_SLICE), NO_SLICE)
    return kept, renumbered[owners]


def by_slice(documents: CSR, owners: Ints, seed: int) -> tuple[CSR, Ints]:
    """Returns the documents that are in a slice and their slice numbers, both sorted by slice.

    The order within a slice is random, so that a slice's first documents are a random sample.
    """
    random = np.random.RandomState([seed >> 32, seed % 2**32])
    order = random.permutation(np.flatnonzero(owners != NO_SLICE))
    order = order[np.argsort(owners[order], kind="stable")]
    return documents.take(order), owners[order]


def is_sampled(owners: Ints) -> Flags:
    """Marks the first MOST_DOCUMENTS documents of each slice. `owners` must be sorted."""
    return np.arange(len(owners)) - owners.searchsorted(owners) < MOST_DOCUMENTS


def _check(slices: list[Slice], kept: list[Slice], field: str) -> None:
    small = [one.name for one in slices if one.documents < FEWEST_DOCUMENTS]
    too_few = f"fewer than {FEWEST_DOCUMENTS} documents"
    if len(kept) < 2:
        found = f"; {len(small):,} slice(s) have {too_few}: {examples(small)}" if small else ""
        raise W2VError(
            f"`by`: {field!r} gives {len(kept)} slice(s) that can be compared, but at least 2 are "
            f"needed{found}. To get more documents in each slice, join numbers into ranges with "
            "`cuts`, or split long documents into chapters or articles. Identical documents count "
            "only once"
        )
    if len(kept) > MOST_SLICES:
        raise W2VError(
            f"`by`: {field!r} gives {len(kept):,} slices, and the limit is {MOST_SLICES}; "
            "join numbers into ranges with `cuts`"
        )
    if small:
        warn(f"left out {len(small):,} slice(s) with {too_few}: {examples(small)}")


def _ranges(cuts: Sequence[float]) -> list[str]:
    edges = [f"{cut:.15g}" for cut in cuts]
    inner = [f"{low} to under {high}" for low, high in pairwise(edges)]
    return [f"under {edges[0]}", *inner, f"from {edges[-1]}"]


def _slice_by_cuts(value: str, field: str, cuts: Sequence[float]) -> int:
    if math.isnan(number := _number(value)):
        raise W2VError(f"`cuts` needs numbers, and {field!r} holds {value[:60]!r}")
    return bisect_right(cuts, number)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
