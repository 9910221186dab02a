"""Yields tables of predictions, for every word, or for a corpus's sentences or nodes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from w2vcli._native.text.words import UNKNOWN
from w2vcli.analysis.items.baselines import WAYS, Cooccurrence, by_popularity
from w2vcli.analysis.items.blend import Answers, Blend
from w2vcli.analysis.items.evaluation import Examiner
from w2vcli.analysis.items.prediction import Predictor
from w2vcli.analysis.items.questions import Questions
from w2vcli.analysis.links.ranking import Links
from w2vcli.analysis.lookup import token_rows
from w2vcli.analysis.occurrences import Occurrences
from w2vcli.analysis.top_k import Ranking, as_rankings
from w2vcli.api.shared.progress import Status
from w2vcli.basics.arrays import Ids, Ints, row_slices
from w2vcli.basics.csr import CSR, Prefixes
from w2vcli.basics.escapes import examples
from w2vcli.basics.parallel import matrix_map
from w2vcli.corpus.indexed import IndexedCorpus
from w2vcli.errors import W2VError, warn
from w2vcli.model.vectors import Vectors


class Prediction(NamedTuple):
    """One history and its answers."""

    id: str  # This is the group, the record's id, the line's number or the word.
    history: list[str]
    results: Ranking


def for_each_word(predictor: Predictor, threads: int, status: Status) -> Iterator[Prediction]:
    words = predictor.estimates.model.words

    def answer(some: slice) -> list[Prediction]:
        rows = np.arange(some.start, some.stop, dtype=np.uint32)
        rankings = predictor.rankings(CSR(np.arange(len(rows) + 1), rows))
        return [Prediction(w, [w], found) for w, found in zip(words[some], rankings, strict=True)]

    batches = matrix_map(answer, row_slices(len(words), 1, predictor.batch), threads)
    return _with_progress(batches, len(words), status)


def for_each_sentence(
    predictor: Predictor,
    corpus: IndexedCorpus,
    rows: Ids,
    share: float | None,
    threads: int,
    status: Status,
) -> Iterator[Prediction]:
    """This `share` of each score comes from counting the corpus."""
    blend, batch = None, predictor.batch
    if share:
        answers = Answers(predictor, corpus.words, rows)
        blend = _blend(predictor, answers, corpus, rows, share, threads, status)
        batch = answers.batch

    def answer(some: slice) -> list[Prediction]:
        sentences = corpus[some]
        tokens = [corpus.words[id] for id in sentences.members.tolist()]
        starts = sentences.starts.tolist()
        if blend:
            rankings = as_rankings(answers.words, *blend.best(Prefixes.of(sentences)))
        else:
            rankings = predictor.rankings(sentences.as_rows(rows))
        found = zip(corpus.names[some], starts, starts[1:], rankings, strict=False)
        return [
            Prediction(id, tokens[start:stop], ranking)
            for id, start, stop, ranking in found
            if start < stop or predictor.fallback
        ]

    return _with_progress(matrix_map(answer, corpus.runs(batch), threads), len(corpus), status)


def _blend(
    predictor: Predictor,
    answers: Answers,
    corpus: IndexedCorpus,
    rows: Ids,
    share: float,
    threads: int,
    status: Status,
) -> Blend:
    """Counts the whole corpus, in the way that `evaluate` would find best."""
    sentences = corpus[0 : len(corpus)]
    if not (sentences.lengths > 1).any():
        raise W2VError("`blend` has nothing to count: no sentence of the corpus has two tokens")
    questions = Questions.of_last_tokens(sentences, len(rows))
    way = Examiner(questions, predictor, threads, status.update).best_counting()[0]
    ranks = by_popularity(corpus.counts)
    text, rules = Occurrences(sentences.as_rows(ranks)), (predictor.count, predictor.keep_seen)
    counted = Cooccurrence(text, WAYS[way], *rules, threads)
    return Blend(predictor, answers, rows, counted, ranks, share)


def for_each_node(
    links: Links, share: float | None, threads: int, status: Status
) -> Iterator[Prediction]:
    nodes, words = links.answers.columns, links.answers.words

    def answer(some: slice) -> list[Prediction]:
        rankings = as_rankings(words, *links.predictions(nodes[some], share))
        names = (words[node] for node in nodes[some].tolist())
        return [Prediction(n, [n], found) for n, found in zip(names, rankings, strict=True)]

    return _with_progress(matrix_map(answer, links.batches(nodes), threads), len(nodes), status)


def known_rows(
    words: list[str], counts: Ints, vectors: Vectors, needs_any: bool = True, skips: bool = True
) -> Ids:
    """Returns the model's row for each of a corpus's words, and warns of those without one."""
    rows = token_rows(vectors, words)
    if needs_any and not len(rows):
        raise W2VError("the corpus is empty: it holds no words")
    unknown = np.flatnonzero(rows == UNKNOWN)
    unknown = unknown[np.argsort(-counts[unknown], kind="stable")]
    some = examples([words[id] for id in unknown[:10]])
    if needs_any and len(unknown) == len(rows):
        raise W2VError(
            f"the model knows none of the corpus's tokens, such as {some}; "
            "does it need `field`, `separator` or `tokenize`?"
        )
    if len(unknown) and skips:
        warn(
            f"skipped {counts[unknown].sum():,} of {counts.sum():,} tokens, which "
            f"the model does not know: {some}"
        )
    return rows


def _with_progress(
    batches: Iterator[list[Prediction]], total: int, status: Status
) -> Iterator[Prediction]:
    done = unanswered = 0
    for batch in batches:
        status.update(f"{done:,} of {total:,} histories", done / total)
        done += len(batch)
        unanswered += sum(not prediction.results for prediction in batch)
        yield from batch
    if unanswered:
        warn(f"{unanswered:,} of {done:,} histories have no known item, or no answer left")
    status.line(f"predicted for {done - unanswered:,} histories")
