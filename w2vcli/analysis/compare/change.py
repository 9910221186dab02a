"""Measures how far each shared word has moved toward or away from other words.

Noise moves a word in any direction, and so changes all its cosines a little. A new use moves it
toward particular words, and changes a few cosines a lot.
"""

import numpy as np

from w2vcli.analysis.compare.shared import Shared
from w2vcli.analysis.top_k import TopK
from w2vcli.basics.arrays import Doubles, Floats, Ids, row_slices
from w2vcli.basics.csr import Prefixes
from w2vcli.basics.parallel import OnShare, ordered_map
from w2vcli.model.vectors import normalize

NEAR_ANCHORS = 12  # The mean shift of this many nearest anchors is not counted as a word's own.
STRETCH = 0.25  # Axes are scaled by their variance to this power, as weak ones are mostly noise.
LEAST_CHANGE = 1e-4  # A smaller change is only rounding.


class Moves:
    """Each shared word's `change` between the sides, and its `length`."""

    def __init__(self, shared: Shared, threads: int, on_progress: OnShare) -> None:
        self._shared = shared
        self._means = [
            side.matrix[shared.anchors].mean(axis=0, dtype=np.float64)
            for side in (shared.a, shared.b)
        ]
        self._maps = [np.eye(shared.a.size), shared.rotation]
        anchors = self._placed(shared.anchors)
        self._maps = [m / (np.std(rows) or 1) for m, rows in zip(self._maps, anchors, strict=True)]
        middle = np.mean(self._placed(shared.anchors), axis=0)
        variances, axes = np.linalg.eigh(middle.T @ middle / len(middle))
        stretch = axes * variances.clip(0) ** STRETCH
        self._maps = [m @ stretch for m in self._maps]
        self._landmarks = normalize((middle @ stretch).astype(np.float32))
        self._anchor_steps = np.subtract(*self.places(shared.anchors))

        self.change, self.length = np.empty(len(shared)), np.empty(len(shared))
        for rows in ordered_map(self._measure, row_slices(len(shared), 1, 512), threads):
            on_progress(rows.stop / len(shared))

    def places(self, rows: slice | list[int]) -> list[Floats]:
        """Returns the words' positions in A and in B: centred, in one space, and at length 1."""
        return [normalize(side.astype(np.float32)) for side in self._placed(rows)]

    def _placed(self, rows: slice | list[int]) -> list[Doubles]:
        sides = zip((self._shared.a, self._shared.b), self._means, self._maps, strict=True)
        return [(side.matrix[rows] - mean) @ map for side, mean, map in sides]

    def discount_topics(self, rows: Ids) -> None:
        """Measures these words again, less the mean shift of their nearest among all words.

        A small, isolated topic has no anchor, and the place of the whole topic is chance.
        """
        words = len(self._shared)
        before, after = self.places(rows.tolist())
        top_k = TopK(Prefixes.of_each(rows), np.ones(words, bool), min(NEAR_ANCHORS, words - 1))
        for some in row_slices(words, max(len(rows), before.shape[1])):
            top_k.add((before + after) @ normalize(np.add(*self.places(some))).T, some.start)
        nearest, _ = top_k.ranked()
        shifts = np.subtract(*self.places(nearest.ravel().tolist()))
        own = before - after - shifts.reshape(*nearest.shape, -1).mean(axis=1)
        self.change[rows] = np.minimum(self.change[rows], self._change_of(own))

    def _measure(self, rows: slice) -> slice:
        self.length[rows] = np.linalg.norm(self._placed(rows), axis=2).max(axis=0)
        self.change[rows] = self._change_of(self._own_steps(rows))
        return rows

    def _change_of(self, steps: Floats) -> Doubles:
        """Returns the 8th-power mean of how each step changes a word's cosines to the anchors."""
        distances, directions = np.linalg.norm(steps, axis=1), normalize(steps)
        sums = np.zeros(len(steps))
        for some in row_slices(len(self._landmarks), len(steps)):
            cosines = directions @ self._landmarks[some].T
            fourth = np.square(np.square(cosines, out=cosines), out=cosines)
            sums += np.einsum("ij,ij->i", fourth, fourth)
        change: Doubles = distances * (sums / len(self._landmarks)) ** (1 / 8)
        return np.maximum(change, LEAST_CHANGE)

    def _own_steps(self, rows: slice) -> Floats:
        """Returns each word's shift, less that of its nearest anchors if this shortens it.

        Where a whole topic lies is partly chance, so a shift that a word shares with its topic is
        not its own.
        """
        before, after = self.places(rows)
        nearness = (before + after) @ self._landmarks.T
        np.fill_diagonal(nearness[:, rows], -np.inf)
        top_k = TopK.among(
            len(before), len(self._landmarks), min(NEAR_ANCHORS, len(self._landmarks) - 1)
        )
        nearest, _ = top_k.add(nearness).ranked()
        steps = before - after
        own = steps - self._anchor_steps[nearest].mean(axis=1)
        is_shorter = np.linalg.norm(own, axis=1) < np.linalg.norm(steps, axis=1)
        return np.where(is_shorter[:, None], own, steps)
