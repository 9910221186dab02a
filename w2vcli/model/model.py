"""A model: everything that training makes, and that is needed to go on training."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from w2vcli._native.train.kernel import ROW_ALIGN
from w2vcli.basics.arrays import Floats, Ints
from w2vcli.config.reading import Reading
from w2vcli.config.run_options import MIN_COUNT
from w2vcli.config.settings import Settings
from w2vcli.config.times import EventTime
from w2vcli.errors import W2VError
from w2vcli.model.subwords.rows import Subwords
from w2vcli.model.vectors import Vectors
from w2vcli.model.vocabulary import Vocabulary


@dataclass
class Sampling:
    """How often training met each word. A score means something only together with this."""

    log_noise: Floats  # This is log(k q), for k noise words that are drawn from q.
    log_prior: Floats  # This is the log of the word's share of the tokens after subsampling.
    trained_counts: Ints  # The last run trained the word this often in an epoch.


@dataclass
class Model:
    """A vocabulary, the settings that trained it, and all its matrices."""

    vocabulary: Vocabulary
    settings: Settings
    inputs: Floats
    outputs: Floats | None  # This is `inputs` itself if tied, and None for hs alone.
    nodes: Floats | None  # These are the inner nodes of the Huffman tree.
    # This is added to each score. NCE learns it in place of -log Z; negative sampling fixes it.
    normalizer: float = 0.0
    losses: list[float] = field(default_factory=list)  # An epoch with no prediction has NaN.
    reading: Reading = field(default=Reading(), kw_only=True)
    checkpoint: dict[str, Any] | None = None  # A checkpoint notes here where its run stood.
    subwords: Subwords | None = field(default=None, kw_only=True)  # Set when training has ended.
    # In training, this has the inputs as they were last composed; with features, then the outputs.
    composed: Floats | None = field(default=None, kw_only=True)
    update: str = field(default="blocks", kw_only=True)  # It was trained by blocks or by tiles.
    min_count: int = field(default=MIN_COUNT, kw_only=True)
    # If histories were trained, each of their items weighed this much of the one after it.
    decay: float | None = field(default=None, kw_only=True)
    # This is set after going on from a model, whose counts then add up over the runs.
    sampling: Sampling | None = field(default=None, kw_only=True)
    # If all that the model has seen came from sorted logs, this is the time of the last event.
    last_event: EventTime | None = field(default=None, kw_only=True)
    # A graph's model knows how many edges it has seen, and the names of any two sides.
    edges: int | None = field(default=None, kw_only=True)
    sides: tuple[str, str] | None = field(default=None, kw_only=True)
    # With `smooth` or `morphology`, these rows stand for the words. Predictions and further
    # training still use the trained matrices.
    smoothed: Floats | None = field(default=None, kw_only=True)

    @classmethod
    def of_matrices(
        cls, vocabulary: Vocabulary, settings: Settings, matrices: dict[str, Floats]
    ) -> "Model":
        outputs = matrices.get("inputs" if settings.tie else "outputs")
        return cls(vocabulary, settings, matrices["inputs"], outputs, matrices.get("nodes"))

    @property
    def words(self) -> list[str]:
        return self.vocabulary.words

    def matrices(self) -> dict[str, Floats]:
        """Returns the distinct matrices by name."""
        return {name: getattr(self, name) for name in matrix_rows(self.settings, 0)}

    def rows(self, matrix: str | None = None) -> Floats:
        """Returns the `in` or `out` matrix, or their `sum`. The default is the settings' choice."""
        matrix = matrix or self.settings.matrix
        if matrix == self.settings.matrix and self.smoothed is not None:
            return self.smoothed
        if matrix == "in":
            return self.inputs
        if self.outputs is None:
            objective = f"`objective={self.settings.objective!r}`"
            raise W2VError(f"`matrix={matrix!r}`: {objective} has no output vector per word")
        return self.outputs if matrix == "out" else self.inputs + self.outputs

    def vectors(self, matrix: str | None = None) -> Vectors:
        counts = self.vocabulary.counts
        own = Vectors(self.words, self.rows(matrix), counts, self.subwords, reading=self.reading)
        own.sides, own.is_weighted = self.sides, self.settings.traits.compares_texts
        own.trained_counts = self.sampling.trained_counts if self.sampling else None
        is_own = matrix in (None, self.settings.matrix)
        return replace(own, model=self, format="model") if is_own else own.with_matrix(own.matrix)


def matrix_rows(settings: Settings, words: int) -> dict[str, int]:
    """Returns the name and height of each distinct matrix that the settings call for."""
    rows = {"inputs": words}
    if settings.traits.has_outputs and not settings.tie:
        rows["outputs"] = words
    if settings.traits.tree:
        rows["nodes"] = words - 1
    return rows


def model_bytes(settings: Settings, words: int) -> int:
    return 4 * sum(matrix_rows(settings, words).values()) * padded(settings.size)


def zero_model(vocabulary: Vocabulary, settings: Settings) -> Model:
    heights = matrix_rows(settings, len(vocabulary))
    made = {name: zero_matrix(rows, settings.size) for name, rows in heights.items()}
    return Model.of_matrices(vocabulary, settings, made)


def zero_matrix(rows: int, size: int) -> Floats:
    """Returns zeros laid out for the kernel: each row starts on a cache line, and is padded."""
    stride = padded(size)
    memory = np.zeros(rows * stride + ROW_ALIGN, np.float32)
    skip = -memory.ctypes.data // 4 % ROW_ALIGN
    return memory[skip : skip + rows * stride].reshape(rows, stride)[:, :size]


def padded(size: int) -> int:
    return -(-size // ROW_ALIGN) * ROW_ALIGN
