"""Decides which words have changed more than chance explains, and describes each change.

The control is an optional second training run on the text of A. Comparing A with the control shows
how far each word moves when the text is the same.
"""

from dataclasses import dataclass

import numpy as np

from w2vcli.analysis.compare.change import LEAST_CHANGE, Moves
from w2vcli.analysis.compare.noise import Noise
from w2vcli.analysis.compare.shared import Shared
from w2vcli.analysis.top_k import Ranking
from w2vcli.basics.parallel import OnShare

SUSPECTS = 500  # This many of the most changed words are measured again by `Moves.discount_topics`.
# A word stands out only if its change from A to the control is less than this share of its change
# from A to B.
MOST_NOISE = 2 / 3


@dataclass
class Change:
    """How far one word has moved between A and B, and whether that is more than noise.

    Attributes:
        word: The word, as A has it.
        score: By how many standard deviations the change exceeds the usual change of words with a
            similar frequency and vector length.
        change: Roughly how much the word's cosines to other words have changed.
        noise: The word's change in the control as a share of `change`, at most 1. It is None if
            there is no control, or if the control has not trained the word.
        beyond_noise: Whether the change is too large to be explained by chance, judging by the
            other words and by the control.
        counts: How often the word occurred in the training of A and of B. A count is None if that
            side has no counts.
    """

    word: str
    score: float
    change: float
    noise: float | None
    beyond_noise: bool
    counts: tuple[int | None, int | None] = (None, None)

    def __str__(self) -> str:
        noise = (
            ""
            if self.noise is None
            else f" (in the control, the word moves {self.noise:.0%} as far)"
        )
        verdict = "stands out" if self.beyond_noise else "does not stand out"
        counts = f"; counts {' and '.join(self.shown_counts())}" if any(self.counts) else ""
        return f"score {self.score:.1f}, {verdict}; change {self.change:.3f}{noise}{counts}"

    def shown_counts(self) -> list[str]:
        """Returns the two counts formatted for display, with "-" for a missing count."""
        return ["-" if count is None else f"{count:,}" for count in self.counts]


@dataclass
class Neighborhoods:
    """A word's nearest neighbours in A and in B, and how the two lists differ.

    Attributes:
        word: The word that was asked for.
        a: The neighbours in A as (word, cosine) pairs. The list is empty if A lacks the word.
        b: The neighbours in B, likewise.
        came: The words that are neighbours in B but not in A.
        went: The words that are neighbours in A but not in B.
        change: How far the word has moved, or None unless both sides have trained the word.
    """

    word: str
    a: Ranking
    b: Ranking
    came: list[str]
    went: list[str]
    change: Change | None

    @classmethod
    def of(
        cls, word: str, sides: list[Ranking], change: Change | None, dictionary: dict[str, str]
    ) -> "Neighborhoods":
        """Compares the two neighbour lists in `sides`, which has A's list and then B's.

        `dictionary` translates A's words into B's. A word that it lacks is compared unchanged.
        """
        a, b = sides
        in_b = {near: dictionary.get(near, near) for near, _ in a}
        came = [near for near, _ in b if near not in in_b.values()]
        went = [near for near, other in in_b.items() if other not in dict(b)]
        return cls(word, a, b, came, went, change)


class Findings:
    """Scores every shared word's change against the noise, and against the control if given.

    Attributes:
        shared: The words that are compared, with their vectors.
        control: The findings for A against the control, or None.
        moves: Each word's change.
        noise: The change that is usual for each word.
        scores: Each word's `Change.score`.
        is_beyond: Each word's `Change.beyond_noise`.
    """

    def __init__(
        self, shared: Shared, control: "Findings | None", threads: int, on_progress: OnShare
    ) -> None:
        self.shared = shared
        self.control = control
        self.moves = Moves(shared, threads, on_progress)
        self.noise = Noise(self.moves)
        change = self.moves.change
        suspects = np.argsort(-self.noise.scores(change), kind="stable")[:SUSPECTS]
        self.moves.discount_topics(suspects.astype(np.uint32))
        self.scores = np.where(change > LEAST_CHANGE, self.noise.scores(change), 0)
        self.is_beyond = self.scores > self.noise.bar
        self._noise_shares = np.full(len(shared), np.nan)
        if control:
            rows = shared.a.rows_among(control.shared.words)
            theirs = control.shared.a.rows_among(shared.words[row] for row in rows)
            self._noise_shares[rows] = np.minimum(control.moves.change[theirs] / change[rows], 1)
            self.is_beyond[rows] &= control.noise.scores(change[rows], theirs) > control.noise.bar
            self.is_beyond[rows] &= self._noise_shares[rows] < MOST_NOISE

    def most_changed(self, count: int) -> list[Change]:
        """Returns the changes of the `count` words with the highest scores, the highest first."""
        order = np.argsort(-self.scores, kind="stable")
        return [self._of_row(row) for row in order[:count].tolist()]

    def of_word(self, word: str) -> Change | None:
        """Returns the change of a word of A, or None if the word is not among the shared words."""
        row = self.shared.a.index.get(word)
        return None if row is None else self._of_row(row)

    def _of_row(self, row: int) -> Change:
        change, noise = float(self.moves.change[row]), float(self._noise_shares[row])
        sides = self.shared.a, self.shared.b
        in_a, in_b = (None if side.counts is None else int(side.counts[row]) for side in sides)
        word, score = self.shared.words[row], float(self.scores[row])
        figures = change if change > LEAST_CHANGE else 0.0, None if np.isnan(noise) else noise
        return Change(word, score, *figures, bool(self.is_beyond[row]), (in_a, in_b))
