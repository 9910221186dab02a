"""Counts a corpus in one pass on all threads, and leaves its ids in a cache.

Each thread numbers the words in a table of its own. The calling thread merges the tables passage by
passage, which puts the words in order of first appearance whatever the number of threads."""

import re
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from w2vcli._native.text.words import UNKNOWN, WordTable, release_free_memory
from w2vcli.basics.arrays import Ids, Ints
from w2vcli.basics.parallel import ordered_map
from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus.cache import IdCache
from w2vcli.corpus.opening import file_texts, opened
from w2vcli.corpus.scanning import Scan, Scanned
from w2vcli.corpus.sources.files import AnySource
from w2vcli.corpus.sources.in_memory import SPLIT_CURE
from w2vcli.corpus.table_source import TableSource
from w2vcli.corpus.text.first_look import look_ahead
from w2vcli.corpus.text.scanner import warn_of_overlong
from w2vcli.errors import W2VError
from w2vcli.model.vocabulary import Vocabulary, decode_word, encode_word, most_frequent
from w2vcli.model.whole_floats import as_known, as_whole, floats_in

PASSAGES_PER_RELEASE = 256  # A release stalls all threads, which must then fetch new pages.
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


class _Merger:
    """Numbers the words of the threads' tables in one table, in order of first appearance."""

    def __init__(self, threads: int) -> None:
        self.table = WordTable()
        self._is_alone = threads == 1  # The one table is then the result.
        self._merged_ids: dict[WordTable, list[Ids]] = {}

    def add(self, passage: Scanned) -> int:
        """Takes the next passage's new words. Returns the number of the passage's table."""
        parts = self._merged_ids.setdefault(passage.table, [])
        if not self._is_alone:
            parts.append(self.table.add(passage.new_text, np.zeros(passage.new_words, np.int64)))
        return list(self._merged_ids).index(passage.table)

    def finish(self) -> list[Ids]:
        """Adds up the counts. Returns each table's map from its own ids to the merged ones."""
        warn_of_overlong(self._merged_ids)
        if self._is_alone:
            self.table = next(iter(self._merged_ids), self.table)
            return [np.arange(len(self.table), dtype=np.uint32)]
        maps = [np.concatenate(parts) for parts in self._merged_ids.values()]
        for table, ids in zip(self._merged_ids, maps, strict=True):
            self.table.add_counts(ids, table.counts())
        return maps


class _Span(NamedTuple):
    """Where a passage lies in the cache, and the number of the table whose ids it has."""

    start: int
    stop: int
    table: int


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
        self._threads = threads
        self._cache = cache
        self._spans: list[_Span] = []
        if reading.order_by:  # The log is opened here, so that it can be asked for its period.
            sources = list(opened(sources, reading, threads))
        # Ctrl-C must close the sources at once, because a sort has files to remove.
        with closing(file_texts(sources, reading, threads)) as unseen:
            # This reading has what the first look has chosen.
            files, self.reading = look_ahead(sources, unseen, reading)
            scan, merger = Scan(self.reading, threads, cache is not None), _Merger(threads)
            with closing(scan.passages(sources, files)) as passages:
                lines = self._collect(passages, merger, on_progress)
        self._merged_ids = merger.finish()
        self.counts, self.file_names = Counts(merger.table, lines), scan.file_names
        self.period = next((s.period for s in sources if isinstance(s, TableSource)), None)
        if self.reading.group_by or self.reading.separator:
            self.counts, ids = self.counts.with_one_spelling(self.reading.known_words, gather)
            self._merged_ids = [ids[own] for own in self._merged_ids]

    def _collect(
        self, passages: Iterable[Scanned], merger: _Merger, on_progress: Callable[[int], None]
    ) -> int:
        """Puts the passages together, and returns the number of lines."""
        position = lines = 0
        at_line_start = True
        for passage in passages:
            blank = 0
            if passage.length and not self.reading.keep_blank_lines:
                blank = int(at_line_start and passage.opens_with_line_end)
                at_line_start = passage.ends_line
            if self._cache:
                self._cache.append(passage.ids[blank:])
            start, position = position, position + passage.length - blank
            self._spans.append(_Span(start, position, merger.add(passage)))
            if len(self._spans) % PASSAGES_PER_RELEASE == 0:
                release_free_memory()
            lines += passage.lines - blank
            on_progress(position - lines)
        return lines

    def renumber(self, words: list[str] | None = None) -> int:
        """Rewrites the cached ids as positions in `words`, or else as ids of the merged table.

        It may be called only once, and returns a digest of the result.
        """
        cache = self._cache
        assert cache is not None
        maps = self._merged_ids
        if words is not None:
            rows = self.counts.rows_of(words)
            maps = [rows[merged] for merged in maps]

        def rewrite(span: _Span) -> int:
            return cache.renumber(span.start, span.stop, maps[span.table])

        return sum(ordered_map(rewrite, self._spans, self._threads)) % 2**64
