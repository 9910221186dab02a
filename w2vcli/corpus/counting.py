"""Counts a corpus in one pass on all threads, and leaves its ids in a cache.

Each thread numbers the words in a table of its own. The tables are merged afterwards, passage by
passage, which puts the words in order of first appearance whatever the number of threads."""

import re
import threading
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from w2vcli._native.text.words import LINE_END, UNKNOWN, WordTable, release_free_memory
from w2vcli.basics.arrays import Ids, Ints
from w2vcli.basics.parallel import ordered_map
from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus.cache import IdCache
from w2vcli.corpus.opening import file_texts, opened
from w2vcli.corpus.sources.files import AnySource, FileText, Tokens
from w2vcli.corpus.sources.in_memory import SPLIT_CURE
from w2vcli.corpus.table_source import TableSource
from w2vcli.corpus.text.first_look import look_ahead
from w2vcli.corpus.text.passages import Passage, passages
from w2vcli.corpus.text.scanner import per_thread, warn_of_overlong
from w2vcli.corpus.text.token_steps import rewritten
from w2vcli.errors import W2VError
from w2vcli.model.vocabulary import Vocabulary, decode_word, encode_word, most_frequent
from w2vcli.model.whole_floats import as_known, as_whole, floats_in

PASSAGES_PER_RELEASE = 32
MOST_CHARACTERS = 20_000  # No text has more distinct characters.
SPACE_SHARE = 0.05  # In any language with spaces, more of the characters are spaces.

Gather = Callable[[Any], list[Any]]


@dataclass
class Counts:
    """Every distinct token of a corpus."""

    table: WordTable
    lines: int = 0

    @property
    def tokens(self) -> int:
        return int(self.table.counts().sum())

    def ids_of(self, words: list[str]) -> Ids:
        """Returns the words' ids. A word that the corpus lacks is added with a count of 0."""
        text = encode_word("\n".join([*words, ""]))
        return self.table.add(text, np.zeros(len(words), np.int64))

    def rows_of(self, words: list[str]) -> Ids:
        """Returns for each id its word's position in `words`, or UNKNOWN."""
        ids = self.ids_of(words)
        rows = np.full(len(self.table), UNKNOWN, np.uint32)
        rows[ids] = np.arange(len(words))
        return rows

    def counts_of(self, words: list[str]) -> Ints:
        ids = self.ids_of(words)
        return self.table.counts()[ids]

    def words_at(self, ids: Ints) -> list[str]:
        return decode_word(self.table.text_of(ids.astype(np.uint32))).split("\n")[:-1]

    def spaced_words(self) -> list[str]:
        """Returns the words that contain white space."""
        words = decode_word(self.table.text_of(np.arange(len(self.table), dtype=np.uint32)))
        if not re.search(r"[^\S\n]", words):
            return []
        return re.findall(r"^\S*[^\S\n].*", words, re.MULTILINE)

    def with_one_spelling(
        self, known: Container[str] = (), gather: Gather = lambda value: [value]
    ) -> tuple["Counts", Ids]:
        """Makes 7 and 7.0 one id, by the rule in `whole_floats`.

        Returns the new counts, and each old id's new one.
        """
        ids = np.arange(len(self.table), dtype=np.uint32)
        listed = decode_word(self.table.text_of(ids))
        wholes = {as_whole(token) for some in gather(floats_in(listed)) for token in some}
        if not wholes and not known:
            return self, ids
        words = listed.split("\n")[:-1]
        if any(gather(not wholes.isdisjoint(words))) or any(whole in known for whole in wholes):
            words = list(map(as_whole, words))
        merged = Counts(WordTable(), self.lines)
        text = encode_word("\n".join([*(as_known(word, known) for word in words), ""]))
        return merged, merged.table.add(text, self.table.counts())

    def vocabulary(self, min_count: int, max_vocab: int | None = None) -> Vocabulary:
        counts = self.table.counts()
        kept = most_frequent(counts, min_count, max_vocab)
        return Vocabulary(self.words_at(kept), counts[kept], self.lines)

    def require_text(self) -> None:
        if not self.tokens:
            raise W2VError("the corpus is empty: it holds no words")
        if len(self.table) < MOST_CHARACTERS:
            self._refuse_characters()

    def _refuse_characters(self) -> None:
        """Refuses sentences that were taken apart into characters, as `list(text)` does."""
        words = self.words_at(np.arange(len(self.table)))
        spaces = self.table.counts()[words.index(" ")] if " " in words else 0
        if spaces > SPACE_SHARE * self.tokens and all(len(word) == 1 for word in words):
            raise W2VError(
                "the sentences were never split into words: every token is one character, and "
                f"many are spaces; {SPLIT_CURE}. To train on characters, replace the spaces"
            )

    def require_vocabulary(self, min_count: int, max_vocab: int | None) -> Vocabulary:
        self.require_text()
        if not (vocabulary := self.vocabulary(min_count, max_vocab)):
            raise W2VError(
                f"no word occurs {min_count} times or more (the most frequent: "
                f"{self.table.counts().max()}); lower `min_count`, or give more text"
            )
        return vocabulary


@dataclass
class _Scanned:
    """What is remembered of a passage once a thread has scanned it."""

    thread: int
    new_words: slice  # The passage added these ids to its thread's table.
    start: int = 0  # Its ids lie from here to `stop` in the cache.
    stop: int = 0


class CountedCorpus:
    """Reads a corpus on construction. It then has the `counts`, and the ids in any cache."""

    def __init__(
        self,
        sources: Sequence[AnySource],
        reading: ReadingJob,
        threads: int,
        cache: IdCache | None = None,
        on_progress: Callable[[int], None] = lambda ids: None,
        gather: Gather = lambda value: [value],
    ) -> None:
        """`gather` returns a value from each MPI rank, if they share the corpus."""
        self.counts = Counts(WordTable())
        self.file_names: list[str] = []
        self._threads = threads
        self._cache = cache
        self._passages: list[_Scanned] = []
        if reading.order_by:  # The log is opened here, so that it can be asked for its period.
            sources = list(opened(sources, reading, threads))
        # Ctrl-C must close the sources at once, because a sort has files to remove.
        with closing(file_texts(sources, reading, threads)) as unseen:
            files, reading = look_ahead(sources, unseen, reading)
            self.reading = reading  # This has what the first look has chosen.
            texts: Iterable[Passage | Tokens] = passages(map(self._noted, files), reading)
            if reading.phrases or reading.exclude or reading.hold_out_last:
                texts = rewritten(texts, reading, threads)
                reading = reading.for_tokens()
            self._merged_ids = self._merge(self._scan(texts, reading, on_progress))
        self.period = next((s.period for s in sources if isinstance(s, TableSource)), None)
        if self.reading.group_by or self.reading.separator:
            self.counts, ids = self.counts.with_one_spelling(self.reading.known_words, gather)
            self._merged_ids = {thread: ids[own] for thread, own in self._merged_ids.items()}

    def _noted(self, file: FileText) -> FileText:
        self.file_names.append(file.name)
        return file

    def _scan(
        self,
        texts: Iterable[Passage | Tokens],
        reading: ReadingJob,
        on_progress: Callable[[int], None],
    ) -> dict[int, WordTable]:
        scanners, own = per_thread(reading)

        def scan(text: Passage | Tokens) -> tuple[_Scanned, Ids, int]:
            scanner = own()
            known = len(scanner.table)
            ids = scanner.scan(text)
            passage = _Scanned(threading.get_ident(), slice(known, len(scanner.table)))
            return passage, ids, int(np.count_nonzero(ids == LINE_END))

        position = 0
        at_line_start = True
        for passage, ids, lines in ordered_map(scan, texts, self._threads):
            if len(ids) and not reading.keep_blank_lines:
                blank = int(at_line_start and ids[0] == LINE_END)
                at_line_start = ids[-1] == LINE_END
                ids = ids[blank:]
                lines -= blank
            if self._cache:
                self._cache.append(ids)
            passage.start, passage.stop = position, position + len(ids)
            position = passage.stop
            self._passages.append(passage)
            if len(self._passages) % PASSAGES_PER_RELEASE == 0:
                release_free_memory()
            self.counts.lines += lines
            on_progress(position - self.counts.lines)
        warn_of_overlong(scanners)
        return {thread: scanner.table for thread, scanner in scanners.items()}

    def _merge(self, tables: dict[int, WordTable]) -> dict[int, Ids]:
        """Returns each thread's map from its own ids to those of the merged table."""
        if len(tables) == 1:
            [(thread, self.counts.table)] = tables.items()
            return {thread: np.arange(len(self.counts.table), dtype=np.uint32)}
        counts = {thread: table.counts() for thread, table in tables.items()}
        maps = {thread: np.arange(len(table), dtype=np.uint32) for thread, table in tables.items()}
        for passage in self._passages:
            ids = maps[passage.thread][passage.new_words]
            text = tables[passage.thread].text_of(ids)
            ids[:] = self.counts.table.add(text, counts[passage.thread][passage.new_words])
        return maps

    def renumber(self, words: list[str] | None = None) -> int:
        """Rewrites the cached ids as positions in `words`, or else as ids of the merged table.

        It may be called only once, and returns a digest of the result.
        """
        cache = self._cache
        assert cache is not None
        maps = self._merged_ids
        if words is not None:
            rows = self.counts.rows_of(words)
            maps = {thread: rows[merged] for thread, merged in maps.items()}

        def rewrite(passage: _Scanned) -> int:
            return cache.renumber(passage.start, passage.stop, maps[passage.thread])

        return sum(ordered_map(rewrite, self._passages, self._threads)) % 2**64
