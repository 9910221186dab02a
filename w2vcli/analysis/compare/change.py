"""Measures how far each shared word has moved toward or away from other words.

Training noise moves a word in a random direction, and so changes all the word's cosines a little. A
new sense moves the word toward particular words, and changes a few cosines a lot. The measure is
therefore a power mean with a high exponent, over the changes in the word's cosines to the anchors
(the most frequent shared words; see `Shared`).

A word's shift is the difference between its unit vectors in A and in B, after alignment. A topic is
a cluster of words with similar vectors.
"""

import numpy as np

from w2vcli.analysis.compare.shared import Shared
from w2vcli.analysis.top_k import TopK
from w2vcli.basics.arrays import Doubles, Floats, Ids, row_slices
from w2vcli.basics.csr import Prefixes
from w2vcli.basics.parallel import OnShare, ordered_map
from w2vcli.model.vectors import normalize

NEAR_ANCHORS = 12  # A word's shift is corrected by the mean shift of this many nearest anchors.
# The coordinate on each principal axis is multiplied by the axis's variance ** STRETCH. That
# shrinks the axes of low variance, which are mostly noise.
STRETCH = 0.25
LEAST_CHANGE = 1e-4  # A smaller change is only rounding error.


class Moves:
    """How far each shared word has moved between A and B.

    Both sides are first mapped into a common space: they are centred, B is rotated onto A, both are
    brought to the same scale, and the weak principal axes are scaled down.

    Attributes:
        change: For each shared word, the typical change in its cosines to the anchors, as an
            8th-power mean. The value is at least LEAST_CHANGE.
        length: For each shared word, the length of the longer of its two vectors in the common
            space.
    """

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
        """Returns the unit vectors of these shared words in the common space, for A and for B."""
        return [normalize(side.astype(np.float32)) for side in self._placed(rows)]

    def _placed(self, rows: slice | list[int]) -> list[Doubles]:
        sides = zip((self._shared.a, self._shared.b), self._means, self._maps, strict=True)
        return [(side.matrix[rows] - mean) @ map for side, mean, map in sides]

    def discount_topics(self, rows: Ids) -> None:
        """Lowers the `change` of the shared words `rows` if their whole topic has moved with them.

        A small, isolated cluster of rare words lands in a different place in each training run.
        `_own_steps` corrects for such a move by subtracting the mean shift of a word's nearest
        anchors, but a cluster of rare words contains no anchor. So each word is measured again,
        after subtracting the mean shift of its nearest neighbours among all shared words. The
        smaller change is kept.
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
        """Returns each word's change, given each word's shift as a row of `steps`.

        The change is the 8th-power mean of the changes in the word's cosines to the anchors.
        """
        distances, directions = np.linalg.norm(steps, axis=1), normalize(steps)
        sums = np.zeros(len(steps))
        for some in row_slices(len(self._landmarks), len(steps)):
            cosines = directions @ self._landmarks[some].T
            fourth = np.square(np.square(cosines, out=cosines), out=cosines)
            sums += np.einsum("ij,ij->i", fourth, fourth)
        change: Doubles = distances * (sums / len(self._landmarks)) ** (1 / 8)
        return np.maximum(change, LEAST_CHANGE)

    def _own_steps(self, rows: slice) -> Floats:
        """Returns each word's shift between the sides, corrected for the shift of its topic.

        The position of a whole topic is partly chance, so the mean shift of the word's nearest
        anchors is subtracted. The correction is applied only if it makes the shift shorter.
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
