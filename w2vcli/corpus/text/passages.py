"""Cuts a corpus into passages, even if the text has no line ends.

A passage is a part of the text that starts and ends at token boundaries, so that one thread can
tokenize it independently of the rest. A passage need not end at the end of a line.
"""

import re
from collections.abc import Iterable, Iterator

from w2vcli._native.text.words import LONGEST_TOKEN
from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus.sources.files import FileText, Tokens
from w2vcli.corpus.text.text_steps import prepared
from w2vcli.corpus.text.tokenizers import spacer
from w2vcli.files.inputs import BOM

UP_TO_UNICODE_SPACE = re.compile(r".*(?=\s)", re.DOTALL)
UP_TO_PLAIN_SPACE = re.compile(r".*(?=[ \t\n])", re.DOTALL)
# Chinese or prose that has no white space is cut after about this many characters.
LONGEST_RUN = 1 << 20
_EDGE = 200  # A token boundary is first looked for in this many characters at each end of a chunk.

# A passage is a list of (text, start, stop) slices, which avoids copying the text. Each slice holds
# whole tokens.
Passage = list[tuple[str, int, int]]


def joined(passage: Passage) -> str:
    """Returns a passage's text as one string."""
    return "".join(text[start:stop] for text, start, stop in passage)


def passages(files: Iterable[FileText], reading: ReadingJob) -> Iterator[Passage | Tokens]:
    """Applies the steps of `text_steps.py` to each file, and yields the result as passages.

    Text that is already tokenized is yielded as `Tokens`.
    """
    for file in files:
        yield from _passages_of(prepared(file.texts, reading), reading, file.leaves_line_open)


def _passages_of(
    texts: Iterable[str | Tokens], reading: ReadingJob, leave_open: bool
) -> Iterator[Passage | Tokens]:
    up_to_space = UP_TO_PLAIN_SPACE if reading.original else UP_TO_UNICODE_SPACE
    space = spacer(reading)

    def gap(text: str, places: Iterable[int]) -> int | None:
        return next((at for at in places if up_to_space.match(space(text[at]))), None)

    rest = ""
    for text in texts:
        if isinstance(text, Tokens):
            if rest:  # The text that was held back is the end of the previous record.
                yield _whole(rest)
            yield text
            rest = ""
            continue
        if BOM in text:  # Files that were concatenated with `cat` may each start with a BOM.
            text = (rest + text).replace("\n" + BOM, "\n")
            rest = ""
        if reading.tokenize == "prose":
            passage, rest = _cut_prose(rest, text)
            yield passage
            continue
        places = range(len(text))
        first, last = gap(text, places[:_EDGE]), gap(text, reversed(places[-_EDGE:]))
        if first is not None and last is not None:
            yield [*_whole(rest + text[:first]), (text, first, last)]
            rest = space(text[last:])
            continue
        text = space(rest + text)
        cut = whole.end() if (whole := up_to_space.match(text)) else 0
        if reading.tokenize == "chinese":
            cut = cut if len(text) - cut < LONGEST_RUN else len(text)
            rest = text[cut:]
        else:
            # To bound the memory, only the start of an overlong token is held back. That start is
            # still longer than LONGEST_TOKEN, so the scanner will skip the token.
            rest = text[cut : cut + LONGEST_TOKEN + 2]
        if cut:
            yield [(text, 0, cut)]
    ended = reading.keep_blank_lines and rest in ("", "\n")
    yield _whole(rest if ended or leave_open else rest + "\n")


def _cut_prose(rest: str, text: str) -> tuple[Passage, str]:
    """Returns a passage of `rest + text`, and the remainder to hold back for the next chunk.

    Prose is cut at a line feed if possible. A space is not always a safe place, because an HTML tag
    may contain spaces, but no token or tag contains a line feed.
    """
    if first := text.find("\n") + 1:
        last = text.rfind("\n") + 1
        return [*_whole(rest + text[:first]), (text, first, last)], text[last:]
    text = rest + text
    cut = text.rfind("<")  # No token or tag has a "<" after its first character.
    if cut <= 0 and (whole := UP_TO_UNICODE_SPACE.match(text)):
        may_be_in_tag = cut == 0 and ">" not in whole[0] and len(text) < LONGEST_RUN
        cut = 0 if may_be_in_tag else whole.end()
    cut = max(cut, 0) if len(text) - cut < 2 * LONGEST_RUN else len(text)
    return [(text, 0, cut)], text[cut:]


def _whole(text: str) -> Passage:
    return [(text, 0, len(text))]
