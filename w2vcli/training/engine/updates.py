"""The two ways to update the weights, blocks and tiles, which docs/methods.md compares.

A run chooses one `Update`, and nothing else asks which it is.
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

# The row ids of a batch of blocks fit in the first-level cache, as do its copies of frozen rows.
BATCH_ROWS = 1024
FROZEN_BATCH_ROWS = 64
HISTORY_LENGTH = 10  # Older items would weigh next to nothing.

Frozen = tuple[int, int]  # This many of the first input rows, and of the output rows, never change.


@dataclass(frozen=True)
class Update:
    """All that depends on how the weights are updated."""

    name: str
    weights: type[Weights]
    cut: Callable[[Cuts, int], Cuts]  # This adapts the plain cuts of so many tokens.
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
    rates: Rates | None = None  # Plain SGD has none.
    predicts_next: bool = False  # If set, the workers are for the epochs of `next_epochs`.

    def make(self, begun: Ints | None = None) -> Worker:
        """`begun` counts all threads' pieces."""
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
        """Returns the arguments that every kind of worker takes."""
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
