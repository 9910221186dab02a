"""`compute-accuracy`: scores the analogy questions on standard input by the original's rules."""

import string
import sys

import numpy as np

from w2vcli.analysis.queries.analogy import SectionScore, evaluate
from w2vcli.cli.original import prompt
from w2vcli.config import limits
from w2vcli.config.reading import RAW_BYTES
from w2vcli.errors import SettingsError
from w2vcli.formats.testsets import read_questions

SEMANTIC_SECTIONS = 5  # The original counts the first five sections as semantic.
ASCII_UPPER = str.maketrans(string.ascii_lowercase, string.ascii_uppercase)


def program() -> None:
    """Runs `compute-accuracy FILE [THRESHOLD]`, which uses the file's first THRESHOLD words."""
    limit = sys.argv[2] if len(sys.argv) > 2 else "0"
    if not limit.isdecimal():
        raise SettingsError(f"the threshold is a number of words, or 0 for all, not {limit!r}")
    if not (unit := prompt.open_vectors("compute-accuracy <FILE> <threshold> < questions")):
        return
    scores = evaluate(
        unit.take(slice(int(limit) or None)),
        read_questions("-", RAW_BYTES),
        lambda word: word.translate(ASCII_UPPER),
        original_rules=True,
        threads=limits.usable_cpus(),
    )
    for done, score in enumerate(scores, 1):
        answered = score.answered or 1  # The original shows an empty section as 0 / 1.
        semantic, syntactic = scores[:done][:SEMANTIC_SECTIONS], scores[SEMANTIC_SECTIONS:done]
        print(f"{score.name}:")
        print(
            f"ACCURACY TOP1: {_percent(score.correct, answered)} %  "
            f"({score.correct} / {answered})\n"
            f"Total accuracy: {_accuracy(scores[:done])} %   "
            f"Semantic accuracy: {_accuracy(semantic)} %   "
            f"Syntactic accuracy: {_accuracy(syntactic)} % "
        )
    total = SectionScore.sum("", scores)
    seen = _percent(total.answered, total.total)
    print(f"Questions seen / total: {total.answered} {total.total}   {seen} % ")


def _accuracy(scores: list[SectionScore]) -> str:
    total = SectionScore.sum("", scores)
    return _percent(total.correct, total.answered)


def _percent(part: int, whole: int) -> str:
    """Formats a percentage. It is computed in float32, so that it rounds as in the original."""
    return f"{np.float32(part) / np.float32(whole) * np.float32(100):.2f}" if whole else "-nan"
