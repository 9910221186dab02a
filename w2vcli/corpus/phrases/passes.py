"""Joins pairs of words that occur together far more often than chance, as word2phrase does."""

import re
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from w2vcli._native.text.bigrams import PairIndex
from w2vcli._native.text.words import LINE_END, WordTable
from w2vcli.basics.arrays import Flags, Hashes, Ids, Ints
from w2vcli.basics.parallel import ordered_map
from w2vcli.config.reading import UTF8
from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus.cache import SPAN_IDS, IdCache
from w2vcli.corpus.counting import CountedCorpus, Counts
from w2vcli.corpus.phrases.connectors import Connected
from w2vcli.corpus.phrases.pair_counts import count_pairs, pack, unpack
from w2vcli.corpus.sources.files import AnySource, Source
from w2vcli.files.temporary import copy_of, path_of
from w2vcli.model.vocabulary import renamed_words, warn_of_changes

HASH_BASE = 0x9E3779B97F4A7C15
FILTER_BITS = 22
SPACE, JOIN, LINE_FEED = b" _\n"


@dataclass
class Phrase:
    """Two words that were joined, with their count and score."""

    first: str
    second: str
    count: int
    score: float
    joined: int


class _Joins(NamedTuple):
    """A span's ids with the one after them, and the places at which a phrase starts."""

    ids: Ids
    places: Ints
    ends_earlier_phrase: bool  # The span's first word is joined to the span before.


class PhrasePass:
    """One pass over a corpus. Once `text` has been read, `phrases` lists what it joined."""

    def __init__(
        self,
        sources: Sequence[AnySource],
        reading: ReadingJob,
        threshold: float,
        min_count: int,
        threads: int,
        connectors: Sequence[str] = (),
    ) -> None:
        self._cache = IdCache()
        self._threads = threads
        corpus = CountedCorpus(
            sources, replace(reading, keep_blank_lines=True), threads, self._cache
        )
        corpus.counts.require_text()
        corpus.renumber()
        self._words = corpus.counts if reading.original else _without_spaces(corpus.counts)
        self.tokens = corpus.counts.tokens
        self._connected = connected = Connected(self._words, self._cache, connectors)

        pairs, counts = count_pairs(self._cache, threads, connected.last_words)
        word_counts = self._words.table.counts()
        _pool_equal_texts(self._words.table, word_counts, pairs, counts)
        frequent = counts >= min_count
        self.frequent = int(frequent.sum() + (word_counts >= min_count).sum())
        pairs, counts = pairs[frequent], counts[frequent]
        edges = [connected.last_words(half) for half in unpack(pairs)]
        first, second = (word_counts[edge].astype(np.float64) for edge in edges)
        scores = (counts - min_count) * float(self.tokens) / (first * second)
        chosen = (scores > threshold) & (np.minimum(first, second) >= min_count)
        chosen &= ~connected.is_connector(edges[0]) & ~connected.is_connector(edges[1])
        kept = np.flatnonzero(chosen)[np.argsort(pairs[chosen])]  # This order settles ties.
        self._pairs, self._counts, self._scores = pairs[kept], counts[kept], scores[kept]
        self._joined = np.zeros(len(self._pairs), np.int64)
        self._index = PairIndex(self._pairs)

    def text(self, leading_space: bool = False) -> Iterator[bytes]:
        """Yields the corpus with its phrases joined. The original adds a `leading_space`."""
        with closing(self._cache):
            if leading_space and self._cache.read(0, 1)[0] != LINE_END:
                yield b" "
            write = partial(self._text_of, leading_space=leading_space)
            with closing(self._joins()) as spans:
                yield from ordered_map(write, spans, self._threads)

    def phrases(self) -> list[Phrase]:
        """Returns the phrases that were joined, the best first."""
        order = np.argsort(-self._scores, kind="stable")
        order = order[self._joined[order] > 0]
        halves = map(self._connected.joined, unpack(self._pairs[order]))
        words = (self._words.words_at(half.astype(np.int64)) for half in halves)
        figures = (column[order].tolist() for column in (self._counts, self._scores, self._joined))
        return [Phrase(*row) for row in zip(*words, *figures, strict=True)]

    def _joins(self) -> Generator[_Joins, None, None]:
        """Chooses the pairs to join, in order, because one choice can rule out the next."""
        taken = False
        for ids, places, pairs in ordered_map(self._find, self._cache.span_starts(), self._threads):
            if taken and len(places) and places[0] == 0:
                places, pairs = places[1:], pairs[1:]
            joins = _leftmost(places)
            np.add.at(self._joined, pairs[joins], 1)
            yield _Joins(ids, places := places[joins], taken)
            taken = len(ids) - 2 in places[-1:]

    def _text_of(self, span: _Joins, leading_space: bool) -> bytes:
        ids = span.ids
        seconds = np.append(span.places + 1, np.arange(span.ends_earlier_phrase))
        ids[seconds] = self._connected.joined(ids[seconds])
        marks = (ids[1:] != LINE_END) * np.uint8(SPACE)
        marks[span.places] = JOIN
        marks[ids[:-1] == LINE_END] = LINE_FEED
        text = self._words.table.text_of(ids[:-1], marks)
        if leading_space:  # Blank lines get none.
            text = text.replace(b"\n", b"\n ").replace(b" \n", b"\n")
            text = text.removesuffix(b" ") if ids[-1] == LINE_END else text
        return text

    def _find(self, start: int) -> tuple[Ids, Ints, Ints]:
        """Finds the chosen pairs in a span.

        It returns the span's ids with the one after them, the places where a chosen pair starts,
        and the number of each such pair.
        """
        ids = self._cache.read(start, start + SPAN_IDS + 1)
        if len(ids) <= SPAN_IDS:
            ids = np.append(ids, np.uint32(LINE_END))
        return ids, *self._index.find(pack(self._connected.last_words(ids[:-1]), ids[1:]))


def join_phrases(
    sources: Sequence[AnySource],
    reading: ReadingJob,
    thresholds: Sequence[float],
    min_count: int,
    threads: int,
    on_pass: Callable[[PhrasePass], None],
    connectors: Sequence[str] = (),
) -> Iterator[bytes]:
    """Yields the text after one pass for each threshold. Temporary files link the passes."""
    with ExitStack() as files:
        for threshold in thresholds[:-1]:
            current = PhrasePass(sources, reading, threshold, min_count, threads, connectors)
            files.close()
            file = files.enter_context(copy_of(current.text(), "a pass's text"))
            on_pass(current)
            sources = [Source(path_of(file.fileno()))]
            reading = ReadingJob(UTF8)
        current = PhrasePass(sources, reading, thresholds[-1], min_count, threads, connectors)
    yield from current.text()
    on_pass(current)


def _without_spaces(counts: Counts) -> Counts:
    """Puts _ for white space in tokens, which would split them in the written text."""
    if not (changes := {word: re.sub(r"\s", "_", word) for word in counts.spaced_words()}):
        return counts
    name = "a text"
    plain = Counts(WordTable(), counts.lines)
    words = renamed_words(counts.words_at(np.arange(len(counts.table))), changes, name)
    plain.table.add("\n".join([*words, ""]).encode(), counts.table.counts())
    warn_of_changes(changes, name)
    return plain


def _pool_equal_texts(table: WordTable, word_counts: Ints, pairs: Hashes, counts: Ints) -> None:
    """Gives words and pairs with the same text their joint count, as the original does.

    After one pass, `new_york times` and `new york_times` are the same phrase. Texts are compared by
    a 64-bit polynomial hash, so that a pair's hash follows from those of its two words.
    """
    if JOIN not in table.text_of(np.arange(len(table), dtype=np.uint32)):
        return
    hashes, powers = table.hashes(HASH_BASE)
    first, second = unpack(pairs)
    prefixes = hashes * np.uint64(HASH_BASE) + np.uint64(JOIN)
    keys = np.append(hashes, prefixes[first] * powers[second] + hashes[second])
    ordered = np.sort(keys)
    shared = np.unique(ordered[1:][ordered[1:] == ordered[:-1]])
    maybe = np.zeros(1 << FILTER_BITS, bool)
    maybe[_filter_slots(shared)] = True
    places = np.flatnonzero(maybe[_filter_slots(keys)])
    _, group = np.unique(keys[places], return_inverse=True)
    words, phrases = places[places < len(hashes)], places[places >= len(hashes)] - len(hashes)
    totals = np.bincount(group, np.append(word_counts[words], counts[phrases]))[group]
    word_counts[words], counts[phrases] = totals[: len(words)], totals[len(words) :]


def _filter_slots(keys: Hashes) -> Ints:
    return (keys * np.uint64(HASH_BASE) >> np.uint64(64 - FILTER_BITS)).view(np.int64)


def _leftmost(places: Ints) -> Flags:
    """Chooses among overlapping pairs: of each chain the first, the third, and so on."""
    order = np.arange(len(places))
    chain_starts = np.maximum.accumulate(np.where(np.diff(places, prepend=-2) > 1, order, 0))
    joins: Flags = (order - chain_starts) % 2 == 0
    return joins
