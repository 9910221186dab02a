"""Computes predictions, for one history or as a table for a vocabulary, a corpus or a graph.

A history is the sequence of items, oldest first, from which the next item is predicted. In link
prediction, the history is a single node.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from w2vcli._native.text.words import UNKNOWN
from w2vcli.analysis.lookup import token_rows
from w2vcli.analysis.recommend.blend import Blend
from w2vcli.analysis.recommend.by_model import ByModel
from w2vcli.analysis.recommend.catalog import Catalog
from w2vcli.analysis.recommend.common_neighbors import count_links
from w2vcli.analysis.recommend.counting import Counters
from w2vcli.analysis.recommend.ranker import Ranker
from w2vcli.analysis.recommend.recommender import Recommender
from w2vcli.analysis.recommend.tuning import count_events
from w2vcli.analysis.top_k import Ranking, as_rankings
from w2vcli.api.shared.progress import Status
from w2vcli.basics.arrays import Ids, Ints, row_slices
from w2vcli.basics.csr import Prefixes
from w2vcli.basics.escapes import examples
from w2vcli.basics.parallel import matrix_map
from w2vcli.corpus.graphs.graph import Graph
from w2vcli.corpus.indexed import IndexedCorpus
from w2vcli.errors import W2VError, warn
from w2vcli.model.vectors import Vectors


class Prediction(NamedTuple):
    """One row of `prediction_table`: a history and its predictions.

    Attributes:
        id: The history's name: its `group_by` value, its `id` field or its line number. In a table
            with a row for every word or node, it is that word or node.
        history: The items of the history, oldest first.
        results: The predictions as (item, probability) pairs, the most likely first.
    """

    id: str
    history: list[str]
    results: Ranking


@dataclass(frozen=True)
class Predictor:
    """A recommender, combined with the caller's rules about which answers are allowed.

    Attributes:
        catalog: All items: the model's words, followed by the items that only the corpus has.
        recommender: Scores the items for a history.
        ranker: Picks the best-scoring items among the allowed ones.
        fallback: Scores the items for a history that `recommender` cannot answer, or None.
    """

    catalog: Catalog
    recommender: Recommender
    ranker: Ranker
    fallback: Recommender | None

    def with_counts(
        self, corpus: IndexedCorpus, share: float, threads: int, status: Status
    ) -> "Predictor":
        """Returns a predictor that blends the model with the co-occurrence counts of `corpus`.

        The scores from the counts get the weight `share`, and the model's scores 1 - `share`.

        Raises:
            W2VError: No sentence of the corpus has two tokens.
        """
        events = corpus.events()
        if not (events.sentences.lengths > 1).any():
            raise W2VError("`blend` has nothing to count: no sentence of the corpus has two tokens")
        events = replace(events, sentences=events.sentences.as_rows(self.catalog.ids))
        return self._blended(count_events(events, self.ranker, threads, status.update), share)

    def with_graph(self, graph: Graph, share: float | None) -> "Predictor":
        """Returns a predictor of new links, which knows the existing links of `graph`.

        If `share` is given, that share of each score comes from counting common neighbours.
        """
        linked = replace(self, ranker=replace(self.ranker, links=graph.neighbors))
        return linked._blended(count_links(graph, linked.ranker), share) if share else linked

    def _blended(self, counters: Counters, share: float) -> "Predictor":
        assert isinstance(self.recommender, ByModel)
        return replace(self, recommender=Blend(self.recommender, counters, share))

    def rankings(self, histories: Prefixes) -> list[Ranking]:
        """Returns the best (item, probability) pairs for each history of catalog ids."""
        found = self.ranker.recommend(self.recommender, histories, self.fallback)
        return as_rankings(self.catalog.words, *found)

    def for_each_item(
        self, items: Ids, kind: str, threads: int, status: Status
    ) -> Iterator[Prediction]:
        """Yields a prediction for each item, with that item alone as the history.

        Args:
            items: Catalog ids.
            kind: What messages call the items: "nodes" or "histories".
            threads: The number of threads.
            status: Shows the progress.
        """

        def answer(some: slice) -> list[Prediction]:
            names = [self.catalog.words[item] for item in items[some].tolist()]
            rankings = self.rankings(Prefixes.of_each(items[some]))
            return [Prediction(n, [n], found) for n, found in zip(names, rankings, strict=True)]

        batches = matrix_map(answer, row_slices(len(items), 1, self._batch), threads)
        return _with_progress(batches, len(items), kind, status)

    def for_each_sentence(
        self, corpus: IndexedCorpus, threads: int, status: Status
    ) -> Iterator[Prediction]:
        """Yields a prediction for each sentence of the corpus, with the sentence as the history.

        An empty sentence is skipped, unless there is a fallback.
        """

        def answer(some: slice) -> list[Prediction]:
            sentences = corpus[some]
            tokens = [corpus.words[id] for id in sentences.members.tolist()]
            starts = sentences.starts.tolist()
            rankings = self.rankings(Prefixes.of(sentences.as_rows(self.catalog.ids)))
            found = zip(corpus.names[some], starts, starts[1:], rankings, strict=False)
            return [
                Prediction(id, tokens[start:stop], ranking)
                for id, start, stop, ranking in found
                if start < stop or self.fallback
            ]

        batches = matrix_map(answer, corpus.runs(self._batch), threads)
        return _with_progress(batches, len(corpus), "histories", status)

    @property
    def _batch(self) -> int:
        return self.recommender.batch(self.ranker.count)


def known_rows(
    words: list[str],
    counts: Ints,
    vectors: Vectors,
    needs_any: bool = True,
    skips: bool = True,
    is_graph: bool = False,
) -> Ids:
    """Looks up a corpus's distinct words in a model.

    Args:
        words: The corpus's distinct words, or a graph's nodes.
        counts: How often each of `words` occurs.
        vectors: The model's vectors.
        needs_any: Whether it is an error if the model knows none of the words.
        skips: Whether the caller will skip unknown words. If so, this function warns about them.
        is_graph: Whether messages should speak of nodes instead of tokens.

    Returns:
        The model's row for each word, or UNKNOWN.

    Raises:
        W2VError: `needs_any` is set, and the corpus is empty or has no known word.
    """
    rows = token_rows(vectors, words)
    if needs_any and not len(rows):
        raise W2VError("the corpus is empty: it holds no words")
    unknown = np.flatnonzero(rows == UNKNOWN)
    unknown = unknown[np.argsort(-counts[unknown], kind="stable")]
    some = examples([words[id] for id in unknown[:10]])
    if needs_any and len(unknown) == len(rows):
        what = "graph's nodes" if is_graph else "corpus's tokens"
        options = "`ends` or `separator`" if is_graph else "`field`, `separator` or `tokenize`"
        raise W2VError(
            f"the model knows none of the {what}, such as {some}; "
            f"does the input need {options} to be read correctly?"
        )
    if len(unknown) and skips:
        share = f"{counts[unknown].sum():,} of {counts.sum():,} tokens"
        if is_graph:
            share = f"{len(unknown):,} of {len(rows):,} nodes"
        warn(f"skipped {share}, which the model does not know: {some}")
    return rows


def _with_progress(
    batches: Iterator[list[Prediction]], total: int, kind: str, status: Status
) -> Iterator[Prediction]:
    done = unanswered = 0
    for batch in batches:
        status.update(f"{done:,} of {total:,} {kind}", done / total)
        done += len(batch)
        unanswered += sum(not prediction.results for prediction in batch)
        yield from batch
    if unanswered:
        why = "are unknown or untrained" if kind == "nodes" else "have no known, trained item"
        warn(f"{unanswered:,} of {done:,} {kind} {why}, or have no candidate left to recommend")
    status.line(f"predicted for {done - unanswered:,} {kind}")
