"""Decides the order in which the corpus is trained, and the learning rates and random seeds.

The id cache is cut into *pieces* of equal length, which are shuffled in each epoch. A thread claims
a *chunk* of several pieces at a time. A piece may consist of several *slices* from distant places
in the corpus. The schedule depends only on the settings and on the position in the run, so a
resumed run continues exactly where it stopped.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from w2vcli._native.train.next_item import SCORES_PER_HISTORY
from w2vcli.basics.arrays import Ints
from w2vcli.config.settings import Settings

# The cache is cut into about this many pieces, whose length is within the two bounds below. Short
# pieces shuffle better, and long pieces are faster to read if the cache does not fit in memory.
PIECES = 1 << 16
SHORTEST_PIECE = 64
LONGEST_PIECE = 1 << 16
# A chunk has about this much arithmetic, which takes some tens of milliseconds. A run can stop
# after any chunk.
CHUNK_MULTIPLY_ADDS = 2e9
# In a reproducible run, a step's lanes do not see each other's changes. So a step must be short,
# and a small part of the run.
_MOST_LANES = 16
_FEWEST_LANE_TOKENS = 128
_MOST_LANE_TOKENS = 256
_FEWEST_STEPS = 4000
# Tiles use pieces of about _TILE_PIECE tokens. But the learning rate is the same for a whole piece,
# so pieces are shorter if an epoch would have fewer than _FEWEST_TILE_PIECES.
_TILE_PIECE = 4096
_FEWEST_TILE_PIECES = 200
_MOST_SLICES = 8  # Each window of a CBOW tile then has a slice to itself.
# In the next-item epochs, the learning rate starts again at
# alpha * min(NEXT_RATE, NEXT_TOTAL / next_epochs). The second term keeps many such epochs from
# overfitting.
NEXT_RATE = 0.6
NEXT_TOTAL = 2
BASKET_RATE = 1 / 3  # Baskets overfit sooner, and get this share of that learning rate.


class Cuts(NamedTuple):
    """How the id cache is cut into pieces.

    A checkpoint stores the cuts, because the saved position is a number of pieces.
    """

    piece_length: int  # The number of ids in a piece.
    chunk_pieces: int  # The number of pieces in a chunk.
    lanes: int = 0  # The number of lanes in a reproducible run, and otherwise 0.
    parts: int = 1  # In a reproducible run, a lane trains a piece in this many steps.
    slices: int = 1  # For tiles and for contrastive batches, a piece consists of this many slices.


def plain_cuts(settings: Settings, length: int, outputs: float, *bounds: float) -> Cuts:
    """Returns the cuts for blocks, from which the cuts for tiles and for lanes are derived.

    Args:
        settings: The run's settings.
        length: The number of ids in the cache.
        outputs: The mean number of outputs that one prediction scores.
        bounds: Optionally, four values to use in place of PIECES, SHORTEST_PIECE, LONGEST_PIECE and
            CHUNK_MULTIPLY_ADDS.
    """
    pieces, shortest, longest, work = bounds or (
        PIECES,
        SHORTEST_PIECE,
        LONGEST_PIECE,
        CHUNK_MULTIPLY_ADDS,
    )
    pairs = outputs + settings.context if settings.cbow else outputs * settings.context
    if settings.next_epochs:
        pairs = max(pairs, SCORES_PER_HISTORY)
    chunk_length = max(1, int(work / (3 * pairs * max(settings.size, 32))))
    piece_length = int(min(max(length // pieces, shortest), longest, chunk_length))
    return Cuts(piece_length, chunk_length // piece_length)


def cuts_for_tiles(plain: Cuts, length: int) -> Cuts:
    """Returns the cuts for tiles, given the plain cuts of a cache of `length` ids.

    A piece for tiles consists of up to 8 slices, each at least as long as a plain piece, so that a
    tile's windows can come from distant places in the corpus.
    """
    chunk_length = plain.piece_length * plain.chunk_pieces
    wanted = min(_TILE_PIECE, chunk_length, length // _FEWEST_TILE_PIECES)
    slices = min(max(wanted // plain.piece_length, 1), _MOST_SLICES)
    piece_length = max(wanted // slices, plain.piece_length) * slices
    return Cuts(piece_length, chunk_length // piece_length, slices=slices)


def cuts_for_lanes(plain: Cuts, tokens_in_run: int) -> Cuts:
    """Returns the cuts for a reproducible run, which trains `tokens_in_run` in all its epochs."""
    chunk_length = plain.piece_length * plain.chunk_pieces
    step = tokens_in_run // _FEWEST_STEPS
    lanes = min(max(step // _FEWEST_LANE_TOKENS, 1), _MOST_LANES)
    # With this bound, a reproducible run can pause as quickly as any other run.
    longest = max(chunk_length // lanes, 1)
    part = min(max(step // lanes, SHORTEST_PIECE), _MOST_LANE_TOKENS, longest)
    parts = max(min(plain.piece_length, longest) // part, 1)
    return Cuts(part * parts, max(chunk_length // (part * parts), 1), lanes, parts)


@dataclass(frozen=True)
class Schedule:
    """The order, learning rates and seeds for one rank's id cache, which has `length` ids.

    Epochs are counted from 0. A `piece` argument is the number of pieces that are done in the
    epoch.
    """

    settings: Settings
    length: int
    cuts: Cuts
    rank: int = 0

    @property
    def pieces(self) -> int:
        """The number of pieces in an epoch."""
        return -(-self.length // self.cuts.piece_length)

    @property
    def part_length(self) -> int:
        """The number of ids that a lane trains in one step of a reproducible run."""
        return self.cuts.piece_length // self.cuts.parts

    def order(self, epoch: int) -> Ints:
        """Returns the indexes of the pieces, in the order in which this epoch trains them."""
        if not self.settings.shuffle:
            return np.arange(self.pieces)
        # RandomState, unlike Generator, promises the same stream in every NumPy version.
        return np.random.RandomState(self.seed(epoch) >> 32).permutation(self.pieces)

    def seed(self, epoch: int) -> int:
        """Returns the 64-bit random seed for this epoch on this rank."""
        entropy = np.random.SeedSequence(self.settings.seed, spawn_key=(epoch, self.rank))
        return int(entropy.generate_state(1, np.uint64)[0])

    def predicts_next(self, epoch: int) -> bool:
        """Returns whether this is one of the epochs in which a history predicts its next item."""
        return self.settings.next_epochs > 0 and epoch >= self.settings.epochs

    def share_done(self, epoch: int, piece: int) -> float:
        """Returns the share of the whole run that is done at this position, from 0 to 1."""
        return self._epochs_done(epoch, piece) / self.settings.all_epochs

    def alpha(self, epoch: int, piece: int) -> float:
        """Returns the learning rate at this position.

        The learning rate falls linearly over the usual epochs. It then starts again, and falls over
        any next-item epochs.
        """
        settings, done = self.settings, self._epochs_done(epoch, piece)
        first, last = settings.alpha, settings.min_alpha
        if not self.predicts_next(epoch):
            return first + (last - first) * (done / settings.epochs)
        share = (done - settings.epochs) / settings.next_epochs
        factor = min(NEXT_RATE, NEXT_TOTAL / settings.next_epochs)
        factor *= BASKET_RATE if settings.fixed_window else 1
        return factor * (first + (last - first) * share)

    def _epochs_done(self, epoch: int, piece: int) -> float:
        return epoch + piece / max(self.pieces, 1)
