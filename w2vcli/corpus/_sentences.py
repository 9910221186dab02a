"""A corpus that is a Python iterable of token lists."""

import reprlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from w2vcli.corpus._source import GAP, Tokens
from w2vcli.errors import W2VError
from w2vcli.settings import Decoding
from w2vcli.vocab import spelled

BLOCK_CHARACTERS = 1 << 20
MOST_JOINED = 1 << 16  # tokens, so that a huge sentence needs no huge copy
SPLIT_CURE = "split each sentence into a list of tokens, as in (line.split() for line in lines)"


@dataclass
class Sentences:
    sentences: Iterable[Any]
    name = "the corpus"
    path = None
    ends_midline = False

    def read(self, decoding: Decoding) -> Iterator[Tokens]:
        parts: list[str] = []
        length = 0
        for number, sentence in enumerate(self.sentences, 1):
            tokens = sentence if type(sentence) is list else _listed(sentence, number)
            for start in range(0, len(tokens) or 1, MOST_JOINED):
                text = _joined(tokens[start : start + MOST_JOINED], number)
                parts += text, GAP if start + MOST_JOINED < len(tokens) else "\n"
                if (length := length + len(text) + 1) >= BLOCK_CHARACTERS:
                    yield Tokens("".join(parts))
                    parts, length = [], 0
        yield Tokens("".join(parts))


def _listed(sentence: Any, number: int) -> list[Any]:
    if hasattr(sentence, "tolist"):  # an array gives its ids far sooner this way
        sentence = sentence.tolist()
    # These could be walked too, and would train as characters, bytes or keys.
    if isinstance(sentence, str | bytes | bytearray | Mapping) or not _is_iterable(sentence):
        raise W2VError(
            f"sentence {number:,} is {reprlib.repr(sentence)}, not a list of tokens; {SPLIT_CURE}"
        )
    return list(sentence)


def _is_iterable(value: object) -> bool:
    return isinstance(value, Iterable) or hasattr(value, "__getitem__")


def _joined(tokens: list[Any], number: int) -> str:
    try:
        try:
            text = GAP.join(tokens)
        except TypeError:
            text = GAP.join(map(str if set(map(type, tokens)) == {int} else spelled, tokens))
        if not text.isascii():
            text.encode()
    except (TypeError, UnicodeError) as error:
        raise W2VError(f"sentence {number:,}: {error}") from None
    if "\n" in text or (tokens and text.count(GAP) >= len(tokens)):
        bad = next(token for token in map(spelled, tokens) if "\n" in token or GAP in token)
        raise W2VError(
            f"sentence {number:,}: the token {reprlib.repr(bad)} holds a line feed or a NUL, "
            "which no file of vectors can; strip it, or split with line.split()"
        )
    return text
