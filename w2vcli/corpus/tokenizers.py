"""Rewrites text so that only white space separates its tokens."""

import re
import unicodedata
from collections.abc import Callable
from functools import partial
from itertools import groupby

from w2vcli.errors import import_extra
from w2vcli.reading import Reading

HAN = re.compile("[\u3400-\u9fff]")
UNSPACED_HAN = re.compile("[\u3400-\u9fff\u3001\u3002\uff0c]{8,}")
_JOINERS = "\u200c\u200d\u180e"  # These are part of a word in Persian, Indic scripts and Mongolian.
_LOOSE_JOINERS = re.compile(rf"(?<!\S)[{_JOINERS}]+|(?<![{_JOINERS}])[{_JOINERS}]+(?!\S)")


class _WordCharacters(dict[int, int | None]):
    """A table for str.translate that keeps letters, marks, digits, joiners and line feeds.

    It drops what is invisible within a word, such as a soft hyphen. All else becomes a space.
    """

    def __missing__(self, code: int) -> int | None:
        character = chr(code)
        category = unicodedata.category(character)
        if category[0] in "LMN" or character in "\n" + _JOINERS:
            return self.setdefault(code, code)
        vanishes = category == "Cf" and character not in "\u200b\ufeff"
        return self.setdefault(code, None if vanishes else ord(" "))


_WORD_CHARACTERS = _WordCharacters()


def spacer(reading: Reading) -> Callable[[str], str]:
    """Returns the step that turns punctuation into spaces. The text may be cut anywhere."""
    if reading.tokenize == "whitespace":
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
    return lambda text: in_case(segment(_without_loose_joiners(text)), reading)


def _without_loose_joiners(text: str) -> str:
    """Removes joiners at the edge of a word, or left over between two emoji."""
    return _LOOSE_JOINERS.sub("", text) if any(joiner in text for joiner in _JOINERS) else text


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


def tokens_of(text: str, reading: Reading) -> list[str]:
    """Splits a short text at white space, and wherever else `tokenize` says."""
    return finisher(reading)(spacer(reading)(in_form(text, reading))).split()


def as_token(word: str, reading: Reading) -> str:
    """Returns the word as a corpus that is read in this way would have it, but never split."""
    word = in_form(word, reading)
    parts = spacer(reading)(word).split()
    is_one = len(parts) == 1 or (reading.phrases and not (reading.separator or reading.group_by))
    return in_case("_".join(parts) if is_one and parts else word, reading)


def looks_unsegmented(text: str) -> bool:
    """Returns whether the text is mainly Chinese, in runs far longer than words."""
    sample = text[:20_000]
    han = len(HAN.findall(sample))
    return 4 * han > len(sample) and 2 * sum(map(len, UNSPACED_HAN.findall(sample))) > han


def lower(text: str) -> str:
    """Puts text in lower case. Python would give İ an extra dot, so that İyi differed from iyi."""
    text = text.lower()
    return text.replace("i\u0307", "i") if "\u0307" in text else text
