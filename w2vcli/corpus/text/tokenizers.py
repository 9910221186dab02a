"""Normalises text, and rewrites it so that only white space separates its tokens.

Three kinds of character get special treatment in `tokenize='words'` and `tokenize='chinese'`:
- A mark is a combining character, such as an accent. It is dropped at the start of a word.
- A joiner is an invisible character such as the zero-width non-joiner. It is kept only inside a
  word.
- A bridge is punctuation that is kept only between two letters, such as the middle dot in the
  Catalan "col·lecció".
"""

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
# Unicode's rules for word boundaries (UAX #29) keep the BRIDGES inside a word. Hebrew also has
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
    """Returns whether the character is a letter that a bridge can connect.

    Letters of Thai, Lao, Japanese and Chinese, which are written without spaces, do not count.
    """
    is_unspaced = "\u0e00" <= character <= "\u0eff" or "\u3040" <= character <= "\u9fff"
    return character.isalpha() and not is_unspaced


def is_hebrew(character: str) -> bool:
    """Returns whether the character is a Hebrew letter, which a Hebrew bridge can connect."""
    return "\u05d0" <= character <= "\u05f2"


class _WordCharacters(dict[int, int | None]):
    """A table for str.translate that turns punctuation and symbols into spaces.

    Letters, marks, digits, joiners, bridges and line feeds are kept. Characters that are invisible
    within a word, such as a soft hyphen or the variation selector of an emoji, are dropped. Every
    other character becomes a space.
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
    """Returns a function that turns punctuation into spaces.

    The function works character by character, so its input may be cut anywhere. It changes nothing
    unless `tokenize` is 'words' or 'chinese'.
    """
    if reading.tokenize not in BY_LETTERS:
        return str
    return lambda text: text.translate(_WORD_CHARACTERS)


def in_form(text: str, reading: Reading) -> str:
    """Returns the text in the Unicode normal form that `reading` asks for, if any."""
    if reading.unicode:
        text = unicodedata.normalize("NFC" if reading.unicode == "nfc" else "NFKC", text)
    return text.replace("I\u0307", "İ") if reading.dotless_i else text


def in_case(text: str, reading: Reading) -> str:
    """Returns the text in lower case if `reading` asks for that, and otherwise unchanged."""
    if not reading.lowercase:
        return text
    return lower(text.replace("I", "ı") if reading.dotless_i else text)


def finisher(reading: Reading) -> Callable[[str], str]:
    """Returns a function that applies the steps after `spacer`.

    Depending on `reading`, the steps drop stray marks, joiners and bridges, segment Chinese, and
    put the text in lower case. The function's input must be cut at white space.

    Raises:
        W2VError: `tokenize` is 'chinese', and the segmenter rjieba is not installed.
    """
    if reading.tokenize == "whitespace":
        return partial(in_case, reading=reading)
    segment = _segmenter() if reading.tokenize == "chinese" else str
    return lambda text: in_case(segment(_without_loose_marks(text)), reading)


def _without_loose_marks(text: str) -> str:
    """Splits at bridges that are not between letters, and drops stray marks and joiners."""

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
        # The segmenter keeps a mixed word such as T恤 whole, but splits words in other scripts into
        # single letters. Those letters are joined again here.
        groups = groupby(cut(run[0]), lambda word: bool(HAN.search(word)))
        return " ".join((" " if is_han else "").join(words) for is_han, words in groups)

    with_han = re.compile(r"(?<!\S)[^\s\u3400-\u9fff]*[\u3400-\u9fff]\S*")
    return partial(with_han.sub, segment)


def as_spelled(word: str, reading: Reading) -> str:
    """Returns the word in the letter case and Unicode form that `reading` gives to a corpus.

    No visible character is dropped, so the result is never a different word. For example, "C++"
    does not become "c".
    """
    word = in_form(word, reading)
    if reading.tokenize == "prose":
        return prose.spelled(in_case(word, reading))
    if reading.tokenize in BY_LETTERS:
        word = "".join(filter(spacer(reading), word))
    return in_case(word, reading)


def as_token(word: str, reading: Reading) -> str:
    """Returns the corpus token for a word that the user typed, normalised as by `as_spelled`.

    If the corpus is read with `phrases`, "new york" becomes "new_york". That does not apply with
    `separator` or `group_by`, where a token may contain spaces.
    """
    parts = as_spelled(word, reading).split()
    is_one = len(parts) == 1 or (reading.phrases and not (reading.separator or reading.group_by))
    return "_".join(parts) if is_one and parts else as_spelled(word, reading)


def lower(text: str) -> str:
    """Returns the text in lower case, with the Turkish İ as a plain i.

    `str.lower` turns İ into an i with an extra combining dot, so "İyi" would not match "iyi".
    """
    text = text.lower()
    return text.replace("i\u0307", "i") if "\u0307" in text else text
