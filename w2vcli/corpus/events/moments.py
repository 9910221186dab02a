"""Keeps events with the same time together, such as the lines of one order. They are one moment.

No event of a moment may be used to predict another event of that moment. Where that matters, a
sentence with tied times carries the token MARK between its moments, and through every later step of
the reader. A sentence without ties has no marks, and each of its events is a moment.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from w2vcli.basics.arrays import Flags
from w2vcli.basics.csr import CSR
from w2vcli.corpus.sources.files import GAP

MARK = "\ufdd0"  # Unicode reserves this code point for a program's own use.
_MARK_TOKEN = (MARK + GAP).encode()
ALL_TIED = (
    "all events of a sentence have the same time, so no event has an earlier one; if the sentences "
    "are baskets, use `order_by='none'`"
)


def marked(tokens: Sequence[str], times: Sequence[object]) -> Sequence[str]:
    """Returns a sentence's tokens, with a MARK before each later moment if any times are tied.

    The mark of a sentence with only one moment comes last, so that nothing of it is held out.
    """
    has_lists = GAP in "".join(tokens)  # A row with a list of items is a moment too.
    if len(set(times)) == len(times) and not has_lists:
        return tokens
    result = [tokens[0]]
    for token, time, time_before in zip(tokens[1:], times[1:], times, strict=False):
        result += [token] if time == time_before else [MARK, token]
    return result if len(result) > len(tokens) else [*result, MARK]


def without_last_moments(texts: Iterable[bytes]) -> Iterator[bytes]:
    """Drops each line's last moment, and all marks. Each token of the texts ends in a NUL."""

    def last_start(line: bytes) -> int:
        mark = line.rfind(_MARK_TOKEN)
        return mark if mark >= 0 else line.rfind(b"\0", 0, -1) + 1

    held = b""  # The last moment of a text waits here, because its line may go on.
    for text in texts:
        lines = (held + text).split(b"\n")
        held = lines[-1][last_start(lines[-1]) :]
        yield b"\n".join([line[: last_start(line)] for line in lines]).replace(_MARK_TOKEN, b"")


@dataclass(frozen=True)
class Events:
    """Sentences of ids, divided into moments."""

    sentences: CSR
    opens: Flags  # This marks the first event of each moment.
    is_last: Flags  # This marks the events that `without_last_moments` drops.

    @classmethod
    def of_marked(cls, sentences: CSR, is_mark: Flags) -> "Events":
        lengths, places = sentences.lengths, np.flatnonzero(is_mark)
        owners = np.searchsorted(sentences.starts, places, side="right") - 1
        opens = np.repeat(np.bincount(owners, minlength=len(sentences)) == 0, lengths)
        opens[1:] |= is_mark[:-1]
        opens[sentences.starts[:-1][lengths > 0]] = True
        is_last = cls.last_moments(sentences, opens | is_mark)
        return cls(sentences.where(~is_mark), opens[~is_mark], is_last[~is_mark])

    @staticmethod
    def last_moments(sentences: CSR, opens: Flags) -> Flags:
        """Marks the events of each sentence's last moment."""
        firsts = np.append(np.flatnonzero(opens), len(opens))
        is_final: Flags = np.isin(firsts[1:], sentences.starts, kind="table")
        return np.repeat(is_final, np.diff(firsts))

    def where(self, kept: Flags) -> "Events":
        """Returns the same sentences with only some of their moments."""
        sentences, opens = self.sentences.where(kept), self.opens[kept]
        return Events(sentences, opens, self.last_moments(sentences, opens))
