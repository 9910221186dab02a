"""Answers "A is to B as C is to what?", for one question or for a scored set."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from w2vcli._native.query.search import improve_answers
from w2vcli.analysis.lookup import folded
from w2vcli.analysis.queries.neighbors import near_vector, ranking
from w2vcli.analysis.top_k import Ranking
from w2vcli.basics.arrays import Floats, Ints, row_slices
from w2vcli.basics.parallel import ordered_map
from w2vcli.formats.testsets import Section
from w2vcli.model.vectors import Vectors

BATCH_COSINES = 1 << 17  # A batch stays in the cache while every question is tried against it.


@dataclass
class SectionScore:
    """How many of a section's questions were answered, and how many rightly."""

    name: str
    correct: int
    answered: int
    total: int

    @property
    def accuracy(self) -> float:
        return self.correct / self.answered if self.answered else math.nan

    @classmethod
    def sum(cls, name: str, scores: "list[SectionScore]") -> "SectionScore":
        fields = ("correct", "answered", "total")
        return cls(name, *(sum(getattr(score, field) for score in scores) for field in fields))


def complete(
    vectors: Vectors, asked: Vectors, count: int, method: str = "add", threads: int | None = 1
) -> Ranking:
    """Returns the best answers to the three words in `asked`."""
    a, b, c = unit = asked.unit()
    if method == "add":
        return near_vector(vectors, b + c - a, count, asked.words, threads=threads)
    to_a, to_b, to_c = (1 + vectors.cosines(unit)) / 2
    return ranking(vectors, to_b * to_c / (to_a + 1e-6), count, vectors.rows_among(asked.words))


def evaluate(
    unit: Vectors,
    sections: list[Section],
    fold: Callable[[str], str] = folded,
    *,
    method: str = "add",
    original_rules: bool = False,
    threads: int = 1,
) -> list[SectionScore]:
    """Scores the questions whose four words are known. Words that `fold` makes equal count as one.

    By gensim's rules, no form of A, B or C may be the answer. By the original's, only their first
    forms are barred, and an answer must score above 0.
    """
    if len(unit) > len(unit.untrained) > 0:  # An untrained word counts as unknown.
        unit = unit.take(np.delete(np.arange(len(unit)), unit.untrained).tolist())
    index = unit.folded_index(fold)
    first_form = np.array([index[fold(word)] for word in unit.words])
    asked = [word for section in sections for question in section.questions for word in question]
    row_of = {word: index.get(fold(word), -1) for word in set(asked)}
    rows = np.array([row_of[word] for word in asked], np.int64).reshape(-1, 4)
    known = rows.min(axis=1) >= 0

    candidates = np.arange(len(unit)) if original_rules else first_form
    floor = 0 if original_rules else -np.inf
    answers = _answer(unit, rows[known, :3], candidates, floor, method == "mul", threads)
    correct = known.copy()
    correct[known] = (answers >= 0) & (first_form[answers] == rows[known, 3])

    ends = np.cumsum([len(section.questions) for section in sections])[:-1]
    parts = zip(sections, np.split(correct, ends), np.split(known, ends), strict=True)
    return [
        SectionScore(section.name, int(right.sum()), int(seen.sum()), len(seen))
        for section, right, seen in parts
    ]


def _answer(
    vectors: Vectors, questions: Ints, candidates: Ints, floor: float, multiply: bool, threads: int
) -> Ints:
    """Returns each question's best candidate, or -1.

    Questions share their words, so cosines are computed once for each word that is asked about. A
    question then costs three additions for each candidate, and no dot product.
    """
    words, local = np.unique(questions, return_inverse=True)
    asked = vectors.unit(words)
    local = local.reshape(-1, 3)
    barred = np.ascontiguousarray(questions)

    def search(share: slice) -> tuple[Ints, Floats]:
        scores, best = np.full(len(local), floor, np.float32), np.full(len(local), -1)
        for batch in row_slices(share.stop - share.start, min(len(words), 2048), BATCH_COSINES):
            rows = slice(share.start + batch.start, share.start + batch.stop)
            cosines = vectors.cosines(asked, rows)
            improve_answers(cosines, local, candidates[rows], barred, scores, best, multiply)
        return best, scores

    shares = row_slices(len(vectors), 1, -(-len(vectors) // threads))
    answers, scores = map(np.array, zip(*ordered_map(search, shares, threads), strict=True))
    chosen: Ints = answers[scores.argmax(axis=0), np.arange(len(local))]
    return chosen
