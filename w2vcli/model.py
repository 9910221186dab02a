"""Everything that training makes, and that going on from it needs."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from w2vcli._native.kernel import ROW_ALIGN
from w2vcli.arrays import Floats
from w2vcli.errors import W2VError
from w2vcli.settings import Reading, Settings
from w2vcli.subwords.rows import Subwords
from w2vcli.vectors import Vectors
from w2vcli.vocab import Vocabulary


class _PartOfReading:
    """Lets a model be given, and asked for, one field of its `reading`."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, model: "Model | None", owner: type) -> Any:
        return model and getattr(model.reading, self._name)

    def __set__(self, model: "Model", value: Any) -> None:
        if value is not None:
            model.reading = replace(model.reading, **{self._name: value})


@dataclass
class Model:
    vocabulary: Vocabulary
    settings: Settings
    inputs: Floats
    outputs: Floats | None  # the same array as `inputs` if tied; None for hs alone
    nodes: Floats | None  # the Huffman tree's inner nodes
    normalizer: float = 0.0  # NCE's stand-in for -log Z
    losses: list[float] = field(default_factory=list)  # NaN for an epoch with no prediction
    reading: Reading = field(default=Reading(), kw_only=True)  # how its text became tokens
    lowercase: _PartOfReading = _PartOfReading()
    tokenize: _PartOfReading = _PartOfReading()
    checkpoint: dict[str, Any] | None = None  # where the run stood, if this is a checkpoint
    subwords: Subwords | None = field(default=None, kw_only=True)  # once it has been trained
    composed: Floats | None = field(
        default=None, kw_only=True
    )  # inputs as last composed, till then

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
        """The distinct matrices, by name."""
        return {name: getattr(self, name) for name in matrix_rows(self.settings, 0)}

    def rows(self, matrix: str | None = None) -> Floats:
        """The `in` or `out` matrix itself, or their `sum`; by default as the settings say."""
        if (matrix := matrix or self.settings.matrix) == "in":
            return self.inputs
        if self.outputs is None:
            raise W2VError(f"`matrix={matrix!r}`: an hs model has no output vector per word")
        return self.outputs if matrix == "out" else self.inputs + self.outputs

    def vectors(self, matrix: str | None = None) -> Vectors:
        own = Vectors(self.words, self.rows(matrix), self.vocabulary.counts, self.subwords)
        return own if matrix in (None, self.settings.matrix) else own.with_matrix(own.matrix)


def matrix_rows(settings: Settings, words: int) -> dict[str, int]:
    """The distinct matrices that the settings call for, and their heights."""
    rows = {"inputs": words}
    if settings.traits.has_outputs and not settings.tie:
        rows["outputs"] = words
    if settings.uses_tree:
        rows["nodes"] = words - 1
    return rows


def model_bytes(settings: Settings, words: int) -> int:
    return 4 * sum(matrix_rows(settings, words).values()) * padded(settings.size)


def zero_model(vocabulary: Vocabulary, settings: Settings) -> Model:
    heights = matrix_rows(settings, len(vocabulary))
    made = {name: zero_matrix(rows, settings.size) for name, rows in heights.items()}
    return Model.of_matrices(vocabulary, settings, made)


def zero_matrix(rows: int, size: int) -> Floats:
    """A view whose rows start on cache lines and are padded with zeros, as the kernel needs."""
    stride = padded(size)
    memory = np.zeros(rows * stride + ROW_ALIGN, np.float32)
    skip = -memory.ctypes.data // 4 % ROW_ALIGN
    return memory[skip : skip + rows * stride].reshape(rows, stride)[:, :size]


def padded(size: int) -> int:
    return -(-size // ROW_ALIGN) * ROW_ALIGN
