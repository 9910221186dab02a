"""Makes the native worker of one thread, for the update that suits the weights."""

from dataclasses import dataclass

from w2vcli._native.train.block_plan import BlockPlanner
from w2vcli._native.train.block_worker import BlockWorker
from w2vcli._native.train.kernel import Kernel
from w2vcli._native.train.next_item import NextItemWorker
from w2vcli._native.train.pieces import PieceReader
from w2vcli._native.train.tile_plan import TilePlanner
from w2vcli._native.train.tile_worker import TileWorker
from w2vcli._native.train.worker import Worker
from w2vcli.basics.arrays import Ints
from w2vcli.corpus.cache import IdCache
from w2vcli.training.engine.distributions import Tables
from w2vcli.training.engine.hot_rows import HotRows
from w2vcli.training.engine.weights import FixedPointWeights, Weights, lone_counter

# A batch of blocks has lists that fit in the first-level cache, as do its copies of frozen rows.
BATCH_ROWS = 1024
FROZEN_BATCH_ROWS = 64
HISTORY_LENGTH = 10  # Older items would weigh next to nothing.


@dataclass
class WorkerFactory:
    weights: Weights
    tables: Tables
    kernel: Kernel
    cache: IdCache
    piece_length: int
    slices: int = 1  # For tiles, a piece is made of this many slices of the text.
    frozen: tuple[int, int] = (0, 0)  # This many of the first input and output rows never change.
    predicts_next: bool = False  # If set, the workers are for the epochs of `next_epochs`.

    def make(self, begun: Ints | None = None, hot: dict[str, int] | None = None) -> Worker:
        """`begun` counts all threads' pieces. `hot` says how many rows of each matrix to copy."""
        weights, tables, cache = self.weights, self.tables, self.cache
        settings = weights.model.settings
        begun = lone_counter() if begun is None else begun
        length = self.piece_length // self.slices
        has_histories = self.predicts_next and not settings.fixed_window
        reach = HISTORY_LENGTH if has_histories else settings.window
        reader = PieceReader(cache.descriptor, cache.length, length, reach, tables.keep)
        hot_rows = HotRows(weights.model, hot or {})
        if self.predicts_next:
            return NextItemWorker(
                reader, self.kernel, weights, hot_rows, begun, self.frozen, tables.alias
            )
        if isinstance(weights, FixedPointWeights):
            # Tiles write a noise row once for 16 inputs, so they need no hot rows.
            tiles = TilePlanner(settings, tables, reader, self.slices)
            no_hot_rows = HotRows(weights.model, {})
            return TileWorker(tiles, self.kernel, weights, no_hot_rows, begun, self.frozen)
        batch_rows = FROZEN_BATCH_ROWS if self.frozen[0] else BATCH_ROWS
        blocks = BlockPlanner(settings, tables, reader, batch_rows)
        return BlockWorker(
            blocks, self.kernel, weights, hot_rows, begun, self.frozen, tables.noise_offsets
        )
