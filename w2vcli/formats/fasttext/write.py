"""Writes a fastText file. A word's own row is chosen so that fastText's mean gives its vector."""

import struct
from collections.abc import Iterator

import numpy as np

from w2vcli.basics.arrays import Floats, row_slices
from w2vcli.config.settings import Settings
from w2vcli.formats.fasttext import header as fields
from w2vcli.formats.fasttext.header import LAYOUT, MAGIC, MATRIX, Header
from w2vcli.formats.fasttext.offset import output_shift
from w2vcli.model.model import Model
from w2vcli.model.subwords.ngrams import Ngrams
from w2vcli.model.vectors import Vectors
from w2vcli.model.vocabulary import encode_word

BATCH = 1 << 22  # floats
RATE_UPDATES = 100  # This is fastText's default.


def encode(vectors: Vectors) -> Iterator[bytes]:
    """Yields the file's bytes. The output rows are zeros, unless a model has some that fit."""
    words, size, subwords, model = len(vectors), vectors.size, vectors.subwords, vectors.model
    ngrams = subwords.ngrams if subwords else Ngrams(0, 0, 0)
    # fastText draws noise by the counts, so they must be above 0. Ranks replace missing ones.
    counts = np.arange(words, 0, -1) if vectors.counts is None else np.maximum(vectors.counts, 1)
    settings = model.settings if model else Settings(size=size)
    has_outputs = model is not None and _fits_fasttext(model)
    header = Header(
        magic=MAGIC,
        version=12,
        min_count=min(int(counts.min()), 2**31 - 1),
        word_ngrams=1,
        loss=fields.NEGATIVE_SAMPLING,
        model=fields.CBOW if settings.cbow else fields.SKIP_GRAM,
        rate_updates=_rate_updates(settings) if has_outputs else RATE_UPDATES,
        entries=words,
        words=words,
        labels=0,
        tokens=int(counts.sum()) + (model.vocabulary.lines if model else 0),
        pruned=-1,
        **vars(ngrams),
        **{name: getattr(settings, name) for name in fields.SETTINGS},
    )
    yield LAYOUT.pack(*header._replace(negative=header.negative or Settings.negative))
    for rows in row_slices(words, 8):
        entries = zip(map(encode_word, vectors.words[rows]), counts[rows].tolist(), strict=True)
        yield b"".join(key + struct.pack("<xqx", count) for key, count in entries)

    yield MATRIX.pack(0, words + ngrams.buckets, size)
    for rows in row_slices(words, size, BATCH):
        yield _own_rows(vectors.take(rows)).tobytes()
    for rows in row_slices(ngrams.buckets, size):
        assert subwords
        yield subwords.every_row(rows).tobytes()

    yield MATRIX.pack(0, words, size)
    outputs = model.outputs if model and has_outputs else None
    shift = output_shift(vectors, settings.score_offset if has_outputs else 0)
    for rows in row_slices(words, size):
        length = 4 * size * (rows.stop - rows.start)
        yield bytes(length) if outputs is None else (outputs[rows] + shift).tobytes()


def _fits_fasttext(model: Model) -> bool:
    """Returns whether the file can say all that the model's predictions depend on."""
    settings = model.settings
    is_plain = (settings.objective, settings.matrix) == ("negative", "in")
    is_plain = is_plain and not (settings.fixed_window or settings.next_epochs or model.sampling)
    is_plain = is_plain and model.smoothed is None
    is_plain = is_plain and abs(settings.noise_power) <= fields.LARGEST_POWER
    return is_plain and bool(model.vocabulary.counts.all())


def _rate_updates(settings: Settings) -> int:
    if (settings.noise_power, settings.optimizer) == (fields.NOISE_POWER, "sgd"):
        return RATE_UPDATES
    return fields.POWER_MARKS[settings.optimizer] + round(settings.noise_power * 1e6)


def _own_rows(vectors: Vectors) -> Floats:
    if not vectors.subwords:
        return vectors.matrix
    lists = vectors.subwords.ngrams.of_words(vectors.words)
    own: Floats = vectors.matrix * (lists.lengths + 1).astype(np.float32)[:, None]
    own -= vectors.subwords.sums(lists)
    return own
