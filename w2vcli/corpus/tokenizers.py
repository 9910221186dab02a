"""Rewrites text so that white space alone separates its tokens."""

import re
import unicodedata
from collections.abc import Callable
from functools import partial

from w2vcli.errors import import_extra
from w2vcli.settings import Reading

HAN = re.compile("[\u3400-\u9fff]")
UNSPACED_HAN = re.compile("[\u3400-\u9fff\u3001\u3002\uff0c]{8,}")


class _WordCharacters(dict[int, int]):
    """For str.translate: all but letters, marks, digits and line feeds become spaces."""

    def __missing__(self, code: int) -> int:
        kept = code == ord("\n") or unicodedata.category(chr(code))[0] in "LMN"
        return self.setdefault(code, code if kept else ord(" "))


_WORD_CHARACTERS = _WordCharacters()


def spacer(reading: Reading) -> Callable[[str], str]:
    """The step that may run on text cut anywhere, since it looks at one character at a time."""
    if reading.tokenize == "whitespace":
        return str
    return lambda text: text.translate(_WORD_CHARACTERS)


def in_case(text: str, reading: Reading) -> str:
    return text.lower() if reading.lowercase else text


def finisher(reading: Reading) -> Callable[[str], str]:
    """The steps that need text cut at white space."""
    case = partial(in_case, reading=reading)
    if reading.tokenize != "chinese":
        return case
    cut = import_extra("rjieba", "zh").cut

    def segment(run: re.Match[str]) -> str:
        return f" {' '.join(cut(run[0]))} "

    # Other scripts are left alone: the segmenter would split them into single letters.
    runs = re.compile("[\u3400-\u9fff]+")
    return lambda text: case(runs.sub(segment, text))


def as_token(word: str, reading: Reading) -> str:
    """The word as a corpus that is read this way would have it. It is never split."""
    parts = spacer(reading)(word).split()
    word = parts[0] if len(parts) == 1 else word
    return in_case(word, reading)


def looks_unsegmented(text: str) -> bool:
    """Whether the text is mainly Chinese, in runs far longer than words."""
    sample = text[:20_000]
    han = len(HAN.findall(sample))
    return 4 * han > len(sample) and 2 * sum(map(len, UNSPACED_HAN.findall(sample))) > han
