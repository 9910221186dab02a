"""Turns passages of text into word ids. Each thread has its own scanner."""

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
    """Tokenizes text, and numbers and counts the words in its own `table`."""

    def __init__(self, reading: Reading, excluded: Sequence[str] = ()) -> None:
        """`excluded` lists the tokens that `cut` drops. They get the lowest ids in the table."""
        job = ReadingJob.of(reading)
        self.table = WordTable(not job.original, job.keep_blank_lines, job.by_record)
        self.table.add(encode_word("\n".join([*excluded, ""])), np.zeros(len(excluded), np.int64))
        self._excluded = len(self.table)
        self._reading = reading
        self._letters = Letters(partial(_describe, reading))
        self._segment = finisher(reading) if reading.tokenize == "chinese" else None

    def scan(self, passage: Passage | Tokens) -> Ids:
        """Counts the passage's words, and returns their ids, with LINE_END at the end of a line."""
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
        """Returns the passage as tokenized UTF-8, without the excluded tokens.

        Each token is followed by a NUL, and each line ends in a line feed.
        """
        ids = self.scan(passage)
        if self._excluded:
            ids = ids[ids >= self._excluded]
        # `marks` holds the byte that `text_of` writes after each word, where 0 means no byte. So
        # 0xFF, which never occurs in UTF-8, is written first and then replaced with the NUL.
        marks = np.where(ids == LINE_END, np.uint8(ord("\n")), np.uint8(0xFF))
        return self.table.text_of(ids, marks).replace(b"\xff", b"\0")

    def tokens(self, text: str) -> list[str]:
        """Returns the tokens of a short text, split at white space and as `tokenize` says."""
        ids = self.scan([(text := in_form(text, self._reading), 0, len(text))])
        return decode_word(self.table.text_of(ids[ids != LINE_END])).split("\n")[:-1]


def per_thread(
    reading: Reading, excluded: Sequence[str] = ()
) -> tuple[dict[int, Scanner], Callable[[], Scanner]]:
    """Sets up one `Scanner` for each thread, created on first use.

    Returns:
        A dict of the scanners created so far by thread id, and a function that returns the calling
            thread's scanner.
    """
    scanners: dict[int, Scanner] = {}

    def own() -> Scanner:
        if (thread := threading.get_ident()) not in scanners:
            scanners[thread] = Scanner(reading, excluded)
        return scanners[thread]

    return scanners, own


def warn_of_overlong(tables: Iterable[WordTable]) -> None:
    """Gives one warning for all the tokens that the tables skipped for being too long."""
    if overlong := sum(table.overlong for table in tables):
        warn(f"skipped {overlong:,} token(s) longer than {LONGEST_TOKEN:,} bytes")


def _describe(reading: Reading, character: str) -> tuple[bytes, int]:
    """Returns the UTF-8 that a character is rewritten to, and the character's `Trait` bits.

    `character` may also be a letter with its combining marks. The native code calls this function
    when it first meets a character. Both results are derived from the Python tokenizer's functions,
    so that the native code and Python agree.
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
