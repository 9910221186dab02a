"""Scores every node as a new link of some nodes: by the model, by common neighbours, or by both."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from w2vcli._native.graph.adjacency import spread
from w2vcli._native.text.words import UNKNOWN
from w2vcli.analysis.items.blend import Answers, blended
from w2vcli.analysis.items.prediction import Predictor
from w2vcli.analysis.top_k import TopK
from w2vcli.basics.arrays import Flags, Floats, Ids, row_slices
from w2vcli.basics.csr import CSR, Prefixes
from w2vcli.corpus.graphs.edges import EdgeList
from w2vcli.corpus.graphs.graph import build_graph
from w2vcli.errors import W2VError


class Links:
    """A graph beside a model. Nodes are numbered as `answers` numbers them."""

    def __init__(self, predictor: Predictor, listed: EdgeList, rows: Ids) -> None:
        """`rows` has the model's row for each node of the list, which is used up."""
        self._predictor, model = predictor, predictor.estimates.model
        self.answers = answers = Answers(predictor, listed.nodes, rows)
        listed.renumber(answers.columns, answers.columns)
        self._has_sides = bool(model.sides)
        is_directed = model.settings.directed and not self._has_sides
        graph = build_graph(listed.batches, len(answers.words), is_directed)
        self._neighbors, degrees = graph.neighbors, graph.degrees()
        self._weights = (1 / np.log(np.maximum(degrees, 2))).astype(np.float32)
        self._is_second = model.on_second_side(answers.words)
        self.popularity = (degrees - is_directed * graph.neighbors.lengths).astype(np.float32)
        if not graph.edges:
            raise W2VError("the graph has no edge between two different nodes")

    def batches(self, nodes: Ids) -> Iterator[slice]:
        return row_slices(len(nodes), 1, self.answers.batch)

    def candidates(self, nodes: Ids) -> Flags:
        """Marks what each node may link to: not itself, its own side, or its neighbours."""
        is_open = np.tile(self.answers.allowed, (len(nodes), 1))
        if self._has_sides:
            is_open &= self._is_second[nodes, None] != self._is_second
        is_open[np.arange(len(nodes)), nodes] = False
        if not self._predictor.keep_seen:
            linked = self._neighbors.take(nodes.astype(np.int64))
            is_open[linked.owners(), linked.members] = False
        return is_open

    def by_model(self, nodes: Ids) -> Floats:
        """Returns log probabilities."""
        histories = Prefixes.of(CSR(np.arange(len(nodes) + 1), nodes).as_rows(self._rows))
        return self.answers.widened(self._predictor.log_probabilities(histories))

    def by_counting(self, nodes: Ids) -> Floats:
        """Counts paths of two steps, or between sides of three. A hub on the way counts less."""
        scores = np.zeros((len(nodes), len(self.answers.words)), np.float32)
        linked = self._neighbors.take(nodes.astype(np.int64))
        scores[linked.owners(), linked.members] = 1
        for _ in range(2 if self._has_sides else 1):
            before, scores = scores, np.zeros_like(scores)
            spread(*self._neighbors.arrays, self._weights, before, scores)
        return scores

    def blended(self, own: Floats, counted: Floats, is_open: Flags, share: float) -> Floats:
        return blended(own, counted * is_open, self.popularity / self.popularity.max(), share)

    def best(self, scores: Floats, is_open: Flags) -> tuple[Ids, Floats]:
        """Returns each node's best candidates and their scores."""
        top_k = TopK.among(len(scores), scores.shape[1], self._predictor.count)
        return top_k.add(np.where(is_open, scores, np.float32(-np.inf))).ranked()

    def predictions(self, nodes: Ids, share: float | None) -> tuple[Ids, Floats]:
        """Returns each node's likeliest new links and their probabilities."""
        scores, is_open = self.by_model(nodes), self.candidates(nodes)
        is_new = self._rows[nodes] == UNKNOWN
        if share:
            scores = self.blended(scores, self.by_counting(nodes), is_open, share)
        elif self._predictor.fallback:
            scores[is_new] = np.log((self.popularity + 1) / (self.popularity + 1).sum())
        else:
            is_open[is_new] = False
        found, logs = self.best(scores, is_open if share else self.known(is_open))
        return found, np.exp(logs)

    def known(self, is_open: Flags) -> Flags:
        """Returns the candidates that the model knows."""
        is_known: Flags = self._rows != UNKNOWN
        return is_open & is_known

    @cached_property
    def _rows(self) -> Ids:
        """Each node's row in the model, or UNKNOWN."""
        rows = np.arange(len(self.answers.words), dtype=np.uint32)
        rows[len(self._predictor.allowed) :] = UNKNOWN
        return rows
