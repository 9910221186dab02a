"""Reads sentences that are in memory, as lists of tokens."""

import reprlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from w2vcli.config.reading import Decoding
from w2vcli.corpus.sources.files import GAP, Tokens
from w2vcli.corpus.sources.libraries import cells_of, is_column, is_frame
from w2vcli.errors import W2VError
from w2vcli.model.vocabulary import as_word, in_order

BATCH_BYTES = 1 << 20
SPLIT_FIX = "split each sentence into a list of tokens, as in (line.split() for line in lines)"


@dataclass
class Sentences:
    """A source whose sentences are lists of tokens."""

    sentences: Iterable[Any]
    name = "the corpus"
    path = None
    ends_midline = False

    def read(self, decoding: Decoding) -> Iterator[Tokens]:
        """Yields the sentences in batches, with one line for each. `decoding` is ignored.

        Raises:
            W2VError: A sentence is not a list of tokens, or a token is invalid, such as one that
                contains a NUL or a line feed.
        """
        batch = _SentenceBatch(1)
        for number, sentence in enumerate(self.sentences, 1):
            tokens = sentence if type(sentence) is list else as_list(sentence, number)
            batch.lengths.append(len(tokens))
            batch.lines.append(line := _joined(tokens, number))
            batch.size += len(line) + 1
            if batch.size >= BATCH_BYTES:
                yield from batch.checked()
                batch = _SentenceBatch(number + 1)
        yield from batch.checked()


@dataclass
class _SentenceBatch:
    first: int  # The number of the batch's first sentence, counted from 1.
    lines: list[bytes] = field(default_factory=list)
    lengths: list[int] = field(default_factory=list)
    size: int = 0

    def checked(self) -> Iterator[Tokens]:
        """Returns the batch's tokens, after checking that no token contains a NUL or a line feed.

        Such a token makes the number of separators too high. Counting the separators of a whole
        batch is faster than searching each token.
        """
        data = b"\n".join([*self.lines, b""])
        codes = np.frombuffer(data, np.uint8)
        separators = np.count_nonzero(codes == 0) + np.count_nonzero(codes == ord("\n"))
        if separators > sum(self.lengths) + self.lengths.count(0):
            self._refuse()
        return in_runs(data)

    def _refuse(self) -> None:
        for at, (line, length) in enumerate(zip(self.lines, self.lengths, strict=True)):
            tokens = line.decode().split(GAP)
            broken = [f"the token {reprlib.repr(t)} holds a line feed" for t in tokens if "\n" in t]
            if broken or len(tokens) > max(length, 1):
                raise W2VError(
                    f"sentence {self.first + at:,}: {next(iter(broken), 'a token holds a NUL')}, "
                    "which a vector file cannot store; remove it, or split with line.split()"
                )


def in_runs(data: bytes) -> Iterator[Tokens]:
    """Cuts tokenized text into chunks of about 2 MB, without cutting a token.

    A chunk may end inside a sentence, so even one huge sentence is spread over several threads.
    """
    start = 0
    while start < len(data):
        stop = data.find(0, start + 2 * BATCH_BYTES) + 1 or len(data)
        yield Tokens(data[start:stop])
        start = stop


def as_list(sentence: Any, number: int) -> list[Any]:
    """Returns a sentence, such as a tuple, an array or a generator, as a list of its tokens.

    Raises:
        W2VError: The sentence is a string, or is otherwise not a collection of tokens. The message
            refers to the sentence by its `number`.
    """
    if hasattr(sentence, "tolist"):  # This is far faster than iterating over an array.
        sentence = sentence.tolist()
    if isinstance(sentence, list | tuple | set | frozenset):
        return list(in_order(sentence))
    # These types are iterable too, but the model would be trained on their characters, bytes, keys
    # or column names.
    is_other = isinstance(sentence, str | bytes | bytearray | Mapping) or is_frame(sentence)
    if is_other or not is_iterable(sentence):
        raise W2VError(
            f"sentence {number:,} is {reprlib.repr(sentence)}, not a list of tokens; {SPLIT_FIX}"
        )
    return list(cells_of(sentence) if is_column(sentence) else sentence)


def is_iterable(value: object) -> bool:
    """Returns whether a `for` loop accepts the value, through `__iter__` or `__getitem__`."""
    return isinstance(value, Iterable) or hasattr(value, "__getitem__")


def _joined(tokens: list[Any], number: int) -> bytes:
    try:
        try:
            return GAP.join(tokens).encode()
        except TypeError:
            to_text = str if set(map(type, tokens)) == {int} else as_word
            return GAP.join(map(to_text, tokens)).encode()
    except (TypeError, UnicodeError) as error:
        raise W2VError(f"sentence {number:,}: {error}") from None
