"""Scores vectors on a file of analogy questions or of word pairs."""

import re
from dataclasses import dataclass

from w2vcli.analysis.lookup import folding, ngram_form
from w2vcli.analysis.queries.analogy import SectionScore, evaluate
from w2vcli.analysis.queries.similarity import PairsScore, evaluate_pairs
from w2vcli.basics.parallel import matrix_threads
from w2vcli.errors import W2VError, warn
from w2vcli.formats.testsets import Section
from w2vcli.model.vectors import Vectors

TAGGED = re.compile(r".+-[nvj]")  # The MEN test set tags each word's part of speech: sun-n.


@dataclass
class AnalogyScore(SectionScore):
    """The result of `score_analogies`: the totals over all questions, and each section's score.

    Attributes:
        name: Always "total".
        correct: The number of questions that were answered correctly.
        answered: The number of questions whose four words are all known.
        total: The number of questions in the file.
        accuracy: `correct` divided by `answered`.
        sections: The same figures for each section of the file.
    """

    sections: list[SectionScore]


def score_analogies(
    vectors: Vectors, sections: list[Section], case_sensitive: bool, method: str, threads: int
) -> AnalogyScore:
    """Scores the `sections` of a question file, as `WordVectors.score_analogies` describes.

    Raises:
        W2VError: No question has all four of its words in `vectors`.
    """
    fold = folding(vectors.words, case_sensitive)
    with matrix_threads(1):  # The search has threads of its own.
        scores = evaluate(vectors, sections, fold, method=method, threads=threads)
    total = SectionScore.sum("total", scores)
    if not total.answered:
        raise W2VError(
            f"answered 0 of {total.total} questions: none has all four words among the first "
            f"{len(vectors):,} of {vectors.name}; check `limit` and `case_sensitive`"
        )
    return AnalogyScore(total.name, total.correct, total.answered, total.total, scores)


def score_pairs(
    vectors: Vectors, pairs: list[tuple[str, str, float]], case_sensitive: bool
) -> PairsScore:
    """Correlates cosines with the ratings in `pairs`, which are (word, word, rating) tuples.

    Part-of-speech tags, as in sun-n, are removed if every word has one and the vocabulary holds
    none of the tagged words.

    Raises:
        W2VError: Fewer than two pairs have vectors for both words.
    """
    words = {word for a, b, _ in pairs for word in (a, b)}
    if all(map(TAGGED.fullmatch, words)) and words.isdisjoint(vectors.index):
        pairs = [(a[:-2], b[:-2], score) for a, b, score in pairs]
    fold = folding(vectors.words, case_sensitive)
    score = evaluate_pairs(vectors, pairs, fold, ngram_form(vectors, case_sensitive))
    if score.unseen:
        warn(
            f"{score.unseen:,} of the pairs have an out-of-vocabulary word, whose vector is built "
            "from character n-grams"
        )
    if score.answered < 2:
        raise W2VError(
            f"answered {score.answered} of {score.total} pairs, too few to correlate: "
            f"{vectors.name} lacks their words"
        )
    return score
