"""Steps between a source's text and its tokens. Each takes text that is cut anywhere, holds back
what the next piece might change, and lets tokens that are already cut pass."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from w2vcli._native.words import LONGEST_TOKEN
from w2vcli.corpus.source import GAP, Tokens
from w2vcli.corpus.tokenizers import in_form
from w2vcli.files.reading import BOM
from w2vcli.settings import Reading
from w2vcli.vocab import encode_word

Texts = Iterable[str | Tokens]

LONGEST_CLUSTER = 32  # a letter and its marks
BLANK_LINES = re.compile(r"\n\s*\n")
QUOTED_TOKEN = re.compile(r'(?<![^\0\n])"((?:[^"\0\n]|"")*)"(?=[\0\n])')


def prepared(texts: Texts, reading: Reading) -> Texts:
    if reading.unicode or reading.dotless_i:
        texts = _normalized(texts, partial(in_form, reading=reading))
    if reading.paragraphs and not reading.field:  # a record stays one sentence
        texts = _unwrapped(texts, reading.separator or " ")
    if reading.separator:
        texts = _separated(texts, in_form(reading.separator, reading))
    return texts


def _normalized(texts: Texts, normalize: Callable[[str], str]) -> Iterator[str | Tokens]:
    rest = ""
    for text in texts:
        if isinstance(text, Tokens):
            yield text
            continue
        text = normalize(rest + text)
        cut = max(len(text) - LONGEST_CLUSTER, text.rfind("\n") + 1)
        yield text[:cut]
        rest = text[cut:]
    yield rest


def _unwrapped(texts: Texts, gap: str) -> Iterator[str | Tokens]:
    """Only a blank line ends a sentence."""
    rest, started = "", False
    for text in texts:
        if isinstance(text, Tokens):
            yield text
            continue
        text = rest + text if started else text.lstrip()
        body = text.rstrip()
        spaces, started = text[len(body) :], started or bool(body)
        rest = "\n" * min(spaces.count("\n"), 2) or spaces[:LONGEST_TOKEN]
        yield "\n".join([lines.replace("\n", gap) for lines in BLANK_LINES.split(body)])
    yield "\n" * started


def _separated(texts: Texts, separator: str) -> Iterator[Tokens]:
    rest, line_is_open = "", False
    for text in texts:
        if isinstance(text, Tokens):
            yield text
        elif text:
            text, line_is_open = (rest + text).replace(separator, GAP), text[-1] != "\n"
            cut = max(text.rfind(GAP), text.rfind("\n")) + 1
            yield _trimmed(text[:cut])
            if len(rest := text[cut:].lstrip()) > 4 * LONGEST_TOKEN:  # and it stays too long
                rest = rest[: 2 * LONGEST_TOKEN] + rest[-LONGEST_TOKEN:]
    yield _trimmed(rest + "\n" * line_is_open)


def _trimmed(text: str) -> Tokens:
    """Without the spaces around each token, or the quotes that a spreadsheet puts there."""
    lines = text.replace(BOM, "").split("\n")
    text = "\n".join([GAP.join(map(str.strip, line.split(GAP))) for line in lines])
    if '"' in text:
        text = QUOTED_TOKEN.sub(lambda token: token[1].replace('""', '"').strip(), text)
    return Tokens(encode_word(text))
