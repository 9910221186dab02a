"""Turns passages of text into word ids. Each thread has a scanner of its own."""

import threading
from collections.abc import Callable
from functools import partial

import numpy as np

from w2vcli._native.text.letters import Letters, Trait
from w2vcli._native.text.words import LINE_END, LONGEST_TOKEN, WordTable
from w2vcli.basics.arrays import Ids
from w2vcli.config.reading import Reading
from w2vcli.corpus.sources.files import Tokens
from w2vcli.corpus.text import tokenizers
from w2vcli.corpus.text.passages import Passage, joined
from w2vcli.corpus.text.tokenizers import finisher, in_case, in_form, spacer
from w2vcli.errors import warn
from w2vcli.model.vocabulary import encode_word


class Scanner:
    """Tokenises text, and numbers its words in a table of its own."""

    def __init__(self, reading: Reading) -> None:
        self.table = WordTable(not reading.original, reading.keep_blank_lines, reading.by_record)
        self._reading = reading
        self._letters = Letters(partial(_describe, reading))
        self._segment = finisher(reading) if reading.tokenize == "chinese" else None

    def scan(self, passage: Passage | Tokens) -> Ids:
        reading = self._reading
        if isinstance(passage, Tokens):
            if reading.lowercase or reading.unicode:
                passage = Tokens(encode_word(in_case(in_form(passage.decode(), reading), reading)))
            return self.table.scan(passage, is_cut=True)
        if self._segment:  # The segmenter needs Python strings.
            return self.table.scan(encode_word(self._segment(spacer(reading)(joined(passage)))))
        return self.table.scan(self._letters.rewrite(passage))

    def cut(self, passage: Passage | Tokens) -> bytes:
        """Returns the passage's tokens, each followed by a NUL, and its line feeds."""
        ids = self.scan(passage)
        # UTF-8 never has the byte 0xFF.
        marks = np.where(ids == LINE_END, np.uint8(ord("\n")), np.uint8(0xFF))
        return self.table.text_of(ids, marks).replace(b"\xff", b"\0")


def per_thread(reading: Reading) -> tuple[dict[int, Scanner], Callable[[], Scanner]]:
    """Returns the scanners by thread, and a function that gives the calling thread its own."""
    scanners: dict[int, Scanner] = {}

    def own() -> Scanner:
        if (thread := threading.get_ident()) not in scanners:
            scanners[thread] = Scanner(reading)
        return scanners[thread]

    return scanners, own


def warn_of_overlong(scanners: dict[int, Scanner]) -> None:
    if overlong := sum(scanner.table.overlong for scanner in scanners.values()):
        warn(f"skipped {overlong:,} token(s) longer than {LONGEST_TOKEN:,} bytes")


def _describe(reading: Reading, character: str) -> tuple[bytes, int]:
    """Returns what a character becomes, and its traits.

    Both come from the tokenizer's own steps and rules, so the native code agrees with Python.
    """
    spaced = spacer(reading)(character)
    is_cased = f"{spaced}Σ".lower().endswith("ς")
    traits = {
        Trait.GAP: spaced.isspace(),
        Trait.CASED: is_cased,
        Trait.CASE_IGNORABLE: not is_cased and f"A{spaced}Σ".lower().endswith("ς"),
        Trait.LETTER_I: spaced in ("i", "I"),
        Trait.DOT: reading.lowercase and spaced == "\u0307",
        Trait.SIGMA: reading.lowercase and spaced == "Σ",
    }
    if reading.tokenize != "whitespace" and spaced:
        traits |= {
            Trait.JOINER: spaced in tokenizers.JOINERS,
            Trait.MARK: tokenizers.is_mark(spaced),
            Trait.BRIDGE: spaced in tokenizers.BRIDGES,
            Trait.LETTER: tokenizers.is_letter(spaced),
            Trait.HEBREW_BRIDGE: spaced in tokenizers.HEBREW_BRIDGES,
            Trait.HEBREW: tokenizers.is_hebrew(spaced),
        }
    return encode_word(in_case(spaced, reading)), sum(t for t, holds in traits.items() if holds)
