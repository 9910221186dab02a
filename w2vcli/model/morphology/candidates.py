"""Finds candidate pairs: words that differ only in a frequent ending or prefix.

Only the spelling is used here. `validation.py` then checks the candidates against the vectors.
"""

import numpy as np

from w2vcli.basics.arrays import Hashes, Ids, Ints
from w2vcli.basics.csr import CSR, is_first
from w2vcli.model.morphology.pairs import Pairs
from w2vcli.model.morphology.spellings import Spellings

SHORTEST_STEM = 3
LONGEST_AFFIX = 5
# Only this many of a stem's words, the most frequent ones, are paired. The limit keeps the time
# linear in the size of the vocabulary.
WORDS_PER_STEM = 60
FEWEST_PAIRS = 14  # A rule with fewer pairs cannot be distinguished from chance.
# These odd numbers mix the parts of a rule into one hash.
FIRST_ENDING = np.uint64(0x9E3779B97F4A7C15)
ACCENT = np.uint64(0xC2B2AE3D27D4EB4F)
PREFIX = np.uint64(0x165667B19E3779F9)


def candidates(spellings: Spellings) -> Pairs:
    """Returns the candidate pairs of every rule that has at least `FEWEST_PAIRS` pairs.

    The words in `spellings` must be sorted by descending frequency.
    """
    firsts, seconds, rules = _by_endings(spellings)
    bases, prefixed, prefixes = _by_prefixes(spellings)
    of_rules = _common(np.append(rules, prefixes))
    return Pairs(
        np.append(firsts, bases)[of_rules.members],
        np.append(seconds, prefixed)[of_rules.members],
        of_rules.owners().astype(np.uint32),
    )


def _by_endings(spellings: Spellings) -> tuple[Ids, Ids, Hashes]:
    """Pairs the words that share a stem, such as walk|ed and walk|ing, or Haus| and Häus|er.

    Returns the row of each pair's first word, the row of its second word, and the hash of its rule.
    """
    rows, lengths = _affixes(spellings, np.arange(LONGEST_AFFIX + 1))
    cuts = spellings.lengths[rows] - lengths
    common = np.sort(_common(spellings.end(rows, cuts)).members)
    rows, cuts = rows[common], cuts[common]
    a, b = _within_groups(_equal(spellings.start(rows, cuts)))

    # Keep each pair only for its longest common stem: walk|ed and walk|ing, but not wal|ked and
    # wal|king.
    letters = spellings.next_letter(rows, cuts)
    is_longest = (letters[a] != letters[b]) | (letters[a] == 0)
    a, b = a[is_longest], b[is_longest]
    endings, accents = spellings.end(rows, cuts), spellings.accents(rows, cuts)
    # Give each pair a canonical direction, so that ed → ing and ing → ed are one rule.
    order = endings + accents
    a, b = np.where(order[a] < order[b], [a, b], [b, a])
    rules = endings[a] * FIRST_ENDING + endings[b] + (accents[b] - accents[a]) * ACCENT
    return rows[a], rows[b], rules


def _by_prefixes(spellings: Spellings) -> tuple[Ids, Ids, Hashes]:
    """Pairs each word with its prefixed forms, such as happy with un|happy.

    Returns the row of each base word, the row of its prefixed form, and the hash of the prefix.
    """
    rows, cuts = _affixes(spellings, np.arange(1, LONGEST_AFFIX + 1))
    words = np.arange(len(spellings.lengths), dtype=np.uint32)
    groups = _equal(np.append(spellings.end(words, 0), spellings.end(rows, cuts)))
    # Each group holds equal strings, such as the word "happy" and the stem of un|happy. Whole words
    # were listed before stems, so if a group has a whole word, that word is its first member.
    bases = np.repeat(groups.members[groups.starts[:-1]], groups.lengths)
    is_pair = (bases < len(words)) & (groups.members >= len(words))
    longer = groups.members[is_pair] - len(words)
    return bases[is_pair], rows[longer], spellings.start(rows[longer], cuts[longer]) * PREFIX


def _affixes(spellings: Spellings, lengths: Ints) -> tuple[Ids, Ints]:
    """Returns every combination of a word's row and an affix length that leaves a valid stem."""
    rows, which = np.nonzero(spellings.lengths[:, None] - lengths >= SHORTEST_STEM)
    return rows.astype(np.uint32), lengths[which]


def _within_groups(groups: CSR) -> tuple[Ids, Ids]:
    """Returns all pairs among the first `WORDS_PER_STEM` members of each group."""
    starts = np.repeat(groups.starts[:-1], groups.lengths)
    places = np.arange(len(starts))
    later = np.flatnonzero((starts < places) & (places < starts + WORDS_PER_STEM))
    earlier = CSR.of_ranges(groups.members, starts[later], later)
    return earlier.members, np.repeat(groups.members[later], earlier.lengths)


def _common(hashes: Hashes) -> CSR:
    """Returns a list of indices for each hash that occurs at least `FEWEST_PAIRS` times."""
    groups = _equal(hashes)
    return groups.take(np.flatnonzero(groups.lengths >= FEWEST_PAIRS))


def _equal(hashes: Hashes) -> CSR:
    """Returns, for each distinct hash, the indices at which it occurs, in ascending order."""
    # The low bits of each hash are replaced by its index, because a plain sort is much faster than
    # a stable argsort.
    low = np.uint64((1 << len(hashes).bit_length()) - 1)
    keys = np.sort(hashes & ~low | np.arange(len(hashes), dtype=np.uint64))
    starts = np.flatnonzero(is_first(keys | low))
    return CSR(np.append(starts, len(keys)), (keys & low).astype(np.uint32))
