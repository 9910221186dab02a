"""Connectors: words that may stand within a phrase but not at its edge, as in bank of england.

A run of connectors is glued to the next word, which gives the token `of england`. As the second
half of a pair, that token counts whole. As the first half, only its last word counts.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from w2vcli._native.text.words import LINE_END
from w2vcli.basics.arrays import Flags, Ids, Ints
from w2vcli.corpus.cache import SPAN_IDS, IdCache
from w2vcli.corpus.counting import Counts

LONGEST_RUN = 8
SPACE, JOIN, LINE_FEED = b" _\n"


class Connected:
    """Glues the runs of connectors in a cache to the words after them."""

    def __init__(self, words: Counts, cache: IdCache, connectors: Sequence[str]) -> None:
        """Rewrites the cache, and adds the new tokens to the words with a count of 0."""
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
        if not self._made:
            return ids
        return np.where(ids == LINE_END, ids, self._last_words.take(ids, mode="clip"))

    def joined(self, ids: Ids) -> Ids:
        """Returns the ids of the tokens as a phrase has them, with _ for each space."""
        in_phrase: Ids = self._joined[ids]
        return in_phrase

    def is_connector(self, ids: Ids) -> Flags:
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
