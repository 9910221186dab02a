"""Converts a corpus to word ids on several threads.

Each thread numbers the words in its own `WordTable`, and `counting.py` merges the tables.

Regular files are divided into streams (see `streams.py`), which are read in parallel. Any other
corpus is read by the calling thread, which hands the passages (see `text/passages.py`) to the other
threads.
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

# A stream keeps at most this many ids in memory. Its later ids wait in a temporary file until the
# earlier streams have been consumed.
HELD_IDS = 1 << 22
NO_IDS = np.zeros(0, np.uint32)

Texts = Iterable[Passage | Tokens]


@dataclass
class Scanned:
    """A passage that has been converted to ids of one thread's word table.

    Each thread scans its passages in corpus order. The `new_text` of those passages, taken in that
    order, therefore lists the words of the thread's table by id. `counting.py` relies on this to
    merge the tables passage by passage.

    Attributes:
        table: The word table that the ids refer to.
        new_words: The number of words that the passage added to the table.
        new_text: The added words in UTF-8, each followed by a line feed.
        length: The number of ids in the passage, including line ends.
        lines: The number of line ends in the passage.
        opens_with_line_end: Whether the first id is a line end.
        ends_line: Whether the last id is a line end.
        ids: The ids, or an empty array if they are not kept or are in a temporary file.
    """

    table: WordTable
    new_words: int
    new_text: bytes
    length: int
    lines: int
    opens_with_line_end: bool
    ends_line: bool
    ids: Ids


@dataclass
class Scan:
    """One pass over a corpus.

    Attributes:
        keeps_ids: Whether the passages carry their ids. If false, the words are only counted.
        file_names: The names of the files that were read. The list is complete once `passages` is
            exhausted.
    """

    reading: ReadingJob
    threads: int
    keeps_ids: bool
    file_names: list[str] = field(default_factory=list)

    def passages(
        self, sources: Sequence[AnySource], files: Iterator[FileText]
    ) -> Generator[Scanned, None, None]:
        """Yields the scanned passages in corpus order.

        Args:
            sources: The sources of the corpus.
            files: The texts of the same sources, including any text that `look_ahead` has already
                read. They are not used if the sources can be read as parallel streams.
        """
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
        """Reads the streams in parallel, and yields their passages in corpus order."""
        reading, total = self.reading, sum(stream.size for stream in streams)
        _, own = per_thread(reading)
        backlogs = [_Backlog() for _ in streams]

        def read(number: int) -> Iterator[tuple[int, Scanned]]:
            stream, backlog = streams[number], backlogs[number]
            with closing(file_texts(stream.sources, reading, 1, stream is streams[-1])) as files:
                texts = passages(_noted(files, backlog.file_names), reading)
                # A large file that cannot be cut is scanned by several threads, in proportion to
                # its size.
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
            # The copy frees the scanner's oversized array.
            ids.copy() if self.keeps_ids else NO_IDS,
        )


class _Backlog:
    """Holds what a stream has read while earlier streams are still being consumed.

    The first `HELD_IDS` ids stay in memory, and the rest go to a temporary file.
    """

    def __init__(self) -> None:
        self.file_names: list[str] = []
        self._file: IdCache | None = None
        self._held = self._restored = 0

    def parked(self, passage: Scanned) -> Scanned:
        """Returns the passage, with its ids moved to the file if the memory limit is reached."""
        self._held += len(passage.ids)
        if self._held > HELD_IDS:
            self._file = self._file or IdCache()
            self._file.append(passage.ids)
            passage.ids = NO_IDS
        return passage

    def restored(self, passage: Scanned) -> Scanned:
        """Returns the passage with its ids. Restore passages in the order they were parked."""
        if self._file and len(passage.ids) < passage.length:
            passage.ids = self._file.read(self._restored, self._restored + passage.length)
            self._restored += passage.length
        return passage

    def close(self) -> None:
        if self._file:
            self._file.close()


def _noted(files: Iterable[FileText], names: list[str]) -> Iterator[FileText]:
    """Yields the files, and appends the name of each to `names`."""
    for file in files:
        names.append(file.name)
        yield file
