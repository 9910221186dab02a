"""Decides which words stand out by their change, and describes each word's change."""

from dataclasses import dataclass

import numpy as np

from w2vcli.analysis.compare.change import LEAST_CHANGE, Moves
from w2vcli.analysis.compare.noise import Noise
from w2vcli.analysis.compare.shared import Shared
from w2vcli.analysis.top_k import Ranking
from w2vcli.basics.parallel import OnShare

SUSPECTS = 500  # This many of the most changed words are measured a second time.
MOST_NOISE = 2 / 3  # A change counts as real only if the control shows less than this share of it.


@dataclass
class Change:
    """How far one word has moved, and whether that is more than noise."""

    word: str
    score: float  # The change is this many standard deviations above the usual one.
    change: float  # The word's cosines to other words changed by about this much.
    noise: float | None  # The control shows this share of the change too.
    beyond_noise: bool
    counts: tuple[int | None, int | None] = (None, None)  # Each side trained it this often.

    def __str__(self) -> str:
        noise = "" if self.noise is None else f" ({self.noise:.0%} of it in the control too)"
        verdict = "stands out" if self.beyond_noise else "does not stand out"
        counts = f"; counts {' and '.join(self.shown_counts())}" if any(self.counts) else ""
        return f"score {self.score:.1f}, {verdict}; change {self.change:.3f}{noise}{counts}"

    def shown_counts(self) -> list[str]:
        return ["-" if count is None else f"{count:,}" for count in self.counts]


@dataclass
class Neighborhoods:
    """A word's neighbours on each side, and those that came and went."""

    word: str
    a: Ranking  # A side that lacks the word has an empty ranking.
    b: Ranking
    came: list[str]
    went: list[str]
    change: Change | None  # This is None unless both sides have trained the word.

    @classmethod
    def of(
        cls, word: str, sides: list[Ranking], change: Change | None, dictionary: dict[str, str]
    ) -> "Neighborhoods":
        a, b = sides
        in_b = {near: dictionary.get(near, near) for near, _ in a}
        came = [near for near, _ in b if near not in in_b.values()]
        went = [near for near, other in in_b.items() if other not in dict(b)]
        return cls(word, a, b, came, went, change)


class Findings:
    """Scores every shared word's change against the noise, and against any control."""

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
        order = np.argsort(-self.scores, kind="stable")
        return [self._of_row(row) for row in order[:count].tolist()]

    def of_word(self, word: str) -> Change | None:
        row = self.shared.a.index.get(word)
        return None if row is None else self._of_row(row)

    def _of_row(self, row: int) -> Change:
        change, noise = float(self.moves.change[row]), float(self._noise_shares[row])
        sides = self.shared.a, self.shared.b
        in_a, in_b = (None if side.counts is None else int(side.counts[row]) for side in sides)
        word, score = self.shared.words[row], float(self.scores[row])
        figures = change if change > LEAST_CHANGE else 0.0, None if np.isnan(noise) else noise
        return Change(word, score, *figures, bool(self.is_beyond[row]), (in_a, in_b))
