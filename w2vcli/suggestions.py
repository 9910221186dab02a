"""When two spellings are one word.

In a corpus and in a query they are one only if the reading makes them so. Word lists and test sets
also match across letter case and Unicode form, but never one word with another: maße, masse."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from w2vcli.arrays import Ids
from w2vcli.errors import W2VError, warn
from w2vcli.escapes import printable

SHORTLIST = 50
LONGEST_QUERY = 40  # characters; the rest does not help to find a close spelling


def lower(text: str) -> str:
    """Python gives İ a dot of its own, which would part İyi from iyi."""
    text = text.lower()
    return text.replace("i\u0307", "i") if "\u0307" in text else text


def underscored(word: str) -> str:
    """As a format that cannot hold white space has it."""
    return re.sub("[ \t\r]", "_", word)


def respelled(words: list[str], changes: dict[str, str], name: str) -> list[str]:
    """The words, with changes that the file `name` needs. No two may become one."""
    spelled = [changes.get(word, word) for word in words] if changes else words
    first: dict[str, str] = {}
    for word, spelling in zip(words, spelled, strict=True) if changes else ():
        if first.setdefault(spelling, word) != word:
            raise W2VError(
                f"{name} cannot hold white space in a word, and with _ in its place "
                f"{first[spelling]!r} and {word!r} would be one; rename one of them, or keep "
                "them in a .w2v, .npy or .parquet"
            )
    return spelled


def warn_of_changes(changes: dict[str, str], name: str) -> None:
    if changes:
        word, spelling = next(iter(changes.items()))
        warn(
            f"{name} cannot hold white space in a word, so {len(changes):,} word(s) have _ in its "
            f"place: {word!r} is {spelling!r}"
        )


def folded(word: str) -> str:
    return word.lower() if word.isascii() else unicodedata.normalize("NFC", lower(word))


def folding(words: Sequence[str], case_sensitive: bool = False) -> Callable[[str], str]:
    """`folded`, but capitals also find a word that they lose a letter of: STRASSE, straße."""
    if case_sensitive:
        return partial(unicodedata.normalize, "NFC")
    lossy = (word for word in reversed(words) if not word.isascii())
    capitals = {w.upper(): folded(w) for w in lossy if folded(w.upper()) != folded(w)}
    if capitals:
        known = set(map(folded, words))
        capitals = {upper: key for upper, key in capitals.items() if folded(upper) not in known}
    return lambda word: capitals.get(word) or folded(word)


class Speller:
    """Finds close spellings. A count of shared letters and pairs leaves difflib only a few."""

    def __init__(self, words: list[str]) -> None:
        self._words = words
        self._letters = _codes("\n".join(["", *words, ""]))
        self._pairs = _pairs(self._letters)
        self._lengths = np.fromiter(map(len, words), np.int64, len(words)) + 1
        self._starts = self._lengths.cumsum() - self._lengths

    def hint(self, word: str, known: Callable[[str], bool]) -> str:
        for form in ("NFC", "NFD"):
            if known(unicodedata.normalize(form, word)):
                return f"; it has this word in another Unicode form, {form}, which looks the same"
        cased = list(filter(known, (word.lower(), word.title(), word.upper())))
        close = cased[:1] or difflib.get_close_matches(word, self._shortlist(word))
        return f"; closest spellings: {printable(', '.join(close))}" if close else ""

    def _shortlist(self, word: str) -> list[str]:
        if len(self._words) <= SHORTLIST:
            return self._words
        letters = _codes(f"\n{word[:LONGEST_QUERY]}\n")
        shared = np.zeros(len(self._words))
        for theirs, ours in ((self._letters[:-1], letters), (self._pairs, _pairs(letters))):
            hits = np.zeros(len(theirs), bool)
            for code in set(ours.tolist()):
                hits |= theirs == code
            counts = np.add.reduceat(hits.view(np.uint8), self._starts)
            shared += np.minimum(counts, len(letters) - 1)
        best = np.argpartition(-shared / (self._lengths + len(letters)), SHORTLIST)[:SHORTLIST]
        return [self._words[row] for row in best.tolist()]


def _codes(text: str) -> Ids:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def _pairs(letters: Ids) -> Ids:
    return letters[:-1] << np.uint32(16) ^ letters[1:]
