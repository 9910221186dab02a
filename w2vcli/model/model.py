"""A model: everything that training produces, and that continued training needs."""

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
    """How often training sampled each word. Turning a score into a probability needs these values.

    Attributes:
        log_noise: log(k q), where k noise words are drawn, each with the probability q.
        log_prior: The log of the word's share of the tokens after subsampling.
        trained_counts: The word's count in the corpus of the latest run, or 0 if it was frozen.
    """

    log_noise: Floats
    log_prior: Floats
    trained_counts: Ints


@dataclass
class Model:
    """A vocabulary, the settings that it was trained with, and all its matrices.

    Attributes:
        inputs: The input vectors, with a row for each word.
        outputs: The output vectors. With `tie` this is `inputs` itself, and it is None if the
            objective has no output vectors, as with hierarchical softmax alone.
        nodes: The vectors of the Huffman tree's inner nodes, for hierarchical softmax.
        normalizer: A constant that is added to each score. NCE learns it as an estimate of -log Z,
            and negative sampling fixes it at `Settings.score_offset`.
        losses: Each epoch's mean loss, or NaN for an epoch that made no prediction.
        reading: How the training corpus was tokenized.
        checkpoint: In a checkpoint, the state from which the run resumes.
        subwords: The n-gram rows, which are set when training ends.
        composed: During training with subwords or features, a snapshot of the input vectors. From
            time to time, each word's change since the snapshot is passed on to the words that share
            its n-grams or features, and a new snapshot is taken (see training/engine/composer.py).
            With features, the array also holds the output vectors, below the input vectors.
        update: The arithmetic of training: "blocks" for float32, or "tiles" for 16-bit integers.
        min_count: The `min_count` of the run, which continued training inherits.
        decay: If `next_epochs` were trained, the weight of each history item relative to the next,
            more recent item.
        sampling: The noise and subsampling distributions that the words were trained with, or None
            if they can be derived from the vocabulary's counts. After continued training they
            cannot, because the counts are then totals over all runs.
        last_event: The time of the latest event, if all training data came from sorted logs.
        edges: For a graph, the number of edges that the model has seen.
        sides: For a bipartite graph, the names of the two kinds of node.
        smoothed: With `smooth` or `morphology`, the final word vectors. Prediction and continued
            training still use the trained matrices.
    """

    vocabulary: Vocabulary
    settings: Settings
    inputs: Floats
    outputs: Floats | None
    nodes: Floats | None
    normalizer: float = 0.0
    losses: list[float] = field(default_factory=list)
    reading: Reading = field(default=Reading(), kw_only=True)
    checkpoint: dict[str, Any] | None = None
    subwords: Subwords | None = field(default=None, kw_only=True)
    composed: Floats | None = field(default=None, kw_only=True)
    update: str = field(default="blocks", kw_only=True)
    min_count: int = field(default=MIN_COUNT, kw_only=True)
    decay: float | None = field(default=None, kw_only=True)
    sampling: Sampling | None = field(default=None, kw_only=True)
    last_event: EventTime | None = field(default=None, kw_only=True)
    edges: int | None = field(default=None, kw_only=True)
    sides: tuple[str, str] | None = field(default=None, kw_only=True)
    smoothed: Floats | None = field(default=None, kw_only=True)

    @classmethod
    def of_matrices(
        cls, vocabulary: Vocabulary, settings: Settings, matrices: dict[str, Floats]
    ) -> "Model":
        """Builds a model from matrices that are named as in `matrix_rows`, without copying them."""
        outputs = matrices.get("inputs" if settings.tie else "outputs")
        return cls(vocabulary, settings, matrices["inputs"], outputs, matrices.get("nodes"))

    @property
    def words(self) -> list[str]:
        """The vocabulary's words, in the order of the matrices' rows."""
        return self.vocabulary.words

    def matrices(self) -> dict[str, Floats]:
        """Returns the trained matrices by name. Tied inputs and outputs appear only as `inputs`."""
        return {name: getattr(self, name) for name in matrix_rows(self.settings, 0)}

    def rows(self, matrix: str | None = None) -> Floats:
        """Returns the input vectors ("in"), the output vectors ("out") or their "sum".

        The default is `settings.matrix`. For that matrix, the `smoothed` vectors are returned if
        the model has them.

        Raises:
            W2VError: Output vectors are needed, and the objective has none.
        """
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
        """Returns the words with `rows(matrix)` as their vectors.

        For a matrix other than `settings.matrix`, the result is not linked to this model, and any
        n-gram rows are fitted to that other matrix.
        """
        counts = self.vocabulary.counts
        own = Vectors(self.words, self.rows(matrix), counts, self.subwords, reading=self.reading)
        own.sides, own.is_weighted = self.sides, self.settings.traits.compares_texts
        own.trained_counts = self.sampling.trained_counts if self.sampling else None
        is_own = matrix in (None, self.settings.matrix)
        return replace(own, model=self, format="model") if is_own else own.with_matrix(own.matrix)


def matrix_rows(settings: Settings, words: int) -> dict[str, int]:
    """Returns the name and number of rows of each matrix in a model with this many `words`."""
    rows = {"inputs": words}
    if settings.traits.has_outputs and not settings.tie:
        rows["outputs"] = words
    if settings.traits.tree:
        rows["nodes"] = words - 1
    return rows


def model_bytes(settings: Settings, words: int) -> int:
    """Returns the memory that the matrices of a model with this many `words` need."""
    return 4 * sum(matrix_rows(settings, words).values()) * padded(settings.size)


def zero_model(vocabulary: Vocabulary, settings: Settings) -> Model:
    """Returns a model whose matrices are all zeros, and are laid out for the kernel."""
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
    """Returns `size` rounded up to a whole number of cache lines, counted in floats."""
    return -(-size // ROW_ALIGN) * ROW_ALIGN
