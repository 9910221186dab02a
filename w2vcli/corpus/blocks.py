"""Cuts a corpus into blocks of whole tokens. Nothing here relies on line ends."""

import re
from collections.abc import Iterable, Iterator, Sequence

from w2vcli._native.words import LONGEST_TOKEN
from w2vcli.corpus._appearance import Inspector
from w2vcli.corpus._source import AnySource, Tokens
from w2vcli.corpus.tokenizers import spacer
from w2vcli.files.reading import BOM
from w2vcli.settings import Reading

UP_TO_UNICODE_SPACE = re.compile(r".*(?=\s)", re.DOTALL)
UP_TO_PLAIN_SPACE = re.compile(r".*(?=[ \t\n])", re.DOTALL)
LONGEST_CHINESE_RUN = 1 << 20


def text_blocks(sources: Sequence[AnySource], reading: Reading) -> Iterator[str | Tokens]:
    inspector = Inspector(reading)
    for source in sources:
        # A file ends a line, unless the line goes on in another rank's share.
        leave_open = source.ends_midline or (reading.original and source is sources[-1])
        texts = inspector.watch(source.read(reading.decoding), source.name)
        yield from _blocks_of(texts, reading, leave_open)


def _blocks_of(
    texts: Iterable[str | Tokens], reading: Reading, leave_open: bool
) -> Iterator[str | Tokens]:
    up_to_space = UP_TO_PLAIN_SPACE if reading.original else UP_TO_UNICODE_SPACE
    space = spacer(reading)
    rest = ""
    for text in texts:
        if isinstance(text, Tokens):
            yield text
            continue
        text = rest + text
        if BOM in text:  # files joined with cat bring their BOMs along
            text = text.replace("\n" + BOM, "\n")
        text = space(text)
        cut = whole.end() if (whole := up_to_space.match(text)) else 0
        if reading.tokenize == "chinese":
            cut = cut if len(text) - cut < LONGEST_CHINESE_RUN else len(text)
            rest = text[cut:]
        else:  # of a token that is too long, keep just enough that it still is
            rest = text[cut : cut + LONGEST_TOKEN + 2]
        if cut:
            yield text[:cut]
    ended = reading.keep_blank_lines and rest in ("", "\n")
    yield rest if ended or leave_open else rest + "\n"
