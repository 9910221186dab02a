"""Groups the events of a sentence into moments.

A *moment* is a set of events with the same time, such as the items of one purchase. The events of a
moment have no order, so an evaluation must not predict one of them from another. Training does use
them as each other's context. When events are held out or evaluated, a sentence with tied times has
the token `MARK` between its moments, and the marks pass through every later step of the reader. A
sentence without ties has no marks, and each of its events is a moment.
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
    "within each sentence, all events have the same time, so no event can be predicted from an "
    "earlier one; if the sentences are baskets, use `order_by='none'`"
)


def marked(tokens: Sequence[str], times: Sequence[object]) -> Sequence[str]:
    """Returns a sentence's tokens, with a `MARK` between its moments if any times are tied.

    For example, the tokens a, b, c at the times 1, 1, 2 become a, b, MARK, c. If a sentence has
    several tokens and all have the same time, a mark is added at its end. `without_last_moments`
    removes what follows the last mark, so none of those tokens is held out.
    """
    has_lists = GAP in "".join(tokens)  # A row with a list of items is a moment too.
    if len(set(times)) == len(times) and not has_lists:
        return tokens
    result = [tokens[0]]
    for token, time, time_before in zip(tokens[1:], times[1:], times, strict=False):
        result += [token] if time == time_before else [MARK, token]
    return result if len(result) > len(tokens) else [*result, MARK]


def without_last_moments(texts: Iterable[bytes]) -> Iterator[bytes]:
    """Removes the last moment of each line, and all marks.

    `texts` is chunks of the corpus, with a sentence on each line and a NUL after each token.
    """

    def last_start(line: bytes) -> int:
        mark = line.rfind(_MARK_TOKEN)
        return mark if mark >= 0 else line.rfind(b"\0", 0, -1) + 1

    # A chunk's last moment is held back, because its line may continue in the next chunk.
    held = b""
    for text in texts:
        lines = (held + text).split(b"\n")
        held = lines[-1][last_start(lines[-1]) :]
        yield b"\n".join([line[: last_start(line)] for line in lines]).replace(_MARK_TOKEN, b"")


@dataclass(frozen=True)
class Events:
    """Sentences of ids, divided into moments. The flag arrays have an entry for each event."""

    sentences: CSR
    opens: Flags  # True for the first event of each moment.
    is_last: Flags  # True for the events that `without_last_moments` removes.

    @classmethod
    def of_marked(cls, sentences: CSR, is_mark: Flags) -> "Events":
        """Builds the events from sentences that still contain marks, which `is_mark` flags."""
        lengths, places = sentences.lengths, np.flatnonzero(is_mark)
        owners = np.searchsorted(sentences.starts, places, side="right") - 1
        opens = np.repeat(np.bincount(owners, minlength=len(sentences)) == 0, lengths)
        opens[1:] |= is_mark[:-1]
        opens[sentences.starts[:-1][lengths > 0]] = True
        is_last = cls.last_moments(sentences, opens | is_mark)
        return cls(sentences.where(~is_mark), opens[~is_mark], is_last[~is_mark])

    @staticmethod
    def last_moments(sentences: CSR, opens: Flags) -> Flags:
        """Flags the events of each sentence's last moment. `opens` flags each moment's start."""
        firsts = np.append(np.flatnonzero(opens), len(opens))
        is_final: Flags = np.isin(firsts[1:], sentences.starts, kind="table")
        return np.repeat(is_final, np.diff(firsts))

    def where(self, kept: Flags) -> "Events":
        """Returns the sentences with only the `kept` events, which must be whole moments."""
        sentences, opens = self.sentences.where(kept), self.opens[kept]
        return Events(sentences, opens, self.last_moments(sentences, opens))
