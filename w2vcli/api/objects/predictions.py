"""Yields tables of predictions, for every word or for each sentence of a corpus."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from w2vcli._native.text.words import UNKNOWN
from w2vcli.analysis.items.prediction import Predictor
from w2vcli.analysis.lookup import token_rows
from w2vcli.analysis.top_k import Ranking
from w2vcli.api.shared.progress import Status
from w2vcli.basics.arrays import Ids, row_slices
from w2vcli.basics.csr import CSR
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
    predictor: Predictor, corpus: IndexedCorpus, rows: Ids, threads: int, status: Status
) -> Iterator[Prediction]:
    def answer(some: slice) -> list[Prediction]:
        sentences = corpus[some]
        tokens = [corpus.words[id] for id in sentences.members.tolist()]
        starts = sentences.starts.tolist()
        rankings = predictor.rankings(sentences.as_rows(rows))
        found = zip(corpus.names[some], starts, starts[1:], rankings, strict=False)
        return [
            Prediction(id, tokens[start:stop], ranking)
            for id, start, stop, ranking in found
            if start < stop or predictor.fallback
        ]

    return _with_progress(
        matrix_map(answer, corpus.runs(predictor.batch), threads), len(corpus), status
    )


def known_rows(corpus: IndexedCorpus, vectors: Vectors, needs_any: bool = True) -> Ids:
    """Returns the model's row for each of the corpus's words, and warns of those without one."""
    rows = token_rows(vectors, corpus.words)
    if needs_any and not len(rows):
        raise W2VError("the corpus is empty: it holds no words")
    unknown = np.flatnonzero(rows == UNKNOWN)
    unknown = unknown[np.argsort(-corpus.counts[unknown], kind="stable")]
    some = examples([corpus.words[id] for id in unknown[:10]])
    if needs_any and len(unknown) == len(rows):
        raise W2VError(
            f"the model knows none of the corpus's tokens, such as {some}; "
            "does it need `field`, `separator` or `tokenize`?"
        )
    if len(unknown):
        warn(
            f"skipped {corpus.counts[unknown].sum():,} of {corpus.counts.sum():,} tokens, which "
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
