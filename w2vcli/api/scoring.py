"""Scores vectors on a file of questions or pairs."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from w2vcli.analysis.analogy import SectionScore, evaluate
from w2vcli.analysis.similarity import PairsScore, evaluate_pairs
from w2vcli.api.threads import matrix_threads
from w2vcli.errors import W2VError, warn
from w2vcli.formats.testsets import Section
from w2vcli.suggestions import folding, lower
from w2vcli.vectors import Vectors

TAGGED = re.compile(r".+-[nvj]")  # with a part of speech, as MEN's lemmas are: sun-n


@dataclass
class AnalogyScore(SectionScore):
    """The total of the sections."""

    sections: list[SectionScore]


def score_analogies(
    vectors: Vectors,
    name: str,
    sections: list[Section],
    case_sensitive: bool,
    method: str,
    threads: int,
) -> AnalogyScore:
    fold = folding(vectors.words, case_sensitive)
    with matrix_threads(1):  # the search has threads of its own
        scores = evaluate(vectors, sections, fold, method=method, threads=threads)
    total = SectionScore.sum("total", scores)
    if not total.answered:
        raise W2VError(
            f"answered 0 of {total.total} questions: none has all four words among the first "
            f"{len(vectors):,} of {name}; check `limit` and `case_sensitive`"
        )
    return AnalogyScore(total.name, total.correct, total.answered, total.total, scores)


def score_pairs(
    vectors: Vectors,
    name: str,
    pairs: list[tuple[str, str, float]],
    case_sensitive: bool,
    spelling: Callable[[str], str],
) -> PairsScore:
    words = {word for a, b, _ in pairs for word in (a, b)}
    if all(map(TAGGED.fullmatch, words)) and words.isdisjoint(vectors.index):
        pairs = [(a[:-2], b[:-2], score) for a, b, score in pairs]
    # An unseen word is spelled as the vocabulary is, since no n-gram may have a capital.
    lowers = vectors.subwords and not case_sensitive and all(w == lower(w) for w in vectors.words)
    fold = folding(vectors.words, case_sensitive)
    score = evaluate_pairs(vectors, pairs, fold, lambda w: spelling(lower(w) if lowers else w))
    if score.unseen:
        warn(f"{score.unseen:,} of the pairs have a word that is known by spelling alone")
    if score.answered < 2:
        raise W2VError(
            f"answered {score.answered} of {score.total} pairs, too few to correlate: "
            f"{name} lacks their words"
        )
    return score
