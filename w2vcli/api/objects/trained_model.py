"""A whole model: its vectors, and the probabilities that it has learned."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np

from w2vcli.analysis import lookup
from w2vcli.analysis.estimates import Estimates
from w2vcli.analysis.queries.paraphrase import near_raw_sum, paraphrases
from w2vcli.analysis.recommend.by_model import ByModel
from w2vcli.analysis.recommend.catalog import Catalog
from w2vcli.analysis.recommend.common_neighbors import graph_of
from w2vcli.analysis.recommend.counting import Popularity
from w2vcli.analysis.recommend.ranker import Ranker
from w2vcli.analysis.top_k import Ranking
from w2vcli.api.objects.predictions import Prediction, Predictor, known_rows
from w2vcli.api.objects.word_vectors import WordVectors, require_model, unwrap
from w2vcli.api.shared.arguments import (
    CORPUS_OPTIONS,
    EDGE_OPTIONS,
    WordList,
    documented,
    one_or_many,
)
from w2vcli.api.shared.given_corpus import GivenCorpus
from w2vcli.api.shared.progress import Status, status_for
from w2vcli.basics.csr import CSR, Prefixes
from w2vcli.basics.escapes import examples
from w2vcli.basics.parallel import matrix_threads, thread_count
from w2vcli.config import checks
from w2vcli.config.defaults import PARAPHRASE_LIMIT
from w2vcli.config.settings import Settings
from w2vcli.corpus.given import Corpus
from w2vcli.errors import SettingsError, W2VError, warn
from w2vcli.model.vectors import Vectors
from w2vcli.model.vocabulary import Word, is_whole_number


class _Default(int):
    """A default that can be told from the same number given by the caller."""


_USUAL_COUNT = _Default(10)


class Estimate(NamedTuple):
    """What a model has learned about a pair of words."""

    pmi: float  # This is in natural logs, and 0 means chance.
    conditional: float  # This is the probability of the second word in a window of the first.


class Paraphrases(NamedTuple):
    """The words that best stand for several others, by two measures."""

    results: Ranking  # These are ranked by KL divergence, where lower is better.
    sum: Ranking  # These are ranked by their cosine to the sum of the vectors.


@dataclass
class _Rules:
    """The arguments that all ways to predict share. They are checked before any file is read."""

    n: int
    candidates: WordList | WordVectors | None
    exclude: WordList | None
    case_sensitive: bool
    keep_seen: bool
    decay: float | None
    fallback: bool

    def __post_init__(self) -> None:
        self.count = checks.whole("n", self.n)
        self.keep_seen = checks.flag("keep_seen", self.keep_seen)
        self.fallback = checks.flag("fallback", self.fallback)
        if self.decay is not None:
            checks.real("decay", self.decay, 0, 1)


def _share(blend: float | None) -> float | None:
    return None if blend is None else checks.real("blend", blend, 0, 1)


class TrainedModel(WordVectors):
    """A model from `train`, or from `load` of a .w2v file. It has all that `WordVectors` has."""

    def __init__(
        self, vectors: Vectors, summary: dict[str, Any] | None = None, need: str = "this"
    ) -> None:
        self._model, vectors = require_model(vectors, need)
        super().__init__(vectors)
        self.summary = summary or {}  # Only a model that comes straight from `train` has one.

    @property
    def settings(self) -> Settings:
        return self._model.settings

    @property
    def losses(self) -> list[float]:
        """The mean loss of each epoch."""
        return list(self._model.losses)

    @documented()
    def estimate(self, a: Word, b: Word, *, threads: int | None = None) -> Estimate:
        """Returns the model's estimates of the pair's PMI and of P(b|a), or NaN if it has none."""
        if self.unseen(a, b):
            return Estimate(math.nan, math.nan)
        with matrix_threads(threads):
            return Estimate(*self._estimates.of_pair(*self._rows(a, b)))

    @documented()
    def paraphrase(
        self,
        *words: Word,
        n: int = 10,
        limit: int = PARAPHRASE_LIMIT,
        threads: int | None = None,
        progress: bool | Status = False,
    ) -> Paraphrases:
        """Finds the `n` words whose contexts are most like those of the `words` together.

        It tries the first `limit` words, or all for 0.
        """
        if not words:
            raise TypeError("paraphrase() needs at least one word")
        rows = self._rows(*words)
        status = status_for(progress)
        for row in rows:
            if not self._estimates.seen[row]:
                raise W2VError(
                    f"{self._vectors.words[row]!r} has no contexts: the model's text lacks it"
                )
        n = checks.whole("n", n)
        first = checks.whole("limit", limit, 0) or None
        with matrix_threads(threads):
            found = paraphrases(
                self._estimates, rows, n, first, lambda share: status.update("ranking", share)
            )
            status.clear()
            return Paraphrases(found, near_raw_sum(self._vectors, rows, n, first))

    @documented()
    def predict(
        self,
        *history: Word | Iterable[Word],
        n: int = _USUAL_COUNT,
        candidates: WordList | WordVectors | None = None,
        exclude: WordList | None = None,
        case_sensitive: bool = False,
        keep_seen: bool = False,
        decay: float | None = None,
        fallback: bool = False,
        edges: Corpus | None = None,
        threads: int | None = None,
    ) -> Ranking:
        """Returns the `n` words likeliest to follow a history, each with its probability.

        Args:
            history: The words, oldest first: as one list, or as an argument each.
            n: How many answers. The number may follow the history, as in `predict([1], 5)`.
            fallback: Answer a history that has no known word with the most frequent words.
            edges: For the model of a graph, the known edges. The history is then one node, and the
                answers are its likeliest new links. For many nodes, use `link_predictor`.
        """
        has_count = len(history) > 1 and is_whole_number(history[-1]) and n is _USUAL_COUNT
        if has_count and not any(map(is_whole_number, history[:-1])):
            history, n = history[:-1], cast(int, history[-1])
        given = [word for part in history for word in one_or_many(part)]
        rules = _Rules(n, candidates, exclude, case_sensitive, keep_seen, decay, fallback)
        if edges is not None:
            if len(given) != 1:
                raise SettingsError("with `edges`, give one node; for more, call link_predictor()")
            return self._link_predictor(rules, GivenCorpus(edges, {}, threads), None)(given[0])
        self._require_known_links(keep_seen)
        words = self._histories.find(given)
        known = self._vectors.rows_among(words)
        rows = [row for row in known if self._estimates.is_trained[row]]
        if not rows and not fallback:
            if not words:
                raise W2VError("the history is empty")
            rows = self._rows(words[-1])  # This raises the error for an unknown or untrained word.
        if unknown := [word for word in dict.fromkeys(words) if word not in self._vectors.index]:
            warn(f"skipped what is not in the vocabulary: {examples(unknown)}")
        lookup.warn_of_untrained(self._vectors.take(sorted(set(known) - set(rows))))
        histories = Prefixes.of(CSR(np.array([0, len(rows)]), np.array(rows, np.uint32)))
        with matrix_threads(threads):
            return self._predictor(rules, Catalog(self._estimates)).rankings(histories)[0]

    @documented(CORPUS_OPTIONS | EDGE_OPTIONS)
    def link_predictor(
        self,
        edges: Corpus,
        n: int = 10,
        *,
        candidates: WordList | WordVectors | None = None,
        exclude: WordList | None = None,
        case_sensitive: bool = False,
        keep_seen: bool = False,
        fallback: bool = False,
        blend: float | None = None,
        threads: int | None = None,
        progress: bool | Status = False,
        **options: Any,
    ) -> Callable[[Word], Ranking]:
        """Reads a graph once, and returns a function from a node to its likeliest new links.

        Args:
            edges: The known edges. A node's links among these edges are left out of its answers.
            n: How many answers.
            fallback: Answer a node that the model lacks with the most visited nodes.
        """
        rules = _Rules(n, candidates, exclude, case_sensitive, keep_seen, None, fallback)
        return self._link_predictor(rules, GivenCorpus(edges, options, threads, progress), blend)

    @documented(CORPUS_OPTIONS | EDGE_OPTIONS)
    def prediction_table(
        self,
        corpus: Corpus | None = None,
        n: int = 10,
        *,
        candidates: WordList | WordVectors | None = None,
        exclude: WordList | None = None,
        case_sensitive: bool = False,
        keep_seen: bool = False,
        decay: float | None = None,
        fallback: bool = False,
        blend: float | None = None,
        id: str | None = None,
        threads: int | None = None,
        progress: bool | Status = False,
        **options: Any,
    ) -> Iterator[Prediction]:
        """Yields `predict` for each sentence of a corpus, or else for every word.

        For a graph, the corpus is its edges, and the answers are each node's likeliest new links.
        The table is never in memory as a whole. `n` and `fallback` are as for `predict`.
        """
        rules = _Rules(n, candidates, exclude, case_sensitive, keep_seen, decay, fallback)
        if corpus is None:
            own = {"id": id, "fallback": fallback or None, "blend": blend}
            for name, value in {**own, **options}.items():
                checks.needs(name, value is not None, "corpus", corpus)
            self._require_known_links(keep_seen)
            predictor = self._predictor(rules, Catalog(self._estimates))
            lookup.warn_of_untrained(self._vectors)
            items = np.flatnonzero(self._estimates.is_trained).astype(np.uint32)
            kind = "nodes" if self.settings.graph else "histories"
            return predictor.for_each_item(items, kind, thread_count(threads), status_for(progress))
        given = GivenCorpus(corpus, options, threads, progress)
        work = given.threads, given.status
        if self.settings.graph:
            if id is not None:
                raise SettingsError("`id` is for sentences, and not for a graph's edges")
            predictor = self._graph_predictor(rules, given, blend)
            return predictor.for_each_item(predictor.catalog.ids, "nodes", *work)
        share = _share(blend)
        indexed = given.indexed(self._vectors, id=id, marks_moments=bool(share))
        rows = known_rows(indexed.words, indexed.counts, self._vectors, not fallback, not share)
        catalog = Catalog(self._estimates, indexed.words, rows)
        predictor = self._predictor(rules, catalog, given, bool(share))
        if share:
            predictor = predictor.with_counts(indexed, share, *work)
        return predictor.for_each_sentence(indexed, *work)

    def _require_known_links(self, keep_seen: bool) -> None:
        if self.settings.graph and not keep_seen:
            raise SettingsError(
                "a model does not store its graph, and most answers would be links that exist; "
                "give the known edges with `edges`, or use `keep_seen` to allow those links"
            )

    def _link_predictor(
        self, rules: "_Rules", given: GivenCorpus, blend: float | None
    ) -> Callable[[Word], Ranking]:
        if not self.settings.graph:
            raise SettingsError("`edges` is for the model of a graph, and this is none")
        predictor = self._graph_predictor(rules, given, blend)
        nodes = self._names(predictor.catalog) if blend or rules.fallback else None

        def new_links(node: Word) -> Ranking:
            rows = [nodes.row(lookup.find_word(nodes, node))] if nodes else self._rows(node)
            asked = np.array(rows, np.uint32)
            with matrix_threads(given.threads):
                return predictor.rankings(Prefixes.of_each(asked))[0]

        return new_links

    def _graph_predictor(
        self, rules: "_Rules", given: GivenCorpus, blend: float | None
    ) -> Predictor:
        if rules.decay is not None:
            raise SettingsError("`decay` is for sentences, and not for a graph's edges")
        share, listed = _share(blend), given.edges(self._model, self._vectors)
        for_unknown = not rules.fallback, not share
        rows = known_rows(listed.nodes, listed.uses(), self._vectors, *for_unknown, is_graph=True)
        catalog = Catalog(self._estimates, listed.nodes, rows)
        predictor = self._predictor(rules, catalog, given, bool(share))
        return predictor.with_graph(graph_of(listed, catalog, self.settings.directed), share)

    def _predictor(
        self,
        rules: "_Rules",
        catalog: Catalog,
        given: GivenCorpus | None = None,
        has_blend: bool = False,
    ) -> Predictor:
        """Only a blend can answer with items that the model lacks, so only its lists name those."""
        items = WordVectors(self._names(catalog)) if has_blend else self
        listed = rules.candidates
        allowed = np.full(len(catalog), listed is None)
        if listed is not None:
            if not isinstance(listed, WordVectors):
                how: dict[str, Any] = (
                    {**vars(given.decoding), "progress": given.status} if given else {}
                )
                listed = items.select(listed, case_sensitive=rules.case_sensitive, **how)
            allowed[unwrap(items).rows_among(listed)] = True
        allowed[unwrap(items).rows_among(items._excluded(rules.exclude))] = False
        ranker = Ranker(
            rules.count, allowed & catalog.may_answer, rules.keep_seen, catalog.on_second_side
        )
        fallback = self._popularity if rules.fallback else None
        return Predictor(catalog, ByModel(self._estimates, rules.decay), ranker, fallback)

    def _names(self, catalog: Catalog) -> Vectors:
        """Returns the catalog's items as vectors of size 0, in which words can be looked up."""
        no_values = np.empty((len(catalog), 0), np.float32)
        return Vectors(catalog.words, no_values, reading=self._vectors.reading)

    @cached_property
    def _popularity(self) -> Popularity:
        return Popularity(self._model.vocabulary.counts)

    @cached_property
    def _estimates(self) -> Estimates:
        return Estimates(self._model)

    @cached_property
    def _histories(self) -> lookup.Histories:
        return lookup.Histories(self._vectors)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in super().__getstate__().items() if key != "_histories"}

    def _rows(self, *words: Word) -> list[int]:
        """Returns the words' rows, and refuses a word that is unknown or untrained."""
        rows = [self._vectors.row(lookup.find_word(self._vectors, word)) for word in words]
        self._vectors.take(rows).require_trained()
        return rows
