"""The header of a fastText file, which is its first 92 bytes."""

import struct
from typing import NamedTuple

from w2vcli.config import limits
from w2vcli.model.subwords.ngrams import Ngrams

MAGIC = b"\xba\x16\x4f\x2f"
LAYOUT = struct.Struct("<4s13id3i2q")
# Each matrix starts with these fields: whether it is quantised, its rows, and its columns.
MATRIX = struct.Struct("<B2q")
NEGATIVE_SAMPLING = 2  # This is fastText's number for that loss.
CBOW, SKIP_GRAM, SUPERVISED = 1, 2, 3
NOISE_POWER = 0.5
# fastText has no field for the exponent of the noise distribution or for the optimizer. A trained
# model has no use for `rate_updates` (fastText's lrUpdateRate), so w2v stores both there, as mark +
# noise_power * 1e6. The mark is a large constant that identifies the optimizer.
LARGEST_POWER = 100
# The optimizers are plain SGD and "scaled", which gives each row and each column a learning rate of
# its own. The reader must know which was used, because "scaled" adds a constant bias, called the
# offset, to every dot product (see `offset.py`).
POWER_MARKS = {"sgd": 10**9, "scaled": 15 * 10**8}
# Files from older versions of w2v have this mark for the scaled optimizer. Their output vectors do
# not include the offset.
UNSHIFTED_MARK = 2 * 10**9
# These header fields have the same name and meaning in w2v's Settings.
SETTINGS = ("size", "window", "epochs", "negative", "sample")


class Header(NamedTuple):
    """The fields of the header, in the order of the file."""

    magic: bytes
    version: int
    size: int
    window: int
    epochs: int
    min_count: int
    negative: int
    word_ngrams: int
    loss: int
    model: int
    buckets: int
    shortest: int
    longest: int
    rate_updates: int
    sample: float
    entries: int
    words: int
    labels: int
    tokens: int
    pruned: int  # This is the number of buckets left after pruning, or -1 if none was pruned.

    @property
    def ngrams(self) -> Ngrams | None:
        """The n-gram lengths and the bucket count, or None if the model has no n-grams."""
        shortest = max(self.shortest, 1)
        # A classifier of version 11 stores n-gram lengths, but was trained without n-grams.
        is_old_classifier = self.model == SUPERVISED and self.version == 11
        if is_old_classifier or not self.buckets or shortest > self.longest:
            return None
        return Ngrams(shortest, self.longest, self.buckets)

    @property
    def noise_power(self) -> float:
        """The exponent of the noise distribution: the value that w2v stored, or fastText's 0.5."""
        return NOISE_POWER if self._mark is None else (self.rate_updates - self._mark) / 1e6

    @property
    def optimizer(self) -> str:
        """The optimizer that w2v recorded in the file, or "sgd" if there is no record."""
        return "scaled" if self._mark in (POWER_MARKS["scaled"], UNSHIFTED_MARK) else "sgd"

    @property
    def has_shifted_outputs(self) -> bool:
        """Whether the output vectors include the scores' offset, as `offset.py` describes."""
        return self._mark == POWER_MARKS["scaled"]

    @property
    def _mark(self) -> int | None:
        marks = *POWER_MARKS.values(), UNSHIFTED_MARK
        near = (mark for mark in marks if abs(self.rate_updates - mark) <= LARGEST_POWER * 1e6)
        return next(near, None)

    @property
    def outputs(self) -> int:
        """The number of rows in the output matrix."""
        return self.labels if self.model == SUPERVISED else self.words

    def check(self) -> None:
        """Raises ValueError if a field is outside the range that a valid model can have."""
        entries = self.words + self.labels
        for what, value, least, most in (
            ("size", self.size, 1, limits.LARGEST_SIZE),
            ("number of words", self.words, 1, limits.MOST_WORDS),
            ("number of labels", self.labels, 0, limits.MOST_WORDS),
            ("number of entries", self.entries, entries, entries),
            ("number of buckets", self.buckets, 0, limits.MOST_BUCKETS),
            ("shortest n-gram", self.shortest, 0, 2**16),
            ("longest n-gram", self.longest, 0, 2**16),
            ("kind of model", self.model, CBOW, SUPERVISED),
        ):
            if not least <= value <= most:
                raise ValueError(f"its header gives {value:,} as the {what}")
