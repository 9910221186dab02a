"""Opens a fastText file: checks its layout, and memory-maps its matrices without reading them."""

import mmap

import numpy as np

from w2vcli._native.text.rows import read_dictionary
from w2vcli.basics.arrays import Floats
from w2vcli.basics.escapes import printable
from w2vcli.config import limits
from w2vcli.config.reading import Decoding
from w2vcli.errors import W2VError, warn
from w2vcli.formats import binary_words
from w2vcli.formats.fasttext.header import LAYOUT, MAGIC, MATRIX, Header
from w2vcli.formats.fasttext.mapped import FastTextVectors, MappedRows
from w2vcli.formats.opened import Opened

VERSIONS = (11, 12)
EMPTY_WORD = "\\x00"
ENTRY = np.dtype([("count", "<i8"), ("is_label", "u1")])


class _Quantised(Exception):
    pass


def recognize(file: Opened) -> FastTextVectors | None:
    """Opens a fastText .bin file. Returns None if the file has another format.

    Raises:
        W2VError: The file is damaged or quantised, has an unsupported version, or has n-grams that
            are longer than w2v's limit.
    """
    if not file.head.startswith(MAGIC):
        return None
    try:
        return _read(file)
    except ValueError as error:
        raise W2VError(f"{file.name} is a damaged fastText model: {error}") from None
    except _Quantised:
        raise W2VError(
            f"{file.name} is a quantised fastText model (.ftz), which w2v cannot read; "
            "use the .bin that it was made from"
        ) from None


def _read(file: Opened) -> FastTextVectors:
    header = Header(*LAYOUT.unpack(_whole(file.head[: LAYOUT.size], LAYOUT.size)))
    if header.version not in VERSIONS:
        raise W2VError(
            f"{file.name} has fastText's format version {header.version}, and w2v reads "
            f"{' and '.join(map(str, VERSIONS))}; is it damaged?"
        )
    header.check()
    if header.ngrams and header.longest > limits.LONGEST_NGRAM:
        raise W2VError(
            f"{file.name} is a fastText model with n-grams of up to {header.longest:,} characters, "
            f"and w2v's limit is {limits.LONGEST_NGRAM}; use the .vec file that came with it"
        )
    if header.pruned > 0:  # fastText prunes buckets only when it quantises a model.
        raise _Quantised
    memory = file.whole()
    keys, numbers, used = read_dictionary(memoryview(memory)[LAYOUT.size :], header.entries)
    if len(keys) < header.entries:
        raise ValueError(f"its dictionary ends after {len(keys):,} of {header.entries:,} words")
    entries = np.frombuffer(numbers, ENTRY)
    is_label = np.arange(header.entries) >= header.words
    if (entries["is_label"] != is_label).any() or entries["count"].min() < 0:
        raise ValueError("its dictionary does not fit its header")
    del keys[header.words :]
    binary_words.refuse_broken(keys, 0, file.name)

    start = LAYOUT.size + used
    if memory[start : start + 1] == b"\1":
        raise _Quantised
    inputs, end = _matrix(memory, start, header.words + header.buckets, header.size)
    outputs, end = _matrix(memory, end, header.outputs, header.size)
    if end < len(memory):
        raise ValueError(f"{len(memory) - end:,} bytes follow its end")
    words = _words(keys, file)
    counts = entries["count"][: header.words]
    rows = MappedRows(file.name, memory, inputs, outputs)
    return FastTextVectors(header, words, keys, counts.copy(), rows)


def _words(keys: list[bytes], file: Opened) -> list[str]:
    r"""Decodes the words. Some published models have a few words that are empty or not UTF-8.

    Such words get escapes such as `\xed`, so that each row still has a distinct word.
    """
    decoding = file.decoding
    if decoding.is_utf8 and decoding.errors == "strict":
        decoding = Decoding(errors="backslashreplace")
    words = [word or EMPTY_WORD for word in binary_words.decode(keys, file.name, decoding)]
    suspects = (pair for pair in zip(words, keys, strict=True) if "\\x" in pair[0])
    if escaped := [word for word, key in suspects if word.count("\\") > key.count(b"\\")]:
        warn(
            f"{file.name}: {len(escaped):,} word(s) are empty or not UTF-8, and got escapes for "
            f"their missing or invalid bytes, as in {printable(escaped[0])}; if the file is not "
            "UTF-8, name its encoding with `encoding`"
        )
    return words


def _matrix(memory: mmap.mmap, start: int, rows: int, size: int) -> tuple[Floats, int]:
    """Returns a view of the matrix at the byte offset `start`, and the offset of its end."""
    _, *shape = MATRIX.unpack(_whole(memory[start : start + MATRIX.size], MATRIX.size))
    if shape != [rows, size]:
        raise ValueError(f"a matrix is {shape[0]} x {shape[1]}, and should be {rows} x {size}")
    start += MATRIX.size
    if (end := start + 4 * rows * size) > len(memory):
        raise ValueError(f"it is cut off: it has {len(memory):,} bytes, and needs {end:,} or more")
    return np.frombuffer(memory, np.float32, rows * size, start).reshape(rows, size), end


def _whole(data: bytes, length: int) -> bytes:
    if len(data) < length:
        raise ValueError("it is cut off")
    return data
