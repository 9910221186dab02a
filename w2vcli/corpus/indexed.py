"""A corpus that a model is asked about: any run of its sentences, as the numbers of their words."""

import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import overload

import numpy as np

from w2vcli._native.words import LINE_END, UNKNOWN
from w2vcli.arrays import Ids
from w2vcli.corpus.cache import BLOCK_IDS, IdCache
from w2vcli.corpus.counting import CountedCorpus
from w2vcli.corpus.opening import opened
from w2vcli.corpus.source import AnySource
from w2vcli.corpus.tables.source import Tables
from w2vcli.csr import Lists
from w2vcli.errors import W2VError
from w2vcli.settings import Reading


class NumberedCorpus:
    def __init__(
        self,
        sources: Sequence[AnySource],
        reading: Reading,
        threads: int,
        on_progress: Callable[[int], None] = lambda tokens: None,
    ) -> None:
        names: list[str] = []
        if reading.by_record and (reading.group_by or reading.id):
            sources = list(opened(sources, reading, threads))
            for source in sources:
                assert isinstance(source, Tables)
                source.names = names
        self._cache = cache = IdCache()
        weakref.finalize(self, cache.close)
        corpus = CountedCorpus(sources, reading, threads, cache, on_progress)
        corpus.renumber()
        self.counts = corpus.counts.table.counts()
        self.words = corpus.counts.words_at(np.arange(len(self.counts)))
        ends = (
            start + 1 + np.flatnonzero(cache.read(start, start + BLOCK_IDS) == LINE_END)
            for start in cache.block_starts()
        )
        self._starts = np.concatenate([np.zeros(1, np.int64), *ends])
        # Each sentence's group or id, or else its number from 1.
        self.names: Sequence[str] = names or _Numerals(range(1, len(self) + 1))
        for number, name in enumerate(names, 1):
            if not name or "\n" in name or "\0" in name:
                raise W2VError(
                    f"record {number:,}: its id is empty, is a list or holds a line feed"
                )

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, some: slice) -> Lists:
        starts = self._starts[some.start : some.stop + 1]
        ids = self._cache.read(int(starts[0]), int(starts[-1]))
        return Lists(starts - starts[0], ids).where(ids != LINE_END)

    def runs(self, most: int, among: slice = slice(None)) -> Iterator[slice]:
        """Of so many sentences, or of fewer if they are long."""
        start, stop, _ = among.indices(len(self))
        while start < stop:
            fitting = int(np.searchsorted(self._starts, self._starts[start] + BLOCK_IDS))
            yield (run := slice(start, min(start + most, fitting, stop)))
            start = run.stop

    def rows_in(self, index: Mapping[str, int]) -> Ids:
        """Each word's row, or UNKNOWN."""
        return np.array([index.get(word, UNKNOWN) for word in self.words], np.uint32)


class _Numerals(Sequence[str]):
    """As a list, they would take more memory than all the rest."""

    def __init__(self, numbers: range) -> None:
        self._numbers = numbers

    def __len__(self) -> int:
        return len(self._numbers)

    @overload
    def __getitem__(self, at: int) -> str: ...

    @overload
    def __getitem__(self, at: slice) -> list[str]: ...

    def __getitem__(self, at: int | slice) -> str | list[str]:
        return (
            list(map(str, self._numbers[at])) if isinstance(at, slice) else str(self._numbers[at])
        )
