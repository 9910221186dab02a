"""Stores a vocabulary's letters in arrays, and hashes any prefix or suffix of its words."""

import unicodedata
from collections.abc import Callable

import numpy as np

from w2vcli.basics.arrays import Flags, Hashes, Ids, Ints

LONGEST_WORD = 48
# These characters count as letters. Turkish puts an apostrophe before some endings, and Persian
# uses zero-width joiners and non-joiners inside words.
INSIDE_WORDS = "'\u200c\u200d"
# A hash is the sum of the letters' code points, each times the random factor for its position.
_FACTORS = np.random.RandomState(0).randint(2**64, size=LONGEST_WORD, dtype=np.uint64)


def are_alphabetic(words: list[str]) -> Flags:
    """Returns a flag for each word that consists of 1 to `LONGEST_WORD` letters of an alphabet.

    Ids with digits and Chinese words are not alphabetic.
    """
    codes, starts = _end_to_end(words)
    others = np.append(0, np.cumsum(1 - _mapped(_is_letter, codes)))
    lengths = np.diff(starts)
    is_alphabetic: Flags = (
        (np.diff(others[starts]) == 0) & (lengths > 0) & (lengths <= LONGEST_WORD)
    )
    return is_alphabetic


class Spellings:
    """Hashes parts of alphabetic words, for many words at once.

    The methods take two parallel arrays. `rows` selects the words, and `cuts` says after how many
    letters each word is split: walk|ed has the cut 4.
    """

    def __init__(self, words: list[str]) -> None:
        codes, self._starts = _end_to_end(words)
        self.lengths = np.diff(self._starts)
        self._plain = np.append(_mapped(_without_accent, codes), np.uint32(0))
        places = np.arange(len(codes)) - np.repeat(self._starts[:-1], self.lengths)
        from_the_end = np.repeat(self.lengths - 1, self.lengths) - places
        self._start_sums = _running_sums(self._plain[:-1] * _FACTORS[places])
        self._end_sums = _running_sums(codes * _FACTORS[from_the_end])
        self._accent_sums = _running_sums(self._plain[:-1] != codes)
        # Each word's first letter, without its accent.
        self.initials = self._plain[self._starts[:-1]]

    def start(self, rows: Ids, cuts: Ints) -> Hashes:
        """Hashes the letters before each cut. Accents are ignored, so that Häus equals Haus."""
        return _between(self._start_sums, self._starts[rows], self._starts[rows] + cuts)

    def accents(self, rows: Ids, cuts: Ints) -> Hashes:
        """Counts the accents before each cut."""
        return _between(self._accent_sums, self._starts[rows], self._starts[rows] + cuts)

    def end(self, rows: Ids, cuts: Ints | int) -> Hashes:
        """Hashes the letters after each cut."""
        return _between(self._end_sums, self._starts[rows] + cuts, self._starts[rows + 1])

    def next_letter(self, rows: Ids, cuts: Ints) -> Ids:
        """Returns the letter after each cut without its accent, or 0 at the end of a word."""
        return np.where(cuts < self.lengths[rows], self._plain[self._starts[rows] + cuts], 0)


def _end_to_end(words: list[str]) -> tuple[Ids, Ints]:
    """Returns the concatenated code points of all words, and the offset of each word among them.

    The offsets have one extra entry, which is the end of the last word.
    """
    codes = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), np.uint32)
    return codes, np.append(0, np.fromiter(map(len, words), np.int64, len(words)).cumsum())


def _mapped(function: Callable[[str], int], codes: Ids) -> Ids:
    """Applies `function` to every character, but calls it only once for each distinct character."""
    table = np.bincount(codes).astype(bool).astype(np.uint32)
    used = np.flatnonzero(table)
    table[used] = [function(chr(code)) for code in used.tolist()]
    return table[codes]


def _is_letter(character: str) -> bool:
    # Hangul is the only alphabet among the East Asian scripts with wide characters.
    if unicodedata.east_asian_width(character) == "W":
        return unicodedata.name(character, "").startswith("HANGUL")
    return unicodedata.category(character)[0] in "LM" or character in INSIDE_WORDS


def _without_accent(character: str) -> int:
    parts = unicodedata.normalize("NFD", character)
    return ord(parts[0] if all(map(unicodedata.combining, parts[1:])) else character)


def _running_sums(values: Hashes | Flags) -> Hashes:
    return np.append(np.uint64(0), values.cumsum(dtype=np.uint64))


def _between(running_sums: Hashes, starts: Ints, stops: Ints) -> Hashes:
    sums: Hashes = running_sums[stops] - running_sums[starts]
    return sums
