"""Defines the two ways to update the weights, and makes the native workers.

A *block* is one context window, which is trained in float32. A *tile* is a batch of many windows
that share their noise words, and is trained in 16-bit fixed point. docs/methods.md compares the two
ways. A run chooses one `Update`, which holds everything that differs between them, so the rest of
the engine does not need to know the choice.
"""

from collections.abc import Callable
from dataclasses import dataclass

from w2vcli._native.train.block_plan import BlockPlanner
from w2vcli._native.train.block_worker import BlockWorker
from w2vcli._native.train.contrastive import ContrastiveWorker
from w2vcli._native.train.kernel import Kernel
from w2vcli._native.train.next_item import NextItemWorker
from w2vcli._native.train.pieces import PieceReader
from w2vcli._native.train.tile_plan import TilePlanner
from w2vcli._native.train.tile_worker import TileWorker
from w2vcli._native.train.worker import Worker
from w2vcli.basics.arrays import Ints
from w2vcli.corpus.cache import IdCache
from w2vcli.training.engine.contrastive import PASSAGE_LENGTH, Sharpness
from w2vcli.training.engine.distributions import Distributions
from w2vcli.training.engine.rates import Rates
from w2vcli.training.engine.schedule import Cuts, cuts_for_tiles
from w2vcli.training.engine.weights import FixedPointWeights, Weights, lone_counter

# A batch of blocks has about this many rows, so that the rows' ids fit in the first-level cache.
# With frozen rows the batch is smaller, so that the copies of those rows fit too.
BATCH_ROWS = 1024
FROZEN_BATCH_ROWS = 64
HISTORY_LENGTH = 10  # A history has this many items. Older items would have almost no weight.

# The number of frozen input rows, and the number of frozen output rows. Frozen rows come first in
# their matrix, and training never changes them.
Frozen = tuple[int, int]


@dataclass(frozen=True)
class Update:
    """One way to update the weights: by tiles or by blocks.

    Attributes:
        name: The value of the option `update` that chooses this way.
        weights: The class that stores the matrices during training.
        cut: Adapts the division of the corpus into pieces, given the result of `plain_cuts` and the
            length of the id cache.
        worker: Makes the native worker of one thread.
    """

    name: str
    weights: type[Weights]
    cut: Callable[[Cuts, int], Cuts]
    worker: Callable[["WorkerFactory", PieceReader, Ints], Worker]


@dataclass(frozen=True)
class WorkerFactory:
    """Makes the native worker of each thread."""

    update: Update
    weights: Weights
    distributions: Distributions
    kernel: Kernel
    cache: IdCache
    cuts: Cuts
    frozen: Frozen = (0, 0)
    rates: Rates | None = None  # The scaled optimizer's factors, or None for plain SGD.
    predicts_next: bool = False  # If set, the workers are for the epochs of `next_epochs`.

    def make(self, begun: Ints | None = None) -> Worker:
        """Returns a new worker.

        Args:
            begun: A counter of the pieces that all threads have begun in the epoch, from which the
                worker computes its learning rate. By default, the worker gets a counter of its own.
        """
        settings, cache = self.weights.model.settings, self.cache
        length = self.cuts.piece_length // self.cuts.parts // self.cuts.slices
        has_histories = self.predicts_next and not settings.fixed_window
        reach = HISTORY_LENGTH if has_histories else settings.window
        make = _next_item_worker if self.predicts_next else self.update.worker
        margin = None
        if settings.traits.compares_texts:
            make, reach, margin = _contrastive_worker, PASSAGE_LENGTH, 4 * length
        keep = self.distributions.keep
        reader = PieceReader(cache.descriptor, cache.length, length, reach, keep, margin)
        return make(self, reader, lone_counter() if begun is None else begun)

    def common(self, begun: Ints) -> tuple[Kernel, Weights, Ints, Frozen]:
        """Returns the arguments that the block, tile and next-item workers all take."""
        return self.kernel, self.weights, begun, self.frozen


def _block_worker(factory: WorkerFactory, reader: PieceReader, begun: Ints) -> Worker:
    batch_rows = FROZEN_BATCH_ROWS if factory.frozen[0] else BATCH_ROWS
    planner = BlockPlanner(
        factory.weights.model.settings, factory.distributions, reader, batch_rows
    )
    offsets = factory.distributions.noise_offsets
    return BlockWorker(planner, *factory.common(begun), factory.rates, offsets)


def _tile_worker(factory: WorkerFactory, reader: PieceReader, begun: Ints) -> Worker:
    planner = TilePlanner(
        factory.weights.model.settings, factory.distributions, reader, factory.cuts.slices
    )
    return TileWorker(
        planner, *factory.common(begun), factory.rates, factory.distributions.noise_offsets
    )


def _next_item_worker(factory: WorkerFactory, reader: PieceReader, begun: Ints) -> Worker:
    return NextItemWorker(reader, *factory.common(begun), factory.distributions.alias)


def _contrastive_worker(factory: WorkerFactory, reader: PieceReader, begun: Ints) -> Worker:
    assert factory.rates
    temperature = Sharpness.of(factory.weights.model.vocabulary).temperature
    common = factory.kernel, factory.weights, begun
    return ContrastiveWorker(reader, *common, factory.rates, factory.cuts.slices, temperature)


BLOCKS = Update("blocks", Weights, lambda plain, length: plain, _block_worker)
TILES = Update("tiles", FixedPointWeights, cuts_for_tiles, _tile_worker)
BY_NAME = {update.name: update for update in (BLOCKS, TILES)}
