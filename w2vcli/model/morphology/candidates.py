"""Finds, by spelling alone, the pairs of words that differ in a common ending or prefix."""

import numpy as np

from w2vcli.basics.arrays import Hashes, Ids, Ints
from w2vcli.basics.csr import CSR, is_first
from w2vcli.model.morphology.pairs import Pairs
from w2vcli.model.morphology.spellings import Spellings

SHORTEST_STEM = 3
LONGEST_AFFIX = 5
WORDS_PER_STEM = 60  # Only a stem's most frequent words are paired, which keeps the work linear.
FEWEST_PAIRS = 14  # A rule with fewer pairs could not be told from chance.
# These odd numbers mix the parts of a rule into one hash.
FIRST_ENDING = np.uint64(0x9E3779B97F4A7C15)
ACCENT = np.uint64(0xC2B2AE3D27D4EB4F)
PREFIX = np.uint64(0x165667B19E3779F9)


def candidates(spellings: Spellings) -> Pairs:
    """Returns the pairs of every rule that has enough of them. The words must fall in frequency."""
    firsts, seconds, rules = _by_endings(spellings)
    bases, prefixed, prefixes = _by_prefixes(spellings)
    of_rules = _common(np.append(rules, prefixes))
    return Pairs(
        np.append(firsts, bases)[of_rules.members],
        np.append(seconds, prefixed)[of_rules.members],
        of_rules.owners().astype(np.uint32),
    )


def _by_endings(spellings: Spellings) -> tuple[Ids, Ids, Hashes]:
    """Pairs the words that share a stem, as walk|ed and walk|ing do, or Haus| and Häus|er."""
    rows, lengths = _affixes(spellings, np.arange(LONGEST_AFFIX + 1))
    cuts = spellings.lengths[rows] - lengths
    common = np.sort(_common(spellings.end(rows, cuts)).members)
    rows, cuts = rows[common], cuts[common]
    a, b = _within_groups(_equal(spellings.start(rows, cuts)))

    # A pair is kept at its longest stem alone.
    letters = spellings.next_letter(rows, cuts)
    is_longest = (letters[a] != letters[b]) | (letters[a] == 0)
    a, b = a[is_longest], b[is_longest]
    endings, accents = spellings.end(rows, cuts), spellings.accents(rows, cuts)
    order = endings + accents  # This gives all pairs of a rule the same direction.
    a, b = np.where(order[a] < order[b], [a, b], [b, a])
    rules = endings[a] * FIRST_ENDING + endings[b] + (accents[b] - accents[a]) * ACCENT
    return rows[a], rows[b], rules


def _by_prefixes(spellings: Spellings) -> tuple[Ids, Ids, Hashes]:
    """Pairs each word with the words that add a prefix to it, as un|happy does to happy."""
    rows, cuts = _affixes(spellings, np.arange(1, LONGEST_AFFIX + 1))
    words = np.arange(len(spellings.lengths), dtype=np.uint32)
    groups = _equal(np.append(spellings.end(words, 0), spellings.end(rows, cuts)))
    # A group that has a whole word has that word first.
    bases = np.repeat(groups.members[groups.starts[:-1]], groups.lengths)
    is_pair = (bases < len(words)) & (groups.members >= len(words))
    longer = groups.members[is_pair] - len(words)
    return bases[is_pair], rows[longer], spellings.start(rows[longer], cuts[longer]) * PREFIX


def _affixes(spellings: Spellings, lengths: Ints) -> tuple[Ids, Ints]:
    """Returns each word once for each length of an affix that leaves a stem."""
    rows, which = np.nonzero(spellings.lengths[:, None] - lengths >= SHORTEST_STEM)
    return rows.astype(np.uint32), lengths[which]


def _within_groups(groups: CSR) -> tuple[Ids, Ids]:
    """Pairs the first members of each group with each other."""
    starts = np.repeat(groups.starts[:-1], groups.lengths)
    places = np.arange(len(starts))
    later = np.flatnonzero((starts < places) & (places < starts + WORDS_PER_STEM))
    earlier = CSR.of_ranges(groups.members, starts[later], later)
    return earlier.members, np.repeat(groups.members[later], earlier.lengths)


def _common(hashes: Hashes) -> CSR:
    """Returns the places of each hash that occurs often enough for a rule."""
    groups = _equal(hashes)
    return groups.take(np.flatnonzero(groups.lengths >= FEWEST_PAIRS))


def _equal(hashes: Hashes) -> CSR:
    """Returns the places of each distinct hash, in rising order."""
    # A place replaces the low bits of its hash, as sorting is far quicker than a stable argsort.
    low = np.uint64((1 << len(hashes).bit_length()) - 1)
    keys = np.sort(hashes & ~low | np.arange(len(hashes), dtype=np.uint64))
    starts = np.flatnonzero(is_first(keys | low))
    return CSR(np.append(starts, len(keys)), (keys & low).astype(np.uint32))
