"""Writes a fastText file. A word's own row is chosen so that fastText's mean gives its vector."""

import struct
from collections.abc import Iterator

import numpy as np

from w2vcli.arrays import Floats, row_blocks
from w2vcli.formats.fasttext import header as fields
from w2vcli.formats.fasttext.header import LAYOUT, MAGIC, MATRIX, Header
from w2vcli.model import Model
from w2vcli.settings import Settings
from w2vcli.subwords.ngrams import Ngrams
from w2vcli.vectors import Vectors
from w2vcli.vocab import encode_word

BLOCK = 1 << 22  # floats


def encode(vectors: Vectors, model: Model | None = None) -> Iterator[bytes]:
    """Yields the file's bytes. The output rows are zeros, unless a model has them."""
    words, size, subwords = len(vectors), vectors.size, vectors.subwords
    ngrams = subwords.ngrams if subwords else Ngrams(0, 0, 0)
    # fastText draws noise by the counts, so they must be above 0. Ranks replace missing ones.
    counts = np.arange(words, 0, -1) if vectors.counts is None else np.maximum(vectors.counts, 1)
    settings = model.settings if model else Settings(size=size)
    header = Header(
        magic=MAGIC,
        version=12,
        min_count=min(int(counts.min()), 2**31 - 1),
        word_ngrams=1,
        loss=fields.NEGATIVE_SAMPLING,
        model=fields.CBOW if settings.cbow else fields.SKIP_GRAM,
        rate_updates=100,
        entries=words,
        words=words,
        labels=0,
        tokens=int(counts.sum()) + (model.vocabulary.lines if model else 0),
        pruned=-1,
        **vars(ngrams),
        **{name: getattr(settings, name) for name in fields.SETTINGS},
    )
    yield LAYOUT.pack(*header._replace(negative=header.negative or Settings.negative))
    for rows in row_blocks(words, 8):
        entries = zip(map(encode_word, vectors.words[rows]), counts[rows].tolist(), strict=True)
        yield b"".join(key + struct.pack("<xqx", count) for key, count in entries)

    yield MATRIX.pack(0, words + ngrams.buckets, size)
    for rows in row_blocks(words, size, BLOCK):
        yield _own_rows(vectors.take(rows)).tobytes()
    for rows in row_blocks(ngrams.buckets, size):
        assert subwords
        yield subwords.every_row(rows).tobytes()

    yield MATRIX.pack(0, words, size)
    outputs = model.outputs if model else None
    for rows in row_blocks(words, size):
        length = 4 * size * (rows.stop - rows.start)
        yield bytes(length) if outputs is None else outputs[rows].tobytes()


def _own_rows(vectors: Vectors) -> Floats:
    if not vectors.subwords:
        return vectors.matrix
    lists = vectors.subwords.ngrams.of_words(vectors.words)
    own: Floats = vectors.matrix * (lists.lengths + 1).astype(np.float32)[:, None]
    own -= vectors.subwords.sums(lists)
    return own
