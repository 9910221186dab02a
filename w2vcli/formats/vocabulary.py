"""Reads and writes the vocabulary file of the original word2vec tool.

The file has `word count` lines, with the most frequent words first. The first line is for </s>,
whose count is the number of sentences.
"""

import re
from collections.abc import Iterator

import numpy as np

from w2vcli.basics.arrays import Ints, row_slices
from w2vcli.config.reading import UTF8, Decoding
from w2vcli.errors import W2VError, warn
from w2vcli.files.inputs import excerpt, name_of, read_lines
from w2vcli.files.outputs import write_file
from w2vcli.model.vocabulary import (
    SENTENCE_MARK,
    Vocabulary,
    encode_word,
    renamed_words,
    underscored,
    warn_of_changes,
)

ENTRY = re.compile(r"([^ \t]+)[ \t]+([0-9]{1,18})")
LARGEST_TOTAL = 2**62
_WHITE_SPACE = re.compile("[ \t\r]")


def read_vocabulary(path: str, decoding: Decoding = UTF8) -> Vocabulary:
    """Reads a vocabulary file, and sorts the words by decreasing count.

    If a word is repeated, its first count is used, with a warning.

    Raises:
        W2VError: A line is malformed, or the sum of the counts is 0 or more than 2^62.
    """
    name = name_of(path)
    counts: dict[str, int] = {}
    repeated = []
    for number, line in read_lines(path, decoding):
        if not (entry := ENTRY.fullmatch(line)):
            raise W2VError(
                f"{name}, line {number}: expected a word and its count, found {excerpt(line)}; "
                "w2v build-vocab writes such a file"
            )
        if entry[1] in counts:
            repeated.append(entry[1])
        else:
            counts[entry[1]] = int(entry[2])
    if repeated:
        warn(
            f"{name}: {len(repeated):,} duplicate word(s), such as {repeated[0]!r}; "
            "the first occurrence is kept"
        )
    lines = counts.pop(SENTENCE_MARK, 0)
    if not 0 < sum(counts.values()) <= LARGEST_TOTAL:
        raise W2VError(f"{name} holds no words, or counts whose sum is not between 1 and 2^62")
    return Vocabulary(list(counts), np.array(list(counts.values()), np.int64), lines).cut(0, None)


def write_vocabulary(path: str, vocabulary: Vocabulary) -> None:
    """Writes a vocabulary file. White space in a word becomes underscores, with a warning.

    Raises:
        W2VError: The underscores would make two words equal, or the file cannot be written.
    """
    words = vocabulary.words
    if _WHITE_SPACE.search("".join(words)):
        changes = {word: underscored(word) for word in filter(_WHITE_SPACE.search, words)}
        words = renamed_words(words, changes, path)
        warn_of_changes(changes, path)
    counts = np.append(vocabulary.lines, vocabulary.counts)
    write_file(path, word_number_lines([SENTENCE_MARK, *words], counts))


def word_number_lines(words: list[str], numbers: Ints) -> Iterator[bytes]:
    """Yields `word number` lines as UTF-8, for a vocabulary or a file of word classes."""
    for rows in row_slices(len(words), 4):
        pairs = zip(words[rows], numbers[rows].tolist(), strict=True)
        yield encode_word("".join([f"{word} {number}\n" for word, number in pairs]))
