"""Turns passages of text into word ids. Each thread has a scanner of its own."""

import threading
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from w2vcli._native.text.letters import Letters, Trait
from w2vcli._native.text.words import LINE_END, LONGEST_TOKEN, WordTable
from w2vcli.basics.arrays import Ids
from w2vcli.config.reading import Reading
from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus.sources.files import Tokens
from w2vcli.corpus.text import prose, tokenizers
from w2vcli.corpus.text.passages import Passage, joined
from w2vcli.corpus.text.tokenizers import BY_LETTERS, as_spelled, finisher, in_case, in_form, spacer
from w2vcli.errors import warn
from w2vcli.model.vocabulary import decode_word, encode_word


class Scanner:
    """Tokenises text, and numbers its words in a table of its own."""

    def __init__(self, reading: Reading, excluded: Sequence[str] = ()) -> None:
        """`cut` leaves out the `excluded` tokens, which get the first ids."""
        job = ReadingJob.of(reading)
        self.table = WordTable(not job.original, job.keep_blank_lines, job.by_record)
        self.table.add(encode_word("\n".join([*excluded, ""])), np.zeros(len(excluded), np.int64))
        self._excluded = len(self.table)
        self._reading = reading
        self._letters = Letters(partial(_describe, reading))
        self._segment = finisher(reading) if reading.tokenize == "chinese" else None

    def scan(self, passage: Passage | Tokens) -> Ids:
        reading = self._reading
        if isinstance(passage, Tokens):
            if reading.lowercase or reading.unicode:
                passage = Tokens(encode_word(in_case(in_form(passage.decode(), reading), reading)))
            return self.table.scan(passage, gap=b"\0")
        if self._segment:  # The segmenter needs Python strings.
            return self.table.scan(encode_word(self._segment(spacer(reading)(joined(passage)))))
        if reading.tokenize == "prose":
            parts = [prose.cut(*part) for part in passage]
            return self.table.scan(self._letters.rewrite(parts), gap=b" ")
        parts = [(text, np.array([[start, stop]], np.int64)) for text, start, stop in passage]
        return self.table.scan(self._letters.rewrite(parts))

    def cut(self, passage: Passage | Tokens) -> bytes:
        """Returns the passage's tokens, each followed by a NUL, and its line feeds."""
        ids = self.scan(passage)
        if self._excluded:
            ids = ids[ids >= self._excluded]
        # UTF-8 never has the byte 0xFF.
        marks = np.where(ids == LINE_END, np.uint8(ord("\n")), np.uint8(0xFF))
        return self.table.text_of(ids, marks).replace(b"\xff", b"\0")

    def tokens(self, text: str) -> list[str]:
        """Splits a short text at white space, and wherever else `tokenize` says."""
        ids = self.scan([(text := in_form(text, self._reading), 0, len(text))])
        return decode_word(self.table.text_of(ids[ids != LINE_END])).split("\n")[:-1]


def per_thread(
    reading: Reading, excluded: Sequence[str] = ()
) -> tuple[dict[int, Scanner], Callable[[], Scanner]]:
    """Returns the scanners by thread, and a function that gives the calling thread its own."""
    scanners: dict[int, Scanner] = {}

    def own() -> Scanner:
        if (thread := threading.get_ident()) not in scanners:
            scanners[thread] = Scanner(reading, excluded)
        return scanners[thread]

    return scanners, own


def warn_of_overlong(tables: Iterable[WordTable]) -> None:
    if overlong := sum(table.overlong for table in tables):
        warn(f"skipped {overlong:,} token(s) longer than {LONGEST_TOKEN:,} bytes")


def _describe(reading: Reading, character: str) -> tuple[bytes, int]:
    """Returns what a character, or a letter with its marks, becomes, and its traits.

    Both come from the tokenizer's own steps and rules, so the native code agrees with Python.
    """
    is_prose = reading.tokenize == "prose"
    if len(character) > 1:
        return encode_word(as_spelled(character, reading)), 0
    spaced = prose.spelled(character) if is_prose else spacer(reading)(character)
    is_cased = f"{spaced}Σ".lower().endswith("ς")
    traits = {
        Trait.GAP: spaced.isspace(),
        Trait.CASED: is_cased,
        Trait.CASE_IGNORABLE: not is_cased and f"A{spaced}Σ".lower().endswith("ς"),
        Trait.LETTER_I: spaced in ("i", "I"),
        Trait.DOT: reading.lowercase and spaced == "\u0307",
        Trait.SIGMA: reading.lowercase and spaced == "Σ",
        Trait.COMBINING: is_prose and prose.is_combining(character),
    }
    if reading.tokenize in BY_LETTERS and spaced:
        traits |= {
            Trait.JOINER: spaced in tokenizers.JOINERS,
            Trait.MARK: tokenizers.is_mark(spaced),
            Trait.BRIDGE: spaced in tokenizers.BRIDGES,
            Trait.LETTER: tokenizers.is_letter(spaced),
            Trait.HEBREW_BRIDGE: spaced in tokenizers.HEBREW_BRIDGES,
            Trait.HEBREW: tokenizers.is_hebrew(spaced),
        }
    return encode_word(in_case(spaced, reading)), sum(t for t, holds in traits.items() if holds)
