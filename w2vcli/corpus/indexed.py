"""A tokenized corpus with random access by sentence."""

import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from w2vcli._native.text.words import LINE_END, UNKNOWN
from w2vcli.basics.csr import CSR
from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus.cache import SPAN_IDS, IdCache
from w2vcli.corpus.counting import CountedCorpus
from w2vcli.corpus.events.moments import MARK, Events
from w2vcli.corpus.opening import opened
from w2vcli.corpus.sources.files import AnySource
from w2vcli.corpus.table_source import TableSource
from w2vcli.errors import W2VError


class IndexedCorpus:
    """A corpus in an id cache, with the start position and the name of each sentence.

    `corpus[start:stop]` returns those sentences as a `CSR` of indices into `words`.

    Attributes:
        words: The distinct tokens, in order of first appearance.
        counts: The count of each word.
        names: Each sentence's name: its file's path with `by_file`, its `group_by` or `id` value,
            or else its number, counted from 1.
        reading: The options that were used, including those detected from the text.
        period: The time span of an event log that was read with `order_by`, or else None.
    """

    def __init__(
        self,
        sources: Sequence[AnySource],
        reading: ReadingJob,
        threads: int,
        on_progress: Callable[[int], None] = lambda tokens: None,
        allows_blanks: bool = False,
    ) -> None:
        """Reads the whole corpus.

        Args:
            on_progress: Is called with the number of tokens read so far.
            allows_blanks: Whether a sentence's name may be empty.

        Raises:
            W2VError: The corpus cannot be read, or a sentence's name is empty, is a list, or
                contains a line feed.
        """
        names: list[str] = []
        if reading.by_record and (reading.group_by or reading.id):
            sources = list(opened(sources, reading, threads))
            for source in sources:
                assert isinstance(source, TableSource)
                source.names = names
        self._cache = cache = IdCache()
        weakref.finalize(self, cache.close)
        corpus = CountedCorpus(sources, reading, threads, cache, on_progress)
        self.reading, self.period = corpus.reading, corpus.period
        self.counts = corpus.counts.table.counts()
        self.words = corpus.counts.words_at(np.arange(len(self.counts)))
        if reading.marks_moments and MARK in self.words:
            self.counts = np.delete(self.counts, self.words.index(MARK))
            self.words.remove(MARK)
            # MARK separates the events of different times (see `events/moments.py`). It is not a
            # word, so it gets the id UNKNOWN, by which `events` finds it.
            corpus.renumber(self.words)
        else:
            corpus.renumber()
        ends = (
            start + 1 + np.flatnonzero(cache.read(start, start + SPAN_IDS) == LINE_END)
            for start in cache.span_starts()
        )
        self._starts = np.concatenate([np.zeros(1, np.int64), *ends])
        names = corpus.file_names if reading.by_file else names
        self.names: Sequence[str] = names or _Numerals(range(1, len(self) + 1))
        for number, name in enumerate(names, 1):
            if not (name or allows_blanks) or "\n" in name or "\0" in name:
                fault = "is a list" if "\0" in name else "holds a line feed" if name else "is empty"
                field = reading.id or "/".join(reading.groups) or "path"
                raise W2VError(f"record {number:,}: its {field!r} {fault}")

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, some: slice) -> CSR:
        lines = self._lines(some)
        return lines.where((lines.members != LINE_END) & (lines.members != UNKNOWN))

    def events(self) -> Events:
        """Returns all sentences, divided into moments (events that have the same time).

        Equal times are known only if the corpus was read with `marks_moments`. Otherwise each event
        is a moment by itself.
        """
        lines = self._lines(slice(0, len(self)))
        sentences = lines.where(lines.members != LINE_END)
        return Events.of_marked(sentences, sentences.members == UNKNOWN)

    def _lines(self, some: slice) -> CSR:
        starts = self._starts[some.start : some.stop + 1]
        return CSR(starts - starts[0], self._cache.read(int(starts[0]), int(starts[-1])))

    def runs(self, most: int, among: slice = slice(None)) -> Iterator[slice]:
        """Divides the sentences in `among` into consecutive slices of at most `most` sentences.

        A slice also ends once it has `SPAN_IDS` ids, so long sentences give shorter slices.
        """
        start, stop, _ = among.indices(len(self))
        while start < stop:
            fitting = int(np.searchsorted(self._starts, self._starts[start] + SPAN_IDS))
            yield (run := slice(start, min(start + most, fitting, stop)))
            start = run.stop


class _Numerals(Sequence[str]):
    """The strings "1", "2" and so on, made on demand.

    A list of these strings would take more memory than the rest of an `IndexedCorpus`.
    """

    def __init__(self, numbers: range) -> None:
        self._numbers = numbers

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, at: Any) -> Any:
        found = self._numbers[at]
        return list(map(str, found)) if isinstance(found, range) else str(found)
