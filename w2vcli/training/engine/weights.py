"""Holds the weights during training, in float32 or in 16-bit fixed point.

Blocks train the model's own float32 matrices. Tiles train separate matrices of 16-bit integers, and
the model's matrices then take no memory until values are stored in them.

A worker raises an *alarm* when a 16-bit value reaches half of its range. All workers then stop, and
all weights drop a fraction bit, which doubles the range.
"""

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import Any, cast

import numpy as np

from w2vcli._native.train import fixed_point
from w2vcli._native.train.tile_worker import CLIPPED, LARGE_VALUE
from w2vcli.basics.arrays import Doubles, Flags, Floats, Ints, Shorts, row_slices
from w2vcli.basics.parallel import Result, ordered_map
from w2vcli.config.settings import Settings
from w2vcli.errors import W2VError
from w2vcli.model.model import Model, padded, zero_matrix
from w2vcli.training.engine.axes import rounded

Matrix = Floats | Shorts

# A run starts with at most MOST_BITS fraction bits. If its values grow so large that fewer than
# FEWEST_BITS would remain, training has diverged.
MOST_BITS = 12
FEWEST_BITS = 6
# The rows of CBOW's most frequent words can overflow in the first steps, before an alarm takes
# effect. So a CBOW run compares alpha * window * negative with these thresholds, and gives up one
# fraction bit for each that is exceeded. For example, a product of 40 leaves MOST_BITS - 2.
LEAPING_PRODUCTS = (8, 32, 128)
EXPLODED_VALUE = 1e6  # A weight of this magnitude means that training has diverged.
# Uniform initial inputs lie within SPREAD / size of zero, which is ten times the range of the
# original word2vec. The outputs start at zero, so tiny inputs would waste the first steps.
SPREAD = 5.0
_ROTATED_CELLS = 1 << 15  # Values are rotated in batches of this many, which fit in the CPU cache.
_RELEASED_CELLS = 1 << 22  # Memory is given back in parts of a few huge pages.


class Weights:
    """The float32 matrices of a model, which are trained in place.

    This class also defines the interface of `FixedPointWeights`. The methods that convert between
    integers and floats do nothing here, and their docstrings describe what the subclass does.
    """

    extra_copies = 0.0  # The weights' own memory, as a multiple of the model's memory.

    def __init__(
        self, model: Model, threads: int = 1, still: dict[str, Flags] | None = None
    ) -> None:
        """Wraps the model's matrices.

        Args:
            model: The model to train.
            threads: The number of threads for work on whole matrices.
            still: For each matrix, a mask of the rows that are never trained. These rows keep their
                exact float32 values.
        """
        self.model = model
        self._threads = threads
        self._still = still or {}
        self.matrices: dict[str, Matrix] = dict(model.matrices())
        self.bits = 0  # The number of fraction bits in fixed point, or 0 for floats.
        self.alarms = lone_counter()  # A worker sets a flag here when `make_room` must be called.
        self.has_clipped = False

    @property
    def inputs(self) -> Matrix:
        return self.matrices["inputs"]

    @property
    def outputs(self) -> Matrix | None:
        """The output matrix: the inputs with `tie`, and None if the objective has no outputs."""
        return self.matrices.get("inputs" if self.model.settings.tie else "outputs")

    @property
    def nodes(self) -> Matrix | None:
        """The rows of the Huffman tree's inner nodes, or None without hierarchical softmax."""
        return self.matrices.get("nodes")

    @property
    def heights(self) -> dict[str, int]:
        """The number of rows in each matrix."""
        return {name: len(matrix) for name, matrix in self.matrices.items()}

    @property
    def unit(self) -> float:
        """The step between two values in fixed point, or 0 for floats."""
        return 2.0**-self.bits if self.bits else 0

    def zero_rows(self, count: int) -> Matrix:
        """Returns `count` new rows of zeros, with the type and the layout of the weights."""
        return zero_matrix(count, self.model.settings.size)

    def randomize(self) -> None:
        """Draws the initial input vectors at random."""
        draw_inputs(self.model.inputs.__setitem__, self.model, self._threads)

    def take_over(self, bits: int | None, keeps_floats: bool) -> None:
        """Initialises the weights from the values in the model's matrices.

        Args:
            bits: The number of fraction bits that a checkpoint has saved, if any.
            keeps_floats: If False, the memory of the model's matrices is freed afterwards.
        """

    def make_room(self) -> None:
        """Drops a fraction bit if a worker has raised an alarm, before the 16-bit values overflow.

        All workers must have stopped.

        Raises:
            W2VError: Too few fraction bits would remain, so training has diverged.
        """

    def store(self, rows: dict[str, int]) -> None:
        """Copies weights to the model: the first `rows[name]` rows of each named matrix."""

    def load(self, rows: dict[str, int]) -> None:
        """Copies the first `rows[name]` rows of each named matrix from the model to the weights.

        Raises:
            W2VError: The values are too large for fixed point, so training has diverged.
        """

    def rotate(self, axes: Doubles) -> None:
        """Multiplies all rows by the rotation matrix `axes`, which changes no dot product."""

        def turn(name: str, batch: slice) -> None:
            rows = getattr(self.model, name)[batch]
            rows[:] = rounded(rows) @ axes

        self._each_slice(turn, self.heights, _ROTATED_CELLS)

    def snapshot(self) -> Model:
        """Returns a model with the current weights, to be saved before training resumes."""
        return self.model

    def finish(self, inputs_only: bool) -> None:
        """Stores the final weights in the model. The weights cannot be trained afterwards.

        Args:
            inputs_only: If True, only the input vectors need to be stored.

        Raises:
            W2VError: A value shows that training has diverged.
        """
        require_sound(self.model, self._threads)

    def _each_slice(
        self, step: Callable[[str, slice], Result], rows: dict[str, int], cells: int = 1 << 18
    ) -> list[Result]:
        """Calls `step` on the first `rows[name]` rows of each matrix, in batches on all threads."""
        size = self.model.settings.size
        batches = [(name, batch) for name in rows for batch in row_slices(rows[name], size, cells)]
        return list(ordered_map(lambda place: step(*place), batches, self._threads))


class FixedPointWeights(Weights):
    """Weights that are 16-bit integers with one common scale. They start as zeros."""

    extra_copies = 0.5

    def __init__(
        self, model: Model, threads: int = 1, still: dict[str, Flags] | None = None
    ) -> None:
        super().__init__(model, threads, still)
        self._integers = {name: self.zero_rows(len(rows)) for name, rows in self.matrices.items()}
        self.matrices = dict(self._integers)
        self.bits = _first_bits(model.settings)

    def zero_rows(self, count: int) -> Shorts:
        size = self.model.settings.size
        return zero_matrix(count, padded(-(-size // 2))).view(np.int16)[:, :size]

    def put(self, name: str, rows: slice, values: Floats) -> int:
        """Sets rows of the matrix `name`, and returns their largest magnitude as an integer."""
        return fixed_point.narrow(values, self._integers[name][rows], self.unit)

    def get(self, name: str, rows: slice, out: Floats | None = None) -> Floats:
        """Returns rows of the matrix `name` as float32, in `out` if that is given.

        A row that is never trained gets its exact value from the model.
        """
        integers = self._integers[name][rows]
        still = self._still[name][rows] if self._still else slice(0)
        floats = getattr(self.model, name)[rows][still]
        values = np.empty(integers.shape, np.float32) if out is None else out
        fixed_point.widen(integers, values, self.unit)
        values[still] = floats
        return values

    def randomize(self) -> None:
        put = partial(self.put, "inputs")
        while max(draw_inputs(put, self.model, self._threads)) >= LARGE_VALUE:
            self.bits -= 1  # With a very small `size`, the initial values are large.

    def take_over(self, bits: int | None, keeps_floats: bool) -> None:
        self.bits = bits or self.bits
        self.load(self.heights)
        if not keeps_floats:  # Fresh zeros take no memory until they are written.
            for name, rows in self.matrices.items():
                setattr(self.model, name, zero_matrix(*rows.shape))

    def make_room(self) -> None:
        if alarms := int(self.alarms[0]):
            self.alarms[0] = 0
            self.has_clipped |= bool(alarms & CLIPPED)
            self._drop_a_bit()

    def store(self, rows: dict[str, int]) -> None:
        self._each_slice(self._store_batch, rows)

    def load(self, rows: dict[str, int]) -> None:
        def load_batch(name: str, batch: slice) -> int:
            return self.put(name, batch, getattr(self.model, name)[batch])

        while max(self._each_slice(load_batch, rows), default=0) >= LARGE_VALUE:
            self._drop_a_bit()

    def rotate(self, axes: Doubles) -> None:
        def on_rows(step: Callable[[Shorts], float]) -> float:
            def on_batch(name: str, batch: slice) -> float:
                return step(self._integers[name][batch])

            return max(self._each_slice(on_batch, self.heights, 1 << 20))

        # After the rotation, a single value may be as large as its row's whole length.
        while on_rows(fixed_point.longest) >= 2 * LARGE_VALUE:
            self._drop_a_bit()
        integers = self.zero_rows(len(axes) + 1)
        integers[:-1] = np.rint(axes / fixed_point.AXIS_UNIT)
        if on_rows(partial(fixed_point.rotate, axes=integers)) >= LARGE_VALUE:
            self._drop_a_bit()

    def snapshot(self) -> Model:
        widened = {name: cast(Any, _Widened(self, name)) for name in self.matrices}
        return dataclasses.replace(self.model, **widened)

    def finish(self, inputs_only: bool) -> None:
        """Converts the weights to float32, and frees each batch of integers as soon as it is done.

        The memory therefore never holds both forms in full.
        """

        def hand_over(name: str, batch: slice) -> None:
            if name == "inputs" or not inputs_only:
                self._store_batch(name, batch)
            fixed_point.release(self._integers[name][batch])

        outputs_first = dict(reversed(self.heights.items()))
        self._each_slice(hand_over, outputs_first, _RELEASED_CELLS)

    def _store_batch(self, name: str, batch: slice) -> None:
        self.get(name, batch, out=getattr(self.model, name)[batch])

    def _drop_a_bit(self) -> None:
        def halve(name: str, batch: slice) -> None:
            fixed_point.narrow(self.get(name, batch), self._integers[name][batch], 2 * self.unit)

        if self.bits == FEWEST_BITS:
            raise diverged(self.model)
        self._each_slice(halve, self.heights)
        self.bits -= 1


class _Widened:
    """A float32 view of a fixed-point matrix, which converts only the rows that are read."""

    def __init__(self, weights: FixedPointWeights, name: str) -> None:
        self._weights = weights
        self._name = name
        self.shape = weights.matrices[name].shape
        self.dtype = np.dtype(np.float32)
        self.nbytes = 2 * weights.matrices[name].nbytes

    def __len__(self) -> int:
        return int(self.shape[0])

    def __getitem__(self, rows: slice) -> Floats:
        return self._weights.get(self._name, rows)


def draw_inputs(put: Callable[[slice, Floats], Result], model: Model, threads: int) -> list[Result]:
    """Draws the initial input vectors, and passes them to `put` one batch of rows at a time.

    Returns:
        The result of each call of `put`.
    """
    settings = model.settings
    limit = SPREAD / settings.size

    def fill(rows: slice) -> Result:
        random = np.random.default_rng([settings.seed, rows.start])
        shape = rows.stop - rows.start, settings.size
        if settings.init == "normal":
            return put(rows, random.standard_normal(shape, np.float32) * np.float32(limit / 3**0.5))
        return put(rows, (random.random(shape, np.float32) - 0.5) * np.float32(2 * limit))

    return list(ordered_map(fill, row_slices(*model.inputs.shape), threads))


def require_sound(model: Model, threads: int = 1) -> None:
    """Raises W2VError if any value in the model is huge or NaN, which means that training diverged.

    The loss cannot reveal a row that diverged in its last update.
    """

    def is_sound(rows: Floats) -> bool:
        return bool(rows.max() < EXPLODED_VALUE and rows.min() > -EXPLODED_VALUE)

    parts = (m[rows] for m in model.matrices().values() for rows in row_slices(*m.shape))
    if not all(ordered_map(is_sound, parts, threads)):
        raise diverged(model)


def _first_bits(settings: Settings) -> int:
    product = settings.alpha * settings.window * settings.negative if settings.cbow else 0
    return MOST_BITS - sum(product > bound for bound in LEAPING_PRODUCTS)


def lone_counter() -> Ints:
    """Returns an array of one zero, which has a cache line to itself to avoid false sharing."""
    return np.zeros(32, np.int64)[16:17]


def diverged(model: Model) -> W2VError:
    """Returns the error for a run that has diverged, which suggests a lower learning rate."""
    alpha = model.settings.alpha
    return W2VError(
        f"training diverged at `alpha={alpha:g}`; try a lower learning rate, such as "
        f"`alpha={min(alpha / 2, 0.025):g}`"
    )
