"""Turns a corpus into ids on all threads. Each thread numbers the words in a table of its own.

Regular files are read side by side, as the streams of `streams.py`. Any other corpus is read by
the calling thread, which hands the passages to the other threads.
"""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from w2vcli._native.text.words import LINE_END, WordTable
from w2vcli.basics.arrays import Ids
from w2vcli.basics.parallel import chained_map, ordered_map
from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus.cache import IdCache
from w2vcli.corpus.opening import file_texts
from w2vcli.corpus.sources.files import AnySource, FileText, Tokens
from w2vcli.corpus.streams import Stream, streams_of
from w2vcli.corpus.text.passages import Passage, passages
from w2vcli.corpus.text.scanner import Scanner, per_thread
from w2vcli.corpus.text.token_steps import rewritten

HELD_IDS = 1 << 22  # A stream's further ids wait for their turn in a temporary file.
NO_IDS = np.zeros(0, np.uint32)

Texts = Iterable[Passage | Tokens]


@dataclass
class Scanned:
    """A passage as ids of one thread's table. Each table meets its passages in their order."""

    table: WordTable
    new_words: int  # The passage added this many words to the table.
    new_text: bytes  # These are the new words, a line for each.
    length: int
    lines: int
    opens_with_line_end: bool
    ends_line: bool
    ids: Ids


@dataclass
class Scan:
    """One reading of a corpus. Unless it `keeps_ids`, the passages come without their ids."""

    reading: ReadingJob
    threads: int
    keeps_ids: bool
    file_names: list[str] = field(default_factory=list)  # These are listed as they are read.

    def passages(
        self, sources: Sequence[AnySource], files: Iterator[FileText]
    ) -> Generator[Scanned, None, None]:
        """Yields the passages in order. `files` are the sources' texts, which may be begun."""
        reading = self.reading
        has_steps = reading.phrases or reading.exclude or reading.hold_out_last
        streams = [] if has_steps or reading.field else streams_of(sources, reading)
        if len(streams) > 1:
            yield from self._side_by_side(streams)
            return
        texts: Texts = passages(_noted(files, self.file_names), reading)
        if has_steps:
            texts, reading = rewritten(texts, reading, self.threads), reading.for_tokens()
        yield from self._with_helpers(texts, reading, self.threads)

    def _side_by_side(self, streams: list[Stream]) -> Iterator[Scanned]:
        reading, total = self.reading, sum(stream.size for stream in streams)
        _, own = per_thread(reading)
        backlogs = [_Backlog() for _ in streams]

        def read(number: int) -> Iterator[tuple[int, Scanned]]:
            stream, backlog = streams[number], backlogs[number]
            with closing(file_texts(stream.sources, reading, 1, stream is streams[-1])) as files:
                texts = passages(_noted(files, backlog.file_names), reading)
                # A large file that cannot be cut gets its share of the threads.
                helpers = round(self.threads * stream.size / total)
                found: Iterator[Scanned] = (self._scan(own, text) for text in texts)
                if helpers > 1:
                    found = self._with_helpers(texts, reading, helpers)
                for passage in found:
                    yield number, backlog.parked(passage) if self.threads > 1 else passage

        with ExitStack() as stack:
            for backlog in backlogs:
                stack.callback(backlog.close)
            results = chained_map(read, range(len(streams)), self.threads)
            for number, passage in stack.enter_context(closing(results)):
                if number:
                    backlogs[number - 1].close()
                yield backlogs[number].restored(passage) if self.keeps_ids else passage
        self.file_names += (name for backlog in backlogs for name in backlog.file_names)

    def _with_helpers(self, texts: Texts, reading: ReadingJob, threads: int) -> Iterator[Scanned]:
        return ordered_map(partial(self._scan, per_thread(reading)[1]), texts, threads)

    def _scan(self, own: Callable[[], Scanner], text: Passage | Tokens) -> Scanned:
        scanner = own()
        table, known = scanner.table, len(scanner.table)
        ids = scanner.scan(text)
        is_line_end = ids == LINE_END
        return Scanned(
            table,
            len(table) - known,
            table.text_of(np.arange(known, len(table), dtype=np.uint32)),
            len(ids),
            int(np.count_nonzero(is_line_end)),
            bool(is_line_end[:1].any()),
            bool(is_line_end[-1:].any()),
            ids.copy() if self.keeps_ids else NO_IDS,  # The scanner's array has room to spare.
        )


class _Backlog:
    """What a stream has read ahead of its turn. Memory holds only the stream's first ids."""

    def __init__(self) -> None:
        self.file_names: list[str] = []
        self._file: IdCache | None = None
        self._held = self._restored = 0

    def parked(self, passage: Scanned) -> Scanned:
        self._held += len(passage.ids)
        if self._held > HELD_IDS:
            self._file = self._file or IdCache()
            self._file.append(passage.ids)
            passage.ids = NO_IDS
        return passage

    def restored(self, passage: Scanned) -> Scanned:
        if self._file and len(passage.ids) < passage.length:
            passage.ids = self._file.read(self._restored, self._restored + passage.length)
            self._restored += passage.length
        return passage

    def close(self) -> None:
        if self._file:
            self._file.close()


def _noted(files: Iterable[FileText], names: list[str]) -> Iterator[FileText]:
    for file in files:
        names.append(file.name)
        yield file
