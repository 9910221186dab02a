"""Evaluates next-item prediction, or link prediction on a graph's held-out edges.

A question is one test case: a history and the held-out item that followed it, which is called the
answer. In a graph, a question is a held-out edge. A leak means that the model was trained on the
answers.
"""

import datetime
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from w2vcli.analysis.estimates import Estimates
from w2vcli.analysis.recommend.by_model import ByModel
from w2vcli.analysis.recommend.catalog import Catalog
from w2vcli.analysis.recommend.common_neighbors import count_links, graph_of
from w2vcli.analysis.recommend.evaluation import Examiner
from w2vcli.analysis.recommend.leaks import has_seen_answers
from w2vcli.analysis.recommend.questions import Questions, count_repeats
from w2vcli.analysis.recommend.ranker import Ranker
from w2vcli.analysis.recommend.scores import NAMES, Evaluation, Outcome
from w2vcli.analysis.recommend.tuning import count_events
from w2vcli.api.load import VectorsOrPath, vectors_of
from w2vcli.api.objects.predictions import known_rows
from w2vcli.api.objects.word_vectors import require_model
from w2vcli.api.shared.arguments import CORPUS_OPTIONS, EDGE_OPTIONS, documented
from w2vcli.api.shared.given_corpus import GivenCorpus
from w2vcli.api.shared.progress import Status
from w2vcli.basics.arrays import Flags
from w2vcli.basics.csr import CSR
from w2vcli.basics.parallel import matrix_threads
from w2vcli.config import checks
from w2vcli.corpus.events.moments import ALL_TIED, Events
from w2vcli.corpus.given import Corpus
from w2vcli.corpus.graphs.hold_out import hide_edges
from w2vcli.errors import SettingsError, W2VError
from w2vcli.model.vectors import Vectors

# If more than this share of the held-out items also occur in their history, the order of the
# recommenders may depend on `keep_seen`, so the caller must set that option explicitly.
MOST_REPEATS = 0.1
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
    """Measures a model's next-item or link predictions, and compares them with baselines.

    The baselines recommend the most popular items, or the items that most often co-occur with the
    history. The *blend*, a weighted mean of the model's scores and the co-occurrence baseline's
    scores, is measured too.

    By default, each sentence's last token is predicted from the tokens before it, so train the
    model with `hold_out_last`. With `since`, every event of a sorted log from that time on is
    predicted, so train with `before`. Events with the same time, such as the items of one purchase,
    are not in each other's history. A graph model is tested on the edges that `hold_out_edges` kept
    out of its training.

    Args:
        corpus: The complete data, including the held-out part, in any form that `train` accepts.
        n: The cutoff of the hit rate and NDCG: the true item must be among the top `n`.
        keep_seen: Whether items of the history may be recommended again. It must be given if more
            than 10% of the held-out items also occur in their history. Otherwise it defaults to
            False.
        allow_leak: If True, score the model even if it was trained on the held-out data.
        blend: The weight of the co-occurrence baseline in the blend, from 0 to 1. By default the
            weight is tuned automatically, and the result's own `hit_rate`, `ndcg` and `auc`
            describe the model. If you give a weight above 0, those figures describe the blend.
        since: Test on the events whose `order_by` value is this or later.

    Returns:
        An `Evaluation` with `hit_rate`, `ndcg`, their 95% intervals, and for a graph `auc`. Its
        `model`, `blend` and `baselines` hold the same figures for each recommender, and its
        `verdict` says which recommender is best.

    Raises:
        SettingsError: An argument is invalid, or `decay` or `since` is given for a graph.
        W2VError: A file cannot be read, `model` is plain vectors, the corpus has no test case that
            the model can answer, `keep_seen` is needed, or the model was trained on the held-out
            data and `allow_leak` is False.
    """
    allow_leak = checks.flag("allow_leak", allow_leak or False)
    given = GivenCorpus(corpus, options, threads, progress)
    trained, vectors = require_model(vectors_of(model, given.decoding, whole=True), "evaluate")
    estimates = Estimates(trained)
    n, share = checks.whole("n", n), None if blend is None else checks.real("blend", blend, 0, 1)
    keep_seen = None if keep_seen is None else checks.flag("keep_seen", keep_seen)
    by_model = ByModel(estimates, decay)
    exam = _Exam(estimates, vectors, by_model, given, n, keep_seen, share, allow_leak)
    if trained.settings.graph and (decay is not None or since is not None):
        raise SettingsError("`decay` and `since` are for sentences, and not for a graph's edges")
    with matrix_threads(1):
        outcome, is_leak = exam.of_links() if trained.settings.graph else exam.of_items(since)
    given.status.clear()
    result = outcome.evaluation(n, is_of_blend=bool(share))
    if is_leak:
        result.verdict += " But the model has seen the answers, so its score is too high."
        return result
    if is_leak is None:
        result.verdict += (
            " This holds unless the model has seen the answers, which w2v cannot tell."
        )
    result.verdict += _advice(result, bool(keep_seen))
    return result


@dataclass(frozen=True)
class _Exam:
    """One evaluation, with its checked arguments.

    `of_items` and `of_links` return the outcome and whether the model was trained on the answers.
    None means that this could not be determined.
    """

    estimates: Estimates
    vectors: Vectors
    by_model: ByModel
    given: GivenCorpus
    n: int
    keep_seen: bool | None
    share: float | None
    allow_leak: bool

    def of_items(self, since: object) -> tuple[Outcome, bool | None]:
        """Tests next-item prediction on each sentence's last events, or on those from `since`."""
        given, model = self.given, self.estimates.model
        by_time = since is not None
        indexed = given.indexed(self.vectors, since=since, by_record=by_time, marks_moments=True)
        rows = known_rows(indexed.words, indexed.counts, self.vectors)
        catalog = Catalog(self.estimates, indexed.words, rows)
        events = indexed.events()
        events, is_hidden = _split_at_since(events) if by_time else (events, events.is_last)
        past_counts = np.bincount(events.sentences.members[~is_hidden], minlength=len(rows))
        events = replace(events, sentences=events.sentences.as_rows(catalog.ids))
        questions = Questions.of_events(events, is_hidden)
        if not len(questions):
            raise _nothing_to_ask(events, by_time)
        _require_answerable(questions, catalog, "items")
        counts = past_counts, indexed.counts
        is_leak = has_seen_answers(model, rows, *counts, indexed.period, by_time)
        if is_leak and not self.allow_leak:
            raise _leak(f"`before={indexed.reading.since!r}`" if by_time else "`hold_out_last`")
        repeats = count_repeats(events.sentences, questions)
        if self.keep_seen is None and repeats > MOST_REPEATS * len(questions):
            raise W2VError(
                f"{repeats / len(questions):.0%} of the held-out items already occur in their "
                "history; use `keep_seen` if items may come again, or `keep_seen=False` to count "
                "such repeats as misses"
            )
        # Some items occur only as the held-out last event of a sentence. A live system would not
        # have seen them yet, so they are candidates only if they are in the model's vocabulary.
        allowed = np.arange(len(catalog)) < catalog.known
        allowed[events.sentences.members[~(is_hidden & events.is_last)]] = True
        ranker = Ranker(self.n, allowed & catalog.may_answer, bool(self.keep_seen))
        counters = count_events(events.where(~is_hidden), ranker, *self._work)
        examiner = Examiner(self.by_model, counters, ranker, self.share)
        return examiner.outcome(questions, repeats, *self._work), is_leak

    def of_links(self) -> tuple[Outcome, bool | None]:
        """Tests link prediction on the held-out edges."""
        model = self.estimates.model
        settings = model.settings
        if (is_leak := not settings.hold_out_edges) and not self.allow_leak:
            raise _leak(f"`hold_out_edges={USUAL_HOLD_OUT}`")
        listed = self.given.edges(model, self.vectors)
        rows = known_rows(listed.nodes, listed.uses(), self.vectors, is_graph=True)
        catalog = Catalog(self.estimates, listed.nodes, rows)
        hidden = hide_edges(listed, settings.hold_out_edges or USUAL_HOLD_OUT, settings)
        if not len(hidden := catalog.ids[hidden]):
            raise W2VError(
                "none of these edges was hidden from the model; give all edges, or train with a "
                "larger `hold_out_edges`"
            )
        graph = graph_of(listed, catalog, settings.directed)
        _require_answerable(questions := Questions.of_edges(hidden), catalog, "nodes")
        rules = bool(self.keep_seen), catalog.on_second_side, graph.neighbors
        ranker = Ranker(self.n, catalog.may_answer, *rules)
        links = hidden if settings.directed else np.concatenate([hidden, hidden[:, ::-1]])
        links = links[np.argsort(links[:, 0], kind="stable")]
        examiner = Examiner(self.by_model, count_links(graph, ranker), ranker, self.share, links)
        return examiner.outcome(questions, 0, *self._work), is_leak

    @property
    def _work(self) -> tuple[int, Callable[[str, float], None]]:
        return self.given.threads, self.given.status.update


def _split_at_since(parts: Events) -> tuple[Events, Flags]:
    """Rejoins the sentences that the reader split in two at `since`.

    In `parts`, each sentence is two consecutive lists: its events before `since`, and its events
    from `since` on. Returns the whole sentences, and a mask of the events from `since` on.
    """
    lists = parts.sentences
    is_later = np.repeat(np.arange(len(lists)) % 2 == 1, lists.lengths)
    if is_later.all():
        raise W2VError(
            "no event comes before `since`, so the baselines have nothing to count; "
            "give the earlier events too"
        )
    sentences = CSR(lists.starts[::2], lists.members)
    return Events(sentences, parts.opens, Events.last_moments(sentences, parts.opens)), is_later


def _advice(result: Evaluation, keep_seen: bool) -> str:
    """Returns the sentences that end the verdict.

    They name the recommender with the highest hit rate, and give a `w2v predict` command that makes
    its recommendations. `w2v predict` cannot run every baseline. If such a baseline has won, the
    command is for the best of the recommenders that `w2v predict` can run.
    """
    rows = result.rows
    ranked = sorted(rows, key=lambda name: (-rows[name].hit_rate, -rows[name].ndcg))
    shares = {"model": 0, "blend": result.blend_share} | ({} if keep_seen else {"cooccurrence": 1})
    served = next(name for name in ranked if name in shares)
    command = ["w2v predict MODEL --corpus CORPUS", *(["--keep-seen"] if keep_seen else [])]
    command += [f"--blend {shares[served]:g}"] if shares[served] else []
    advice = f" Of all rows, {NAMES[ranked[0]]} has the highest hit rate."
    if served != ranked[0]:
        advice += f" Of the recommenders that w2v predict can run, {NAMES[served]} is the best."
    return f"{advice} To serve the best: {' '.join(command)}"


def _nothing_to_ask(events: Events, by_time: bool) -> W2VError:
    if by_time:
        return W2VError(
            "there is nothing to predict: no event from `since` on has an earlier event in its "
            "sentence to serve as a history"
        )
    if (events.sentences.lengths > 1).any():
        return W2VError(f"there is nothing to predict: {ALL_TIED}")
    return W2VError(
        "no sentence has two tokens, so there is nothing to predict; "
        "for a log with an event on each line, use `field` and `group_by`"
    )


def _leak(fix: str) -> W2VError:
    return W2VError(
        f"the model has seen the answers, so its score would be too high; train it with {fix}, "
        "and do the same for any model that it was fine-tuned from, or give `allow_leak` to "
        "override this check"
    )


def _require_answerable(questions: Questions, catalog: Catalog, kind: str) -> None:
    if not questions.answerable(catalog.known):
        lacks = (
            "a node of each held-out edge"
            if kind == "nodes"
            else "the held-out item or the whole history in each case"
        )
        raise W2VError(
            f"the model can answer none of the {len(questions):,} questions (test cases), because "
            f"its vocabulary lacks {lacks}; was it trained on other {kind}?"
        )
