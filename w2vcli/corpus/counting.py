"""Counts the words of a corpus in one multithreaded pass, and writes its ids to a cache.

Each thread numbers the words in its own table. The calling thread merges the tables passage by
passage, which puts the words in order of first appearance whatever the number of threads.
"""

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
from w2vcli.corpus.sources.in_memory import SPLIT_FIX
from w2vcli.corpus.table_source import TableSource
from w2vcli.corpus.text.first_look import look_ahead
from w2vcli.corpus.text.scanner import warn_of_overlong
from w2vcli.errors import W2VError
from w2vcli.model.vocabulary import Vocabulary, decode_word, encode_word, most_frequent
from w2vcli.model.whole_floats import as_known, as_whole, floats_in

# Free memory is returned to the system only once in this many passages, because doing so stalls all
# threads, which must then fetch new pages.
PASSAGES_PER_RELEASE = 256
MOST_CHARACTERS = 20_000  # No real text has more distinct characters than this.
# In any language that puts spaces between words, more than this share of the characters are spaces.
SPACE_SHARE = 0.05

# Takes this MPI rank's value, and returns the values of all ranks.
Gather = Callable[[Any], list[Any]]


@dataclass
class Counts:
    """Every distinct token of a corpus with its count, and the corpus's number of lines."""

    table: WordTable
    lines: int = 0

    @property
    def tokens(self) -> int:
        """The total number of tokens in the corpus, including repeats."""
        return int(self.table.counts().sum())

    def ids_of(self, words: list[str]) -> Ids:
        """Returns the words' ids. A word that the corpus lacks is added with a count of 0."""
        text = encode_word("\n".join([*words, ""]))
        return self.table.add(text, np.zeros(len(words), np.int64))

    def rows_of(self, words: list[str]) -> Ids:
        """Returns an array that maps each id to its word's index in `words`, or to UNKNOWN."""
        ids = self.ids_of(words)
        rows = np.full(len(self.table), UNKNOWN, np.uint32)
        rows[ids] = np.arange(len(words))
        return rows

    def counts_of(self, words: list[str]) -> Ints:
        """Returns the words' counts. A word that the corpus lacks is added with a count of 0."""
        ids = self.ids_of(words)
        return self.table.counts()[ids]

    def words_at(self, ids: Ints) -> list[str]:
        """Returns the words that have these ids."""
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
        """Merges tokens such as 7 and 7.0 into one, by the rule in `model/whole_floats.py`.

        Args:
            known: A model's vocabulary. A token takes the spelling that this vocabulary has.
            gather: Collects a value from every MPI rank, so that all ranks choose the same
                spelling.

        Returns:
            The merged counts, and an array that maps each old id to its new id.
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
        """Returns the words that occur at least `min_count` times, most frequent first.

        At most `max_vocab` words are kept. The vocabulary may be empty.
        """
        counts = self.table.counts()
        kept = most_frequent(counts, min_count, max_vocab)
        return Vocabulary(self.words_at(kept), counts[kept], self.lines)

    def require_text(self) -> None:
        """Raises W2VError if the corpus is empty, or its sentences were split into characters."""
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
                f"many are spaces; {SPLIT_FIX}. To train on characters, replace the spaces with "
                "another character, such as _"
            )

    def require_vocabulary(self, min_count: int, max_vocab: int | None) -> Vocabulary:
        """Returns the same as `vocabulary`, after checking that there is something to train on.

        Raises:
            W2VError: `require_text` fails, or no word occurs `min_count` times.
        """
        self.require_text()
        if not (vocabulary := self.vocabulary(min_count, max_vocab)):
            raise W2VError(
                f"no word occurs {min_count} times or more (the most frequent: "
                f"{self.table.counts().max()}); lower `min_count`, or give more text"
            )
        return vocabulary


class _Merger:
    """Merges the threads' word tables into one, with ids in order of first appearance."""

    def __init__(self, threads: int) -> None:
        self.table = WordTable()
        self._is_alone = threads == 1  # A single thread's table needs no merging.
        self._merged_ids: dict[WordTable, list[Ids]] = {}

    def add(self, passage: Scanned) -> int:
        """Adds the next passage's new words, and returns the index of the passage's table."""
        parts = self._merged_ids.setdefault(passage.table, [])
        if not self._is_alone:
            parts.append(self.table.add(passage.new_text, np.zeros(passage.new_words, np.int64)))
        return list(self._merged_ids).index(passage.table)

    def finish(self) -> list[Ids]:
        """Sums the counts, and returns for each table an array from its ids to the merged ids."""
        warn_of_overlong(self._merged_ids)
        if self._is_alone:
            self.table = next(iter(self._merged_ids), self.table)
            return [np.arange(len(self.table), dtype=np.uint32)]
        maps = [np.concatenate(parts) for parts in self._merged_ids.values()]
        for table, ids in zip(self._merged_ids, maps, strict=True):
            self.table.add_counts(ids, table.counts())
        return maps


class _Span(NamedTuple):
    """A passage's position in the cache, and the index of the table that its ids refer to."""

    start: int
    stop: int
    table: int


class CountedCorpus:
    """A corpus whose words have been counted. The constructor reads the whole corpus.

    The cached ids refer to the threads' separate tables until `renumber` is called.

    Attributes:
        counts: The tokens and their counts.
        reading: The options that were used, including those that `look_ahead` chose.
        file_names: The names of the files that were read.
        period: The time span of an event log that was read with `order_by`, or else None.
    """

    def __init__(
        self,
        sources: Sequence[AnySource],
        reading: ReadingJob,
        threads: int,
        cache: IdCache | None = None,
        on_progress: Callable[[int], None] = lambda ids: None,
        gather: Gather = lambda value: [value],
    ) -> None:
        """Reads and counts the corpus.

        Args:
            cache: Receives the corpus as ids. Without a cache, the words are only counted.
            on_progress: Is called after each passage with the number of tokens read so far.
            gather: Collects a value from every MPI rank, if several ranks share the corpus.

        Raises:
            W2VError: The corpus cannot be read, or `look_ahead` refuses it.
        """
        self._threads = threads
        self._cache = cache
        self._spans: list[_Span] = []
        # An event log is opened here, so that its `period` is available after reading.
        if reading.order_by:
            sources = list(opened(sources, reading, threads))
        # Ctrl-C must close the sources at once, so that a sort's temporary files are removed.
        with closing(file_texts(sources, reading, threads)) as unseen:
            # `self.reading` includes the options that were detected from the text.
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
        """Merges the passages' words, caches their ids, and returns the number of lines."""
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
        """Rewrites the cached ids from the threads' numberings to a single one. Call this once.

        Args:
            words: Each id becomes its word's index in this list, or UNKNOWN if the word is not in
                the list. By default the ids become those of `counts`.

        Returns:
            A 64-bit checksum of the rewritten ids.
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
