"""Writes a fastText `.bin` file.

fastText computes a word's vector as the mean of the word's own row and its n-grams' rows. So each
word's own row is chosen to make that mean equal the word's vector in w2v.
"""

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

BATCH = 1 << 22  # The words' rows are computed in batches of this many floats.
RATE_UPDATES = 100  # This is fastText's default.


def encode(vectors: Vectors) -> Iterator[bytes]:
    """Yields the bytes of a fastText file.

    The output matrix is zeros, unless the vectors have a model that `_fits_fasttext` accepts.
    """
    words, size, subwords, model = len(vectors), vectors.size, vectors.subwords, vectors.model
    ngrams = subwords.ngrams if subwords else Ngrams(0, 0, 0)
    # fastText draws negative samples by the counts, so every count must be positive. Vectors
    # without counts get the counts n, n - 1, ..., 1, which preserve the order of the words.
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
    """Returns whether a fastText file can store everything that the model's predictions need."""
    settings = model.settings
    is_plain = (settings.objective, settings.matrix) == ("negative", "in")
    is_plain = is_plain and not (settings.fixed_window or settings.next_epochs or model.sampling)
    is_plain = is_plain and model.smoothed is None
    is_plain = is_plain and abs(settings.noise_power) <= fields.LARGEST_POWER
    return is_plain and bool(model.vocabulary.counts.all())


def _rate_updates(settings: Settings) -> int:
    """Returns the header field that encodes the noise power and the optimizer; see `header.py`."""
    if (settings.noise_power, settings.optimizer) == (fields.NOISE_POWER, "sgd"):
        return RATE_UPDATES
    return fields.POWER_MARKS[settings.optimizer] + round(settings.noise_power * 1e6)


def _own_rows(vectors: Vectors) -> Floats:
    """Returns each word's own row: (n + 1) times its vector, minus the sum of its n n-gram rows."""
    if not vectors.subwords:
        return vectors.matrix
    lists = vectors.subwords.ngrams.of_words(vectors.words)
    own: Floats = vectors.matrix * (lists.lengths + 1).astype(np.float32)[:, None]
    own -= vectors.subwords.sums(lists)
    return own
