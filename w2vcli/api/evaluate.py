"""Scores a model's predictions of the next item."""

import datetime
from typing import Any

import numpy as np

from w2vcli.analysis.estimates import Estimates
from w2vcli.analysis.items import evaluation
from w2vcli.analysis.items.evaluation import Evaluation
from w2vcli.analysis.items.leaks import has_seen_answers
from w2vcli.analysis.items.prediction import Predictor
from w2vcli.analysis.items.questions import Questions
from w2vcli.api.load import VectorsOrPath, vectors_of
from w2vcli.api.objects.predictions import known_rows
from w2vcli.api.objects.word_vectors import require_model
from w2vcli.api.shared.arguments import CORPUS_OPTIONS, documented
from w2vcli.api.shared.given_corpus import GivenCorpus
from w2vcli.api.shared.progress import Status
from w2vcli.basics.parallel import matrix_threads
from w2vcli.config import checks
from w2vcli.corpus.given import Corpus
from w2vcli.errors import W2VError

MOST_REPEATS = 0.1  # With more answers in their history, `keep_seen` decides who wins.


@documented(CORPUS_OPTIONS)
def evaluate(
    model: VectorsOrPath,
    corpus: Corpus,
    *,
    n: int = 10,
    keep_seen: bool | None = None,
    allow_leak: bool = False,
    decay: float | None = None,
    since: str | float | datetime.date | None = None,
    threads: int | None = None,
    progress: bool | Status = False,
    **options: Any,
) -> Evaluation:
    """Scores the model's predictions beside two counting baselines.

    It asks for each sentence's last token, or in a sorted log for each event from `since` on.

    Args:
        n: An answer is a hit if it is among this many.
        keep_seen: Allow answers that are in the history. If many are, this must be given.
        allow_leak: Score a model that has seen the answers.
        since: Ask for each event from this value of `order_by` on.
    """
    allow_leak = checks.flag("allow_leak", allow_leak or False)
    given = GivenCorpus(corpus, options, threads, progress)
    trained, vectors = require_model(vectors_of(model, given.decoding, whole=True), "evaluate")
    everything = np.ones(len(vectors), bool)
    predictor = Predictor(Estimates(trained), everything, n, decay, keep_seen or False)
    is_graph, by_time = trained.settings.graph, since is not None
    indexed = given.indexed(vectors, are_edges=is_graph, since=since, by_record=by_time)
    since = indexed.reading.since
    rows = known_rows(indexed, vectors)
    ask = Questions.of_later_parts if since else Questions.of_last_tokens
    questions = ask(indexed[0 : len(indexed)], len(rows))
    if not questions.answered(rows):
        raise W2VError(
            f"the model can answer none of the {len(questions):,} questions: it knows no answer "
            "together with its history; was it trained on other items?"
        )
    is_leak = has_seen_answers(
        trained, rows, questions.counts, indexed.counts, indexed.period, bool(since)
    )
    if is_leak and not allow_leak:
        cure = f"`before={since!r}`" if since else "`hold_out_last`"
        raise W2VError(
            f"the model has seen the answers, so its score would be too high; train it with "
            f"{cure}, and so any model that it goes on from, or give `allow_leak` to insist"
        )
    if keep_seen is None and questions.repeats > MOST_REPEATS * len(questions):
        raise W2VError(
            f"{questions.repeats / len(questions):.0%} of the answers are in their history; use "
            "`keep_seen` if items may come again, or `keep_seen=False` to count those as misses"
        )
    with matrix_threads(1):
        result = evaluation.evaluate(predictor, questions, rows, given.threads, given.status.update)
    given.status.clear()
    if is_leak:
        result.verdict += " But the model has seen the answers, so its score is too high."
    elif is_leak is None:
        result.verdict += (
            " This holds unless the model has seen the answers, which w2v cannot tell."
        )
    return result
