"""Scores a model's predictions of the next item."""

import datetime

import numpy as np

from w2vcli._native.words import UNKNOWN
from w2vcli.analysis.estimates import Estimates
from w2vcli.analysis.items import evaluation
from w2vcli.analysis.items.evaluation import Evaluation
from w2vcli.analysis.items.questions import Questions
from w2vcli.api.arguments import Unpack, refuse_unknown, with_keywords
from w2vcli.api.corpus_options import CorpusOptions
from w2vcli.api.load import VectorsOrPath, contents_of, require_model
from w2vcli.api.predictions import known_rows, make_predictor
from w2vcli.api.progress import Status, status_for
from w2vcli.arrays import Ids, Ints
from w2vcli.corpus.given import Corpus
from w2vcli.corpus.indexed import IndexedCorpus
from w2vcli.errors import warn
from w2vcli.model import Model
from w2vcli.parallel import matrix_threads, thread_count
from w2vcli.reading import ReadingKeywords

REPEATS_WARNING = 0.1


@with_keywords(ReadingKeywords)
def evaluate(
    model: VectorsOrPath,
    corpus: Corpus,
    *,
    n: int = 10,
    keep_seen: bool = False,
    decay: float | None = None,
    since: str | float | datetime.date | None = None,
    threads: int | None = None,
    progress: bool | Status = False,
    **options: Unpack[ReadingKeywords],
) -> Evaluation:
    """Scores the model's predictions beside two counting baselines.

    It asks for each sentence's last token, or in a sorted log for each event from `since` on.
    """
    refuse_unknown(evaluate, options)
    given = CorpusOptions(options)
    sources = given.sources(corpus)
    status = status_for(progress)
    trained, vectors = require_model(contents_of(model, given.decoding, whole=True), "evaluate")
    threads = thread_count(threads)
    everything = np.ones(len(vectors), bool)
    predictor = make_predictor(Estimates(trained), n, decay, everything, keep_seen)
    reading = given.reading(trained.reading, sources, since=since, by_record=since is not None)
    indexed = IndexedCorpus(sources, reading, threads, status.reading)
    rows = known_rows(indexed, vectors)
    ask = Questions.of_later_parts if reading.since else Questions.of_last_tokens
    questions = ask(indexed[0 : len(indexed)], len(rows))
    last, period = trained.last_event, indexed.period
    if not (last and period and last.precedes(period.first)):
        _warn_of_leaks(trained, rows, questions.counts, reading.since)
    with matrix_threads(1):
        result = evaluation.evaluate(predictor, questions, rows, threads, status.update)
    status.clear()
    if not keep_seen and result.repeats > REPEATS_WARNING * result.total:
        warn(
            f"{result.repeats / result.total:.0%} of the answers are in their history, and so "
            "cannot be found; if items may come again, use `keep_seen`"
        )
    return result


def _warn_of_leaks(model: Model, rows: Ids, counts: Ints, since: str | None) -> None:
    """Warns if a model that is not known to be older than the answers may have seen them.

    `hold_out_last` alone does not rule that out: the model's text may go further than this corpus.
    So the counts are compared too.
    """
    expected = np.zeros(len(model.words), np.int64)
    known = rows != UNKNOWN
    expected[rows[known]] = counts[known]
    runs = model.vocabulary.counts.sum() // max(expected.sum(), 1)
    if since:
        warn(
            "the model may have seen the answers, which would make its score too high; "
            f"train it with `before={since!r}`, and so any model that it goes on from"
        )
    elif not model.settings.hold_out_last:
        warn(
            "the model may have seen the answers, which would make its score too high; "
            "train it with `hold_out_last`, and so any model that it goes on from"
        )
    elif (model.vocabulary.counts != runs * expected).any():
        warn(
            "the model may have seen the answers: it held out last tokens, "
            "but its counts are not those of this corpus without them"
        )
