"""Opens a model or a vector file, whose format is told by its content."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from w2vcli import _formats, limits
from w2vcli.errors import W2VError, warn
from w2vcli.files._decoders import MaybeOurs, settled
from w2vcli.files._magic import refuse_other_kinds
from w2vcli.files.reading import BOM, decode, name_of, split_lines
from w2vcli.formats import _misfits, binary, text
from w2vcli.formats._opened import Opened, opened
from w2vcli.formats.vocabulary import ENTRY as VOCABULARY_ENTRY
from w2vcli.model import Model
from w2vcli.settings import UTF8, Decoding
from w2vcli.vectors import Vectors, nonfinite_rows

HEADER = re.compile(r"[ \t]*([0-9]{1,18})[ \t]+([0-9]{1,18})[ \t]*")
LINE_END = re.compile(r"\r\n?|\n")
SAMPLE_LINES = 20


@dataclass
class Loaded:
    format: str
    vectors: Vectors
    model: Model | None = None


def load_vectors(path: str, decoding: Decoding = UTF8) -> Vectors:
    return load(path, decoding, inputs_only=True).vectors


def load_model(path: str) -> Model:
    if not (model := load(path).model):
        raise W2VError(f"{name_of(path)} holds plain vectors; this needs a model (a .w2v file)")
    return model


def load(
    path: str, decoding: Decoding = UTF8, *, inputs_only: bool = False, mapped: bool = False
) -> Loaded:
    """The file's contents, with finite values and each word once.

    A `mapped` model's matrices are read-only views of its file, if that is not compressed."""
    loaded = load_as_is(path, decoding, inputs_only=inputs_only, mapped=mapped)
    vectors, name = loaded.vectors, name_of(path)
    if len(bad := nonfinite_rows(vectors.matrix)):
        raise W2VError(
            f"{name}, row {bad[0] + 1} ({vectors.words[bad[0]]!r}): NaN or infinity; "
            "w2v info lists such rows"
        )
    if not loaded.model and (repeats := vectors.duplicate_rows()):
        example = vectors.words[repeats[0]]
        warn(f"{name}: {len(repeats):,} duplicate word(s), as {example!r}; the first is kept")
        loaded.vectors = vectors.without(repeats)
    return loaded


def load_as_is(
    path: str, decoding: Decoding = UTF8, *, inputs_only: bool = False, mapped: bool = False
) -> Loaded:
    with opened(path, mapped=mapped, inputs_only=inputs_only) as file:
        for format, traits in _formats.BY_NAME.items():
            found = _formats.function(traits.reader)(file) if traits.reader else None
            if isinstance(found, Model):
                return Loaded(format, found.vectors(), found)
            if found is not None:
                return Loaded(format, found)
        refuse_other_kinds(file.head, file.name)
        loaded = _read_word2vec(file, MaybeOurs.like(decoding))
    if blank := [row for row, word in enumerate(loaded.vectors.words) if not word]:
        if len(blank) == len(loaded.vectors):
            raise W2VError(f"{file.name} holds numbers, but no words")
        warn(f"{file.name}: skipped {len(blank):,} row(s) with a blank word, as row {blank[0] + 1}")
        loaded.vectors = loaded.vectors.without(blank)
    return loaded


def _read_word2vec(file: Opened, decoding: Decoding) -> Loaded:
    """Binary, text, or text without a header."""
    name, head = file.name, file.head
    body = split_lines(decode(file.chunks(), name, decoding), name, keep_indent=True)
    encoding = settled(decoding, head[: head.find(b"\n") + 1 or None]).encoding
    sample = head.decode(encoding, "replace").removeprefix(BOM).lstrip("\r\n")
    first, *lines = LINE_END.split(sample, SAMPLE_LINES + 1)[: SAMPLE_LINES + 1]
    lines = [line for line in lines if line.strip()]
    if not (header := HEADER.fullmatch(first)):
        size = text.usual_size([first, *lines])
        if not size:
            # A wrong encoding is the likeliest cause, and reading a line reports it.
            cause = "is empty" if next(body, None) is None else "is not a vector or model file"
            raise W2VError(f"{name} {cause}; expected .w2v, word2vec binary or text, or GloVe")
        if all(VOCABULARY_ENTRY.fullmatch(line.strip()) for line in [first, *lines]):
            raise W2VError(f"{name} is a vocabulary or a list of classes, not vectors or a model")
        vectors = text.read_rows(body, size, name)
        if _has_no_words(vectors):
            raise W2VError(
                f"{name} holds numbers, but no words, as a projector's vectors.tsv does; "
                "join the two, as in: paste metadata.tsv vectors.tsv"
            )
        return Loaded("glove", vectors)

    rows, size = map(int, header.groups())
    if not rows or not 0 < size <= limits.LARGEST_SIZE:
        raise W2VError(
            f"{name}: the header promises {rows} rows of size {size}; "
            f"there must be a row, and the size must be from 1 to {limits.LARGEST_SIZE:,}"
        )
    # Float bytes hardly ever look like a line that ends in a number.
    if 2 * sum(text.count_numbers(line[-200:]) > 0 for line in lines) >= len(lines):
        if (file.size or 0) >= 2 * rows * size:  # or else the header may be what is wrong
            limits.require_memory(4 * rows * size, f"{name} ({rows} x {size})", "keep fewer words")
        vectors = text.read_rows(islice(body, 1, None), size, name)
        if len(vectors) != rows:
            raise W2VError(f"{name}: the header promises {rows} rows, but {len(vectors)} follow")
        return Loaded("text", vectors)
    start = head.lstrip(b"\r\n").partition(b"\n")[2]
    try:
        chunks = chain([start], file.rest)
        return Loaded("bin", _read_binary(chunks, rows, size, file.size, name, decoding))
    except W2VError:
        _misfits.refuse_other_floats(start, rows, size, name)
        raise


def _has_no_words(vectors: Vectors) -> bool:
    """Whether the words are just the first column of values. Codes such as 250.01 are larger."""
    first = vectors.take(slice(1000))
    if not all(text.NUMBER.fullmatch(word) and "," not in word for word in first.words):
        return False
    largest = max(abs(float(word)) for word in first.words)
    return not any(map(str.isdigit, first.words)) and largest <= 10 * abs(first.matrix).max()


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
