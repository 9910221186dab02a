"""Answers analogies, "A is to B as C is to what?", singly or as a scored test set."""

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

# A batch of this many cosines stays in the CPU cache while every question is tried against it.
BATCH_COSINES = 1 << 17


@dataclass
class SectionScore:
    """The result for one section of an analogy test set.

    Attributes:
        name: The section's name.
        correct: How many questions were answered correctly.
        answered: How many questions have all four words in the vocabulary. The rest are skipped.
        total: How many questions the section has.
    """

    name: str
    correct: int
    answered: int
    total: int

    @property
    def accuracy(self) -> float:
        """The share of the answered questions that were correct, or NaN if none was answered."""
        return self.correct / self.answered if self.answered else math.nan

    @classmethod
    def sum(cls, name: str, scores: "list[SectionScore]") -> "SectionScore":
        """Returns a score called `name` whose counts are the totals of the `scores`."""
        fields = ("correct", "answered", "total")
        return cls(name, *(sum(getattr(score, field) for score in scores) for field in fields))


def complete(
    vectors: Vectors, asked: Vectors, count: int, method: str = "add", threads: int | None = 1
) -> Ranking:
    """Returns the best answers to one analogy, without the question's own words.

    Args:
        vectors: The candidate answers.
        asked: The vectors of A, B and C, in that order.
        count: How many answers to return.
        method: "add" for 3CosAdd, or "mul" for 3CosMul.
        threads: How many threads search with 3CosAdd, or None for the default number.
    """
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
    """Scores an analogy test set. Only the questions whose four words are known are answered.

    Args:
        unit: The vectors, whose words are also the candidate answers.
        sections: The test set.
        fold: Gives the key by which words are matched. Words with the same key, such as "Paris" and
            "paris", are forms of one word, and a question uses the form that comes first in the
            vocabulary.
        method: "add" for 3CosAdd, or "mul" for 3CosMul.
        original_rules: Follow the original compute-accuracy program, which excludes only the first
            forms of A, B and C from the answers, and requires a score above 0. The default follows
            gensim, which excludes every form of A, B and C.
        threads: How many threads search.

    Returns:
        The score of each section.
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
    """Returns each question's best candidate, or -1 if no candidate scores above `floor`.

    Many questions use the same words, so the cosines to the candidates are computed once for each
    distinct word. A question then costs three additions for each candidate, and no dot product.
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
