"""Handles connector words, such as "of" in "bank of england".

A connector may occur inside a phrase, but not at its start or end. To allow for that, each run of
connectors is merged with the next word into one token, such as `of england`. When that token is the
second half of a pair, the whole token is used: (`bank`, `of england`). When it is the first half,
only its last word is used: (`england`, `said`).
"""

from collections.abc import Iterator, Sequence

import numpy as np

from w2vcli._native.text.words import LINE_END
from w2vcli.basics.arrays import Flags, Ids, Ints
from w2vcli.corpus.cache import SPAN_IDS, IdCache
from w2vcli.corpus.counting import Counts

# A longer run of connectors is not merged.
LONGEST_RUN = 8
SPACE, JOIN, LINE_FEED = b" _\n"


class Connected:
    """Merges each run of connectors in an id cache with the word after it."""

    def __init__(self, words: Counts, cache: IdCache, connectors: Sequence[str]) -> None:
        """Rewrites the cache, and adds the merged tokens to `words` with a count of 0."""
        self._table = words.table
        self._connectors = words.ids_of(list(connectors))
        self._made: list[tuple[Ids, ...]] = []
        if connectors:
            cache.refill(self._glued(cache))
        self._last_words = np.arange(len(self._table), dtype=np.uint32)
        self._joined = self._last_words.copy()
        for tokens, last_words, joined in self._made:
            self._last_words[tokens] = last_words
            self._joined[tokens] = joined

    def last_words(self, ids: Ids) -> Ids:
        """Returns the ids with each merged token replaced by its last word.

        For example, `of england` becomes `england`.
        """
        if not self._made:
            return ids
        return np.where(ids == LINE_END, ids, self._last_words.take(ids, mode="clip"))

    def joined(self, ids: Ids) -> Ids:
        """Returns the ids with each merged token replaced by its form in a phrase.

        For example, `of england` becomes `of_england`.
        """
        in_phrase: Ids = self._joined[ids]
        return in_phrase

    def is_connector(self, ids: Ids) -> Flags:
        """Returns a boolean array that is true where the id is a connector's."""
        return np.isin(ids, self._connectors)

    def _glued(self, cache: IdCache) -> Iterator[Ids]:
        start = 0
        while start < cache.length:
            ids = cache.read(start, start + SPAN_IDS)
            ends = np.flatnonzero(~self.is_connector(ids))
            ids = ids[: ends[-1] + 1] if len(ends) else ids  # A span never ends inside a run.
            start += len(ids)
            runs = np.diff(ends, prepend=-1) - 1
            chosen = (runs > 0) & (runs <= LONGEST_RUN) & (ids[ends] != LINE_END)
            yield self._with_runs(ids, ends[chosen], runs[chosen])

    def _with_runs(self, ids: Ids, ends: Ints, runs: Ints) -> Ids:
        """Merges each word at position `ends[i]` with the `runs[i]` connectors before it."""
        marks = np.zeros(len(ids), np.uint8)
        for back in range(1, LONGEST_RUN + 1):
            marks[ends[runs >= back] - back] = SPACE
        marks[ends] = LINE_FEED
        text = self._table.text_of(ids[marks > 0], marks[marks > 0])
        nothing = np.zeros(len(ends), np.int64)
        tokens, joined = (self._table.add(s, nothing) for s in (text, text.replace(b" ", b"_")))
        _, first = np.unique(tokens, return_index=True)
        self._made.append((tokens[first], ids[ends[first]], joined[first]))
        ids[ends] = tokens
        kept: Ids = ids[marks != SPACE]
        return kept
