"""Rewrites text so that only white space separates its tokens."""

import re
import unicodedata
from collections.abc import Callable
from functools import partial
from itertools import groupby

from w2vcli.config.reading import Reading
from w2vcli.corpus.text import prose
from w2vcli.errors import import_extra

BY_LETTERS = ("words", "chinese")  # These tokenizers split at every punctuation mark.
HAN = re.compile("[\u3400-\u9fff]")
JOINERS = "\u200c\u200d\u180e"  # These are part of a word in Persian, Indic scripts and Mongolian.
# As in Unicode's word rules, a bridge stays between two letters: col·lecció. Hebrew also has
# quotation marks inside its abbreviations.
BRIDGES = "\u00b7\u05f4"
HEBREW_BRIDGES = "\"'"
_GERESH = "\u05f3"
_BRIDGE = re.compile(f"[{BRIDGES}{HEBREW_BRIDGES}]")
# After `spacer`, whatever is neither \w nor white space is a mark or a joiner.
_LOOSE_MARKS = re.compile(rf"(?<!\S)[^\w\s]+|(?<![{JOINERS}])[{JOINERS}]+(?!\S)")


def is_mark(character: str) -> bool:
    """Returns whether the character belongs to the one before it, as an accent does."""
    return unicodedata.category(character) in ("Mn", "Mc") or character == _GERESH


def is_letter(character: str) -> bool:
    """Returns whether a bridge may stand beside the character."""
    is_unspaced = "\u0e00" <= character <= "\u0eff" or "\u3040" <= character <= "\u9fff"
    return character.isalpha() and not is_unspaced


def is_hebrew(character: str) -> bool:
    return "\u05d0" <= character <= "\u05f2"


class _WordCharacters(dict[int, int | None]):
    """A table for str.translate that keeps letters, marks, digits, joiners, bridges and line feeds.

    It drops what is invisible within a word, such as a soft hyphen or the variation selector of an
    emoji. All else becomes a space.
    """

    def __missing__(self, code: int) -> int | None:
        character = chr(code)
        category = unicodedata.category(character)
        if unicodedata.name(character, "").startswith("VARIATION SELECTOR"):
            return self.setdefault(code, None)
        if category[0] in "LN" or is_mark(character):
            return self.setdefault(code, code)
        if character in f"\n{JOINERS}{BRIDGES}{HEBREW_BRIDGES}":
            return self.setdefault(code, code)
        vanishes = category == "Cf" and character not in "\u200b\ufeff"
        return self.setdefault(code, None if vanishes else ord(" "))


_WORD_CHARACTERS = _WordCharacters()


def spacer(reading: Reading) -> Callable[[str], str]:
    """Returns the step that turns punctuation into spaces. The text may be cut anywhere."""
    if reading.tokenize not in BY_LETTERS:
        return str
    return lambda text: text.translate(_WORD_CHARACTERS)


def in_form(text: str, reading: Reading) -> str:
    """Returns the text in the reading's Unicode form."""
    if reading.unicode:
        text = unicodedata.normalize("NFC" if reading.unicode == "nfc" else "NFKC", text)
    return text.replace("I\u0307", "İ") if reading.dotless_i else text


def in_case(text: str, reading: Reading) -> str:
    """Returns the text in the reading's letter case."""
    if not reading.lowercase:
        return text
    return lower(text.replace("I", "ı") if reading.dotless_i else text)


def finisher(reading: Reading) -> Callable[[str], str]:
    """Returns the steps that follow `spacer`. They need text that is cut at white space."""
    if reading.tokenize == "whitespace":
        return partial(in_case, reading=reading)
    segment = _segmenter() if reading.tokenize == "chinese" else str
    return lambda text: in_case(segment(_without_loose_marks(text)), reading)


def _without_loose_marks(text: str) -> str:
    """Splits at bridges that join no letters, and drops marks and joiners that have no word."""

    def bridge_or_space(bridge: re.Match[str]) -> str:
        before = bridge.start() - 1
        while before > 0 and is_mark(text[before]):
            before -= 1
        sides = text[max(before, 0)], text[bridge.end() : bridge.end() + 1]
        return (
            bridge[0] if all(map(is_letter if bridge[0] in BRIDGES else is_hebrew, sides)) else " "
        )

    return _LOOSE_MARKS.sub("", _BRIDGE.sub(bridge_or_space, text))


def _segmenter() -> Callable[[str], str]:
    cut = import_extra("rjieba", "zh").cut

    def segment(run: re.Match[str]) -> str:
        if min(run[0]) >= "\u3400" and max(run[0]) <= "\u9fff":
            return " ".join(cut(run[0]))
        # It keeps T恤 whole, but splits other scripts into letters: those are joined again.
        groups = groupby(cut(run[0]), lambda word: bool(HAN.search(word)))
        return " ".join((" " if is_han else "").join(words) for is_han, words in groups)

    with_han = re.compile(r"(?<!\S)[^\s\u3400-\u9fff]*[\u3400-\u9fff]\S*")
    return partial(with_han.sub, segment)


def as_spelled(word: str, reading: Reading) -> str:
    """Returns the word in the letter case and the Unicode form of a corpus that is read this way.

    No visible character is dropped, so the result is never another word.
    """
    word = in_form(word, reading)
    if reading.tokenize == "prose":
        return prose.spelled(in_case(word, reading))
    if reading.tokenize in BY_LETTERS:
        word = "".join(filter(spacer(reading), word))
    return in_case(word, reading)


def as_token(word: str, reading: Reading) -> str:
    """Returns `as_spelled` of a user's word. If the corpus has phrases, its parts are joined."""
    parts = as_spelled(word, reading).split()
    is_one = len(parts) == 1 or (reading.phrases and not (reading.separator or reading.group_by))
    return "_".join(parts) if is_one and parts else as_spelled(word, reading)


def lower(text: str) -> str:
    """Puts text in lower case. Python would give İ an extra dot, so that İyi differed from iyi."""
    text = text.lower()
    return text.replace("i\u0307", "i") if "\u0307" in text else text
