"""The order of the text, and the learning rate and random seed of each part of it.

The cache is cut into pieces, which are shuffled each epoch. All of this follows from the settings
and the place in the run, never from a thread or the time, so a resumed run is exact."""

import numpy as np

from w2vcli.arrays import Ints
from w2vcli.settings import Settings

# Short pieces shuffle well, and long ones read well from a cache that does not fit in memory.
PIECES = 1 << 16
SHORTEST_PIECE, LONGEST_PIECE = 64, 1 << 16
CHUNK_MULTIPLY_ADDS = 2e9  # some tens of milliseconds: how soon a thread can stop
# In a reproducible run, a step's lanes do not see each other's changes. So a step must be short,
# and a small part of the run.
_MOST_LANES, _LANE_TOKENS, _FEWEST_STEPS = 16, (128, 256), 4000


class Schedule:
    piece_length: int
    chunk_pieces: int
    pieces: int

    def __init__(self, settings: Settings, length: int, outputs: float, rank: int = 0) -> None:
        self._settings, self._rank, self.length = settings, rank, length
        self._outputs = outputs
        self.cut(*self.lengths(PIECES, SHORTEST_PIECE, LONGEST_PIECE, CHUNK_MULTIPLY_ADDS))

    def lengths(self, pieces: int, shortest: int, longest: int, work: float) -> tuple[int, int]:
        """The tokens of a piece, and the pieces of a chunk."""
        settings = self._settings
        context = settings.window * 2 if settings.fixed_window else settings.window + 1
        pairs = self._outputs + context if settings.cbow else self._outputs * context
        chunk_length = max(1, int(work / (3 * pairs * max(settings.size, 32))))
        piece_length = min(max(self.length // pieces, shortest), longest, chunk_length)
        return piece_length, chunk_length // piece_length

    def cut(self, piece_length: int, chunk_pieces: int, lanes: int = 0, parts: int = 1) -> None:
        """A lane trains a piece in so many `parts`, one in each step."""
        self.piece_length, self.chunk_pieces = piece_length, chunk_pieces
        self.lanes, self.parts, self.part_length = lanes, parts, piece_length // parts
        self.pieces = -(-self.length // piece_length)

    def cut_for_lanes(self) -> None:
        (fewest, most), chunk_length = _LANE_TOKENS, self.piece_length * self.chunk_pieces
        step = self.length * self._settings.epochs // _FEWEST_STEPS
        lanes = min(max(step // fewest, 1), _MOST_LANES)
        longest = max(chunk_length // lanes, 1)  # so that a run can stop as soon as any other
        part = min(max(step // lanes, SHORTEST_PIECE), most, longest)
        parts = max(min(self.piece_length, longest) // part, 1)
        self.cut(part * parts, max(chunk_length // (part * parts), 1), lanes, parts)

    def order(self, epoch: int) -> Ints:
        if not self._settings.shuffle:
            return np.arange(self.pieces)
        # RandomState, unlike Generator, promises the same stream in every NumPy version.
        return np.random.RandomState(self.seed(epoch) >> 32).permutation(self.pieces)

    def seed(self, epoch: int) -> int:
        entropy = np.random.SeedSequence(self._settings.seed, spawn_key=(epoch, self._rank))
        return int(entropy.generate_state(1, np.uint64)[0])

    def share_done(self, epoch: int, piece: int) -> float:
        return (epoch + piece / max(self.pieces, 1)) / self._settings.epochs

    def alpha(self, epoch: int, piece: int) -> float:
        first, last = self._settings.alpha, self._settings.min_alpha
        return first + (last - first) * self.share_done(epoch, piece)
