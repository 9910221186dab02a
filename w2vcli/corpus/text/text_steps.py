"""Steps that rewrite a source's text before it is tokenized.

Each step takes chunks of text that may be cut anywhere, so it holds back the end of a chunk if the
next chunk could change the result. `Tokens` chunks pass through unchanged.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from w2vcli._native.text.words import LONGEST_TOKEN
from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus.sources.files import GAP, Tokens
from w2vcli.corpus.text.tokenizers import in_form
from w2vcli.files.inputs import BOM
from w2vcli.model.vocabulary import encode_word

Texts = Iterable[str | Tokens]

LONGEST_CLUSTER = 32  # This many characters are enough for a letter and its marks.
BLANK_LINES = re.compile(r"\n\s*\n")
QUOTED_TOKEN = re.compile(r'(?<![^\0\n])"((?:[^"\0\n]|"")*)"(?=[\0\n])')
# QUOTED_CELL matches a quoted token, even if the separators inside the quotes have been replaced
# with NULs. Its group 1 matches a quoted token that may continue in the next chunk.
IN_QUOTES = rf'(?<![^\0\n]) *"(?:[^"\n]|""){{0,{LONGEST_TOKEN}}}'
QUOTED_CELL = re.compile(rf'{IN_QUOTES}" *(?=[\0\n])|({IN_QUOTES}(?:" *)?\Z)')


def prepared(texts: Texts, reading: ReadingJob) -> Texts:
    """Returns the chunks of one file after the steps that `reading` asks for.

    In order, the steps normalise Unicode, join the lines of the file (`by_file`) or of each
    paragraph (`paragraphs`), and split the text into tokens at `separator`.
    """
    if reading.unicode or reading.dotless_i:
        texts = _normalized(texts, partial(in_form, reading=reading))
    if reading.by_file:
        texts = _on_one_line(texts, reading.separator or " ")
    elif reading.paragraphs and not reading.field:  # A record stays one sentence.
        texts = _unwrapped(texts, reading.separator or " ")
    if reading.separator:
        texts = _separated(texts, in_form(reading.separator, reading))
    return texts


def _normalized(texts: Texts, normalize: Callable[[str], str]) -> Iterator[str | Tokens]:
    rest = ""
    for text in texts:
        if isinstance(text, Tokens):
            yield from filter(None, (rest, text))
            rest = ""
            continue
        text = normalize(rest + text)
        cut = max(len(text) - LONGEST_CLUSTER, text.rfind("\n") + 1)
        yield text[:cut]
        rest = text[cut:]
    yield rest


def _unwrapped(texts: Texts, gap: str) -> Iterator[str | Tokens]:
    """Joins the lines of each paragraph, so that only a blank line ends a sentence."""
    rest = ""
    started = False
    for text in texts:
        if isinstance(text, Tokens):
            yield text
            continue
        text = rest + text if started else text.lstrip()
        body = text.rstrip()
        spaces = text[len(body) :]
        started = started or bool(body)
        rest = "\n" * min(spaces.count("\n"), 2) or spaces[:LONGEST_TOKEN]
        yield "\n".join([lines.replace("\n", gap) for lines in BLANK_LINES.split(body)])
    yield "\n" if started else ""


def _on_one_line(texts: Texts, gap: str) -> Iterator[str | Tokens]:
    for text in texts:
        yield text if isinstance(text, Tokens) else text.replace("\n", gap)
    yield "\n"


def _separated(texts: Texts, separator: str) -> Iterator[Tokens]:
    rest = ""
    line_is_open = False
    for text in texts:
        if isinstance(text, Tokens):
            yield text
        elif text:
            line_is_open = text[-1] != "\n"
            text = (rest + text).replace(separator, GAP)
            text, unfinished = _with_quoted_separators(text, separator)
            cut = max(text.rfind(GAP, 0, unfinished), text.rfind("\n")) + 1
            yield _trimmed(text[:cut])
            # To bound the memory, the middle of an overlong token is dropped. What remains is still
            # longer than LONGEST_TOKEN, so the scanner will skip the token.
            if len(rest := text[cut:].lstrip()) > 4 * LONGEST_TOKEN:
                rest = rest[: 2 * LONGEST_TOKEN] + rest[-LONGEST_TOKEN:]
    rest = (rest + "\n" if line_is_open else rest).replace(separator, GAP)
    yield _trimmed(_with_quoted_separators(rest, separator)[0])


def _with_quoted_separators(text: str, separator: str) -> tuple[str, int]:
    """Restores the separators that were replaced with NULs inside quotes, as in "nuts, salted".

    Returns:
        The text, and the start of a quoted token that may continue in the next chunk. If there is
            no such token, the second value is the length of the text.
    """
    # If the separator is a space, quotes are ordinary punctuation.
    if '"' not in text or separator == " ":
        return text, len(text)
    waiting = 0

    def rejoined(cell: re.Match[str]) -> str:
        nonlocal waiting
        waiting = len(cell[1] or "")
        return cell[1] or cell[0].replace(GAP, separator)

    text = QUOTED_CELL.sub(rejoined, text)
    return text, len(text) - waiting


def _trimmed(text: str) -> Tokens:
    """Strips the spaces around each token, and the quotes that a spreadsheet puts there."""
    lines = text.replace(BOM, "").split("\n")
    text = "\n".join([GAP.join(map(str.strip, line.split(GAP))) for line in lines])
    if '"' in text:
        text = QUOTED_TOKEN.sub(lambda token: token[1].replace('""', '"').strip(), text)
    return Tokens(encode_word(text))
