"""Scores a model's predictions of the next item, or of a graph's hidden edges."""

import datetime
from typing import Any

import numpy as np

from w2vcli.analysis.estimates import Estimates
from w2vcli.analysis.items.evaluation import Examiner
from w2vcli.analysis.items.leaks import has_seen_answers
from w2vcli.analysis.items.prediction import Predictor
from w2vcli.analysis.items.questions import Questions
from w2vcli.analysis.items.scores import USUAL_BLEND, Evaluation, Outcome
from w2vcli.analysis.links import evaluation as link_evaluation
from w2vcli.analysis.links.ranking import Links
from w2vcli.api.load import VectorsOrPath, vectors_of
from w2vcli.api.objects.predictions import known_rows
from w2vcli.api.objects.word_vectors import require_model
from w2vcli.api.shared.arguments import CORPUS_OPTIONS, EDGE_OPTIONS, documented
from w2vcli.api.shared.given_corpus import GivenCorpus
from w2vcli.api.shared.progress import Status
from w2vcli.basics.parallel import matrix_threads
from w2vcli.config import checks
from w2vcli.corpus.given import Corpus
from w2vcli.corpus.graphs.hold_out import hide_edges
from w2vcli.errors import SettingsError, W2VError
from w2vcli.model.vectors import Vectors

MOST_REPEATS = 0.1  # With more answers in their history, `keep_seen` decides who wins.
USUAL_HOLD_OUT = 0.1


@documented(CORPUS_OPTIONS | EDGE_OPTIONS)
def evaluate(
    model: VectorsOrPath,
    corpus: Corpus,
    *,
    n: int = 10,
    keep_seen: bool | None = None,
    allow_leak: bool = False,
    decay: float | None = None,
    blend: float | None = None,
    since: str | float | datetime.date | None = None,
    threads: int | None = None,
    progress: bool | Status = False,
    **options: Any,
) -> Evaluation:
    """Scores the model's predictions beside two counting baselines and a blend.

    It asks for each sentence's last token, or in a sorted log for each event from `since` on. The
    model of a graph is asked for the edges that `hold_out_edges` hid from it.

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
    blend = None if blend is None else checks.real("blend", blend, 0, 1)
    share = USUAL_BLEND if blend is None else blend
    with matrix_threads(1):
        if not trained.settings.graph:
            is_undecided = keep_seen is None
            found = _next_items(predictor, vectors, given, share, allow_leak, is_undecided, since)
        elif decay is not None or since is not None:
            raise SettingsError(
                "`decay` and `since` are for sentences, and not for a graph's edges"
            )
        else:
            found = _hidden_edges(predictor, vectors, given, share, allow_leak)
    given.status.clear()
    outcome, is_leak = found
    result = outcome.evaluation(predictor.count, blend)
    if is_leak:
        result.verdict += " But the model has seen the answers, so its score is too high."
    elif is_leak is None:
        result.verdict += (
            " This holds unless the model has seen the answers, which w2v cannot tell."
        )
    if not is_leak:
        flags = " --keep-seen" * predictor.keep_seen
        flags += f" --blend {result.best_share:g}" * bool(result.best_share)
        result.verdict += f" To serve the best: w2v predict MODEL --corpus CORPUS{flags}"
    return result


def _next_items(
    predictor: Predictor,
    vectors: Vectors,
    given: GivenCorpus,
    share: float,
    allow_leak: bool,
    minds_repeats: bool,
    since: object,
) -> tuple[Outcome, bool | None]:
    """Returns the outcome, and whether the model has seen the answers."""
    indexed = given.indexed(vectors, since=since, by_record=since is not None)
    since = indexed.reading.since
    rows = known_rows(indexed.words, indexed.counts, vectors)
    ask = Questions.of_later_parts if since else Questions.of_last_tokens
    questions = ask(indexed[0 : len(indexed)], len(rows))
    if not questions.answered(rows):
        raise _unanswerable(len(questions))
    counts = questions.counts, indexed.counts
    is_leak = has_seen_answers(
        predictor.estimates.model, rows, *counts, indexed.period, bool(since)
    )
    if is_leak and not allow_leak:
        raise _leak(f"`before={since!r}`" if since else "`hold_out_last`")
    if minds_repeats and questions.repeats > MOST_REPEATS * len(questions):
        raise W2VError(
            f"{questions.repeats / len(questions):.0%} of the answers are in their history; use "
            "`keep_seen` if items may come again, or `keep_seen=False` to count those as misses"
        )
    examiner = Examiner(questions, predictor, given.threads, given.status.update)
    return examiner.outcome(indexed.words, rows, share), is_leak


def _hidden_edges(
    predictor: Predictor, vectors: Vectors, given: GivenCorpus, share: float, allow_leak: bool
) -> tuple[Outcome, bool]:
    model = predictor.estimates.model
    settings = model.settings
    if (is_leak := not settings.hold_out_edges) and not allow_leak:
        raise _leak(f"`hold_out_edges={USUAL_HOLD_OUT}`")
    listed = given.edges(model, vectors)
    rows = known_rows(listed.nodes, listed.uses(), vectors)
    hidden = hide_edges(listed, settings.hold_out_edges or USUAL_HOLD_OUT, settings)
    if not len(hidden):
        raise W2VError(
            "none of these edges was hidden from the model; give all edges, or train with a larger "
            "`hold_out_edges`"
        )
    links = Links(predictor, listed, rows)
    how = settings.directed, len(vectors), share, given.threads, given.status.update
    outcome = link_evaluation.outcome(links, links.answers.columns[hidden], *how)
    if not outcome.answered:
        raise _unanswerable(len(hidden))
    return outcome, is_leak


def _leak(cure: str) -> W2VError:
    return W2VError(
        f"the model has seen the answers, so its score would be too high; train it with {cure}, "
        "and so any model that it goes on from, or give `allow_leak` to insist"
    )


def _unanswerable(questions: int) -> W2VError:
    return W2VError(
        f"the model can answer none of the {questions:,} questions: it knows no answer together "
        "with its history; was it trained on other items?"
    )
