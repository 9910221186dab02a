"""Histories from a caller, and tables of predictions."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from w2vcli._native.words import UNKNOWN
from w2vcli.analysis.items.prediction import Predictor
from w2vcli.analysis.neighbors import Ranking
from w2vcli.api.progress import Status
from w2vcli.api.threads import matrix_threads
from w2vcli.api.word_lists import examples
from w2vcli.arrays import Ids, row_blocks
from w2vcli.corpus.indexed import NumberedCorpus
from w2vcli.csr import Lists
from w2vcli.errors import W2VError, warn
from w2vcli.parallel import ordered_map


class Prediction(NamedTuple):
    id: str  # the group, the record's id, the line's number or the word
    history: list[str]
    results: Ranking


def for_each_word(predictor: Predictor, threads: int, status: Status) -> Iterator[Prediction]:
    words = predictor.estimates.model.words

    def answer(some: slice) -> list[Prediction]:
        rows = np.arange(some.start, some.stop, dtype=np.uint32)
        rankings = predictor.rankings(Lists(np.arange(len(rows) + 1), rows))
        return [Prediction(w, [w], found) for w, found in zip(words[some], rankings, strict=True)]

    batches = ordered_map(answer, row_blocks(len(words), 1, predictor.batch), threads)
    return _in_turn(batches, len(words), status)


def for_each_sentence(
    predictor: Predictor, corpus: NumberedCorpus, rows: Ids, threads: int, status: Status
) -> Iterator[Prediction]:
    def answer(some: slice) -> list[Prediction]:
        sentences = corpus[some]
        tokens = [corpus.words[id] for id in sentences.members.tolist()]
        starts, rankings = sentences.starts.tolist(), predictor.rankings(sentences.as_rows(rows))
        found = zip(corpus.names[some], starts, starts[1:], rankings, strict=False)
        return [Prediction(id, tokens[a:b], ranking) for id, a, b, ranking in found if a < b]

    return _in_turn(ordered_map(answer, corpus.runs(predictor.batch), threads), len(corpus), status)


def known_rows(corpus: NumberedCorpus, index: dict[str, int]) -> Ids:
    """Each of the corpus's words as a row of the model. Says which are not."""
    rows = corpus.rows_in(index)
    if not len(rows):
        raise W2VError("the corpus is empty: it holds no words")
    unknown = np.flatnonzero(rows == UNKNOWN)
    unknown = unknown[np.argsort(-corpus.counts[unknown], kind="stable")]
    some = examples([corpus.words[id] for id in unknown[:10]])
    if len(unknown) == len(rows):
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


def _in_turn(
    batches: Iterator[list[Prediction]], total: int, status: Status
) -> Iterator[Prediction]:
    done = unanswered = 0
    with matrix_threads(1):  # each of our threads has a product of its own
        for batch in batches:
            status.update(f"{done:,} of {total:,} histories", done / total)
            done, unanswered = done + len(batch), unanswered + sum(not p.results for p in batch)
            yield from batch
    if unanswered:
        warn(f"{unanswered:,} of {done:,} histories have no known item, or no answer left")
    status.line(f"predicted for {done - unanswered:,} histories")
