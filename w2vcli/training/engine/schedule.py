"""Decides the order of the text, and the learning rate and random seed for each part of it.

The cache is cut into pieces, which are shuffled in each epoch. A thread claims a chunk of pieces at
a time. All of this depends only on the settings and on the place in the run, so a resumed run is
exact.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from w2vcli._native.train.next_item import SCORES_PER_HISTORY
from w2vcli.basics.arrays import Ints
from w2vcli.config.settings import Settings

# Short pieces shuffle well, and long ones read well from a cache that does not fit in memory.
PIECES = 1 << 16
SHORTEST_PIECE = 64
LONGEST_PIECE = 1 << 16
CHUNK_MULTIPLY_ADDS = 2e9  # A chunk takes some tens of milliseconds, so a run can stop that soon.
# In a reproducible run, a step's lanes do not see each other's changes. So a step must be short,
# and a small part of the run.
_MOST_LANES = 16
_FEWEST_LANE_TOKENS = 128
_MOST_LANE_TOKENS = 256
_FEWEST_STEPS = 4000
# The learning rate is the same for a whole piece, so an epoch needs many of them.
_TILE_PIECE = 4096
_FEWEST_TILE_PIECES = 200
_MOST_SLICES = 8  # Each window of a CBOW tile then has a slice to itself.
# The next-item epochs start again from a share of the first learning rate. More epochs take smaller
# steps, or they would overfit: the share times their number is at most NEXT_TOTAL.
NEXT_RATE = 0.6
NEXT_TOTAL = 2
BASKET_RATE = 1 / 3  # Baskets overfit sooner, and take this share of that rate.


class Cuts(NamedTuple):
    """How the cache is cut. A checkpoint stores this, since its position counts pieces."""

    piece_length: int
    chunk_pieces: int
    lanes: int = 0
    parts: int = 1  # In a reproducible run, a lane trains a piece in this many steps.
    slices: int = 1  # For tiles, a piece is made of this many slices of the text.


def plain_cuts(settings: Settings, length: int, outputs: float, *bounds: float) -> Cuts:
    """Cuts `length` tokens, of which each prediction scores `outputs` rows on average."""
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
    """Joins short pieces, as slices of a longer one, so that a tile's windows lie far apart."""
    chunk_length = plain.piece_length * plain.chunk_pieces
    wanted = min(_TILE_PIECE, chunk_length, length // _FEWEST_TILE_PIECES)
    slices = min(max(wanted // plain.piece_length, 1), _MOST_SLICES)
    piece_length = max(wanted // slices, plain.piece_length) * slices
    return Cuts(piece_length, chunk_length // piece_length, slices=slices)


def cuts_for_lanes(plain: Cuts, tokens_in_run: int) -> Cuts:
    chunk_length = plain.piece_length * plain.chunk_pieces
    step = tokens_in_run // _FEWEST_STEPS
    lanes = min(max(step // _FEWEST_LANE_TOKENS, 1), _MOST_LANES)
    longest = max(chunk_length // lanes, 1)  # The run can then stop as soon as any other.
    part = min(max(step // lanes, SHORTEST_PIECE), _MOST_LANE_TOKENS, longest)
    parts = max(min(plain.piece_length, longest) // part, 1)
    return Cuts(part * parts, max(chunk_length // (part * parts), 1), lanes, parts)


@dataclass(frozen=True)
class Schedule:
    """Gives each piece of one rank's `length` tokens its turn, its learning rate and its seed."""

    settings: Settings
    length: int
    cuts: Cuts
    rank: int = 0

    @property
    def pieces(self) -> int:
        return -(-self.length // self.cuts.piece_length)

    @property
    def part_length(self) -> int:
        return self.cuts.piece_length // self.cuts.parts

    def order(self, epoch: int) -> Ints:
        if not self.settings.shuffle:
            return np.arange(self.pieces)
        # RandomState, unlike Generator, promises the same stream in every NumPy version.
        return np.random.RandomState(self.seed(epoch) >> 32).permutation(self.pieces)

    def seed(self, epoch: int) -> int:
        entropy = np.random.SeedSequence(self.settings.seed, spawn_key=(epoch, self.rank))
        return int(entropy.generate_state(1, np.uint64)[0])

    def predicts_next(self, epoch: int) -> bool:
        """Returns whether this is one of the epochs in which a history predicts its next item."""
        return self.settings.next_epochs > 0 and epoch >= self.settings.epochs

    def share_done(self, epoch: int, piece: int) -> float:
        return self._epochs_done(epoch, piece) / self.settings.all_epochs

    def alpha(self, epoch: int, piece: int) -> float:
        """Returns the learning rate. It falls over the usual epochs, and again over the others."""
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
