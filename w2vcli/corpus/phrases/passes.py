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
    """Two words that were joined into a phrase.

    Attributes:
        first: The first word. In a later pass this may itself be a phrase, such as "new_york".
        second: The second word, with any connectors before it, as in "of_england".
        count: How often the pair occurs in the corpus.
        score: The word2phrase score, (count - min_count) * N / (count of first * count of second),
            where N is the number of tokens in the corpus.
        joined: How often the pair was joined. This can be less than `count`, for example where the
            pair overlaps another phrase.
    """

    first: str
    second: str
    count: int
    score: float
    joined: int


class _Joins(NamedTuple):
    """The pairs to join in one span of the id cache.

    Attributes:
        ids: The span's ids, followed by the first id after the span.
        places: The positions in `ids` at which a phrase starts.
        ends_earlier_phrase: Whether the span's first word is joined to the previous span's last
            word.
    """

    ids: Ids
    places: Ints
    ends_earlier_phrase: bool


class PhrasePass:
    """One pass of phrase detection over a corpus.

    The constructor counts and scores the pairs, and `text` yields the corpus with the phrases
    joined. Once `text` is exhausted, `phrases` lists what was joined.

    Attributes:
        tokens: The number of tokens in the corpus.
        frequent: The number of distinct words and pairs that occur at least `min_count` times.
    """

    def __init__(
        self,
        sources: Sequence[AnySource],
        reading: ReadingJob,
        threshold: float,
        min_count: int,
        threads: int,
        connectors: Sequence[str] = (),
    ) -> None:
        """Reads the corpus, and chooses the pairs to join.

        Args:
            threshold: A pair is joined if its score (see `Phrase`) is above this.
            min_count: Words and pairs that occur less often are never joined.
            connectors: Words such as "of", which may occur inside a phrase but not at either end.

        Raises:
            W2VError: The corpus cannot be read, or is empty.
        """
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
        # The pairs are sorted by their ids, so `phrases` lists equal scores in a fixed order.
        kept = np.flatnonzero(chosen)[np.argsort(pairs[chosen])]
        self._pairs, self._counts, self._scores = pairs[kept], counts[kept], scores[kept]
        self._joined = np.zeros(len(self._pairs), np.int64)
        self._index = PairIndex(self._pairs)

    def text(self, leading_space: bool = False) -> Iterator[bytes]:
        """Yields the corpus as UTF-8, with its phrases joined by underscores. Call this once.

        Args:
            leading_space: Whether each line that is not blank starts with a space, as in the output
                of the original word2phrase.
        """
        with closing(self._cache):
            if leading_space and self._cache.read(0, 1)[0] != LINE_END:
                yield b" "
            write = partial(self._text_of, leading_space=leading_space)
            with closing(self._joins()) as spans:
                yield from ordered_map(write, spans, self._threads)

    def phrases(self) -> list[Phrase]:
        """Returns the phrases that were joined, in descending order of score."""
        order = np.argsort(-self._scores, kind="stable")
        order = order[self._joined[order] > 0]
        halves = map(self._connected.joined, unpack(self._pairs[order]))
        words = (self._words.words_at(half.astype(np.int64)) for half in halves)
        figures = (column[order].tolist() for column in (self._counts, self._scores, self._joined))
        return [Phrase(*row) for row in zip(*words, *figures, strict=True)]

    def _joins(self) -> Generator[_Joins, None, None]:
        """Chooses the pairs to join, span by span in corpus order.

        The order matters, because joining a pair rules out the next pair if the two overlap.
        """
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
        if leading_space:  # A blank line gets no leading space.
            text = text.replace(b"\n", b"\n ").replace(b" \n", b"\n")
            text = text.removesuffix(b" ") if ids[-1] == LINE_END else text
        return text

    def _find(self, start: int) -> tuple[Ids, Ints, Ints]:
        """Finds the occurrences of the chosen pairs in the span that begins at `start`.

        Returns:
            The span's ids followed by the first id after the span, the positions at which a chosen
                pair starts, and the index of each such pair in `_pairs`.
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
    """Runs one pass for each threshold, and yields the text of the last pass as UTF-8.

    Each later pass reads the previous pass's text from a temporary file, and so can form longer
    phrases. `on_pass` is called with each pass when it has finished. The other arguments and the
    errors are those of `PhrasePass`.
    """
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
    """Replaces white space inside tokens with _, so that each stays one token in the output."""
    if not (changes := {word: re.sub(r"\s", "_", word) for word in counts.spaced_words()}):
        return counts
    name = "a text"
    plain = Counts(WordTable(), counts.lines)
    words = renamed_words(counts.words_at(np.arange(len(counts.table))), changes, name)
    plain.table.add("\n".join([*words, ""]).encode(), counts.table.counts())
    warn_of_changes(changes, name)
    return plain


def _pool_equal_texts(table: WordTable, word_counts: Ints, pairs: Hashes, counts: Ints) -> None:
    """Sums the counts of words and pairs that have the same joined text, as word2phrase does.

    For example, after one pass `new_york times` and `new york_times` are the same phrase. Texts are
    compared by a 64-bit polynomial hash, so that a pair's hash can be computed from the hashes of
    its two words. `word_counts` and `counts` are updated in place.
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
    """Returns a mask of the pairs to join, given the sorted positions at which pairs start.

    Pairs at consecutive positions overlap. From each such chain, the first pair, the third pair and
    so on are chosen, as a greedy scan from the left would choose them.
    """
    order = np.arange(len(places))
    chain_starts = np.maximum.accumulate(np.where(np.diff(places, prepend=-2) > 1, order, 0))
    joins: Flags = (order - chain_starts) % 2 == 0
    return joins
