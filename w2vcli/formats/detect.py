"""Distinguishes the formats that have no magic number: word2vec binary, word2vec text and GloVe."""

import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from w2vcli.config import limits
from w2vcli.config.reading import Decoding
from w2vcli.errors import W2VError
from w2vcli.files.inputs import BOM, decode, split_lines
from w2vcli.formats import binary, binary_faults, text
from w2vcli.formats.opened import Opened
from w2vcli.formats.vocabulary import ENTRY as VOCABULARY_ENTRY
from w2vcli.model.vectors import Vectors

HEADER = re.compile(r"[ \t]*([0-9]{1,18})[ \t]+([0-9]{1,18})[ \t]*")
# Deeplearning4j's header has a third number, which is the number of documents.
DL4J_HEADER = re.compile(r"([0-9]{1,18}) ([0-9]{1,18}) [0-9]+")
LINE_END = re.compile(r"\r\n?|\n")
SAMPLE_LINES = 20


def read(file: Opened) -> tuple[str, Vectors]:
    """Detects the format and reads the file.

    Returns:
        The format's name ("bin", "text" or "glove") and the vectors, including any rows with a
        blank word.

    Raises:
        W2VError: The file has none of these formats, is damaged, or does not fit in memory.
    """
    name, head, decoding = file.name, file.head, file.decoding
    body = split_lines(decode(file.chunks(), name, decoding), name, keep_indent=True)
    sample = head.decode(decoding.encoding, "replace").removeprefix(BOM).lstrip("\r\n")
    first, *lines = LINE_END.split(sample, SAMPLE_LINES + 1)[: SAMPLE_LINES + 1]
    lines = [line for line in lines if line.strip()]
    is_dl4j = bool(lines) and lines[0].startswith("B64:")
    if not (header := HEADER.fullmatch(first) or (is_dl4j and DL4J_HEADER.fullmatch(first))):
        size = text.usual_size([first, *lines])
        if not size:
            # The likeliest cause is a wrong encoding. In that case, `next(body)` raises a decoding
            # error, which is more helpful than the general error below.
            cause = "is empty" if next(body, None) is None else "is not a vector or model file"
            raise W2VError(f"{name} {cause}; expected .w2v, word2vec binary or text, or GloVe")
        if all(VOCABULARY_ENTRY.fullmatch(line.strip()) for line in [first, *lines]):
            raise W2VError(f"{name} is a vocabulary or a list of classes, not vectors or a model")
        vectors = text.read_rows(body, size, name)
        if _has_no_words(vectors):
            raise W2VError(
                f"{name} holds numbers, but no words, as a projector's vectors.tsv does; "
                "join the words to the numbers with: paste metadata.tsv vectors.tsv"
            )
        return "glove", vectors

    rows, size = map(int, header.groups())
    if not rows or not 0 < size <= limits.LARGEST_SIZE:
        raise W2VError(
            f"{name}: the header promises {rows} rows of size {size}; "
            f"there must be a row, and the size must be from 1 to {limits.LARGEST_SIZE:,}"
        )
    # The file is text if at least half of the sampled lines end in a number. The raw floats of a
    # binary file hardly ever look like that.
    if 2 * sum(text.count_numbers(line[-200:]) > 0 for line in lines) >= len(lines):
        # A value takes at least two bytes as text. If the file is too small for the header's number
        # of values, the memory check is skipped, so that the error blames the header instead.
        if (file.size or 0) >= 2 * rows * size:
            limits.require_memory(4 * rows * size, f"{name} ({rows} x {size})", "keep fewer words")
        vectors = text.read_rows(islice(body, 1, None), size, name)
        if len(vectors) != rows:
            raise W2VError(f"{name}: the header promises {rows} rows, but {len(vectors)} follow")
        return "text", vectors
    start = head.lstrip(b"\r\n").partition(b"\n")[2]
    try:
        chunks = chain([start], file.rest)
        return "bin", _read_binary(chunks, rows, size, file.size, name, decoding)
    except W2VError:
        binary_faults.refuse_other_floats(start, rows, size, name)
        raise


def _has_no_words(vectors: Vectors) -> bool:
    """Returns whether the supposed words are really the first column of a bare matrix.

    Real words may be numeric too. The first column is accepted as words if it has an integer, which
    suggests ids, or a number far larger than the vectors' values, such as the code 250.01.
    """
    first = vectors.take(slice(1000))
    if not all(text.NUMBER.fullmatch(word) and "," not in word for word in first.words):
        return False
    largest = max(abs(float(word)) for word in first.words)
    is_id = any(word.lstrip("+-").isdigit() for word in first.words)
    return not is_id and largest <= 10 * abs(first.matrix).max()


def _read_binary(
    body: Iterator[bytes], rows: int, size: int, file_size: int | None, name: str, how: Decoding
) -> Vectors:
    if file_size is not None and (room := file_size // (4 * size + 2)) < rows:
        raise W2VError(
            f"{name}: the header promises {rows} rows of {size}, but the file has room for "
            f"{room}; it is cut off, or its header is wrong"
        )
    limits.require_memory(4 * rows * size, f"{name} ({rows} x {size})", "is its header right?")
    matrix = np.empty((rows, size), np.float32)
    return Vectors(binary.read_rows(body, matrix, name, how), matrix)
