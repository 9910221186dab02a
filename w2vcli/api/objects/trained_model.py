"""The `TrainedModel` class: word vectors, plus the queries that need the output matrix."""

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
    """A sentinel int, which shows by its identity that the caller did not pass the argument."""


_USUAL_COUNT = _Default(10)


class Estimate(NamedTuple):
    """The result of `estimate(a, b)`: what a model has learned about a pair of words.

    Attributes:
        pmi: The pointwise mutual information, as a natural logarithm. 0 means that the words
            co-occur as often as chance predicts.
        conditional: P(b | a), the probability that a word in the context window of `a` is `b`.
    """

    pmi: float
    conditional: float


class Paraphrases(NamedTuple):
    """The result of `paraphrase`: the single words that best replace a set of words.

    Attributes:
        results: (word, KL divergence) pairs, with the lowest and therefore best divergence first.
        sum: (word, cosine) pairs, ranked by the cosine to the sum of the given words' vectors.
    """

    results: Ranking
    sum: Ranking


@dataclass
class _Rules:
    """The arguments common to all prediction methods, checked before any file is read."""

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
    """A complete model, from `train` or from `load` of a .w2v file.

    It has all the methods of `WordVectors`. Because it also keeps the output matrix, it can predict
    words, items and links, and estimate probabilities.

    Attributes:
        summary: A dict of statistics about the training run, such as `vocab_size`, `tokens` and
            `seconds`, with the keys of `w2v train --json`. It is empty for a loaded model.
    """

    def __init__(
        self, vectors: Vectors, summary: dict[str, Any] | None = None, need: str = "this"
    ) -> None:
        self._model, vectors = require_model(vectors, need)
        super().__init__(vectors)
        self.summary = summary or {}

    @property
    def settings(self) -> Settings:
        """The training settings, as attributes such as `settings.window`."""
        return self._model.settings

    @property
    def losses(self) -> list[float]:
        """The mean training loss of each epoch."""
        return list(self._model.losses)

    @documented()
    def estimate(self, a: Word, b: Word, *, threads: int | None = None) -> Estimate:
        """Estimates from the model how strongly two words co-occur.

        Args:
            a: The given word.
            b: The context word.

        Returns:
            An `Estimate` with `pmi`, the pair's pointwise mutual information, and `conditional`,
            the probability P(b | a). Both are NaN if a word's vector is built from character
            n-grams, or if a word never occurred in the training corpus.

        Raises:
            UnknownWord: A word has no vector, or is untrained.
            SettingsError: `threads` is invalid.
            W2VError: The objective is contrastive, which learns no probabilities.
        """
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
        """Finds the single words whose contexts are most like those of several words together.

        The words' joint context distribution is the product of their own distributions, corrected
        for word frequency, so it favours the contexts that suit all of the words. For example,
        "king" may paraphrase "man" and "royal" (Gittens et al. 2017).

        Args:
            words: The words to paraphrase, as one argument each.
            limit: Consider only this many words from the start of the vocabulary as answers. 0
                considers all words.

        Returns:
            A `Paraphrases` with two lists of up to `n` (word, score) pairs, the best first.
            `results` is ranked by the KL divergence between the context distributions, where lower
            is better. `sum` is ranked by the cosine to the sum of the words' vectors.

        Raises:
            TypeError: No word was given.
            UnknownWord: A word is not in the vocabulary, or is untrained.
            SettingsError: `n`, `limit` or `threads` is invalid.
            W2VError: A word never occurred in the training corpus.
        """
        if not words:
            raise TypeError("paraphrase() needs at least one word")
        rows = self._rows(*words)
        status = status_for(progress)
        for row in rows:
            if not self._estimates.seen[row]:
                raise W2VError(
                    f"{self._vectors.words[row]!r} has no contexts: it does not occur in the "
                    "model's training corpus"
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
        """Predicts the words or items that are most likely to follow a history.

        Unknown and untrained words in the history are skipped with a warning.

        Args:
            history: The words or items so far, oldest first: as one list, or as one argument each.
            n: The maximum number of answers. It may also be the last positional argument, so
                `predict("a", 5)` and `predict([1, 2], 5)` ask for five answers. But if an earlier
                argument is itself a number, as in `predict(1, 5)`, all the arguments are the
                history.
            edges: For link prediction with a graph model, the known edges, in any form that `train`
                accepts. The history must then be one node, and the answers are its most likely new
                links. Each call reads the edges again, so use `link_predictor` for many nodes.

        Returns:
            A list of up to `n` (word, probability) pairs, the most likely first.

        Raises:
            UnknownWord: No word of the history is known and trained, and `fallback` is False.
            SettingsError: An argument is invalid, a graph model gets neither `edges` nor
                `keep_seen`, or `edges` is given for another kind of model or without exactly one
                node.
            W2VError: The history is empty and `fallback` is False, no candidate is known, or a file
                cannot be read.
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
            warn(f"skipped history items that are not in the vocabulary: {examples(unknown)}")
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
        """Reads a graph's edges once, and returns a function that predicts a node's new links.

        Args:
            edges: The known edges, in any form that `train` accepts. A node's existing links are
                left out of its answers, unless `keep_seen` is True.

        Returns:
            A function that takes a node and returns up to `n` (node, probability) pairs, the most
            likely first. That function raises `UnknownWord` for a node that the model does not
            know. With `blend` or `fallback`, it also accepts a node that occurs only in `edges`.

        Raises:
            SettingsError: An argument is invalid, or the model was not trained on a graph.
            W2VError: The edges cannot be read, the model knows none of their nodes and `fallback`
                is False, or no candidate is known.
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
        """Runs `predict` for each sentence of a corpus, or for every word of the vocabulary.

        The results are computed in batches as you iterate, so the whole table is never in memory.

        Args:
            corpus: The histories, one per sentence, in any form that `train` accepts. For a graph
                model, give the known edges, and each node gets its most likely new links. By
                default, there is a prediction for each trained word, with that one word as the
                history.

        Returns:
            An iterator of `Prediction` tuples (id, history, results). `results` is a list of up to
            `n` (word, probability) pairs, and is empty if the history cannot be answered.

        Raises:
            SettingsError: An argument is invalid; `id`, `fallback`, `blend` or a corpus option is
                given without `corpus`; or a graph model gets neither `corpus` nor `keep_seen`.
            W2VError: The corpus cannot be read, the model knows none of its tokens and `fallback`
                is False, or no candidate is known.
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
                "a model does not store its graph, so it cannot leave out a node's existing links, "
                "which would fill the results; give the known edges with `edges`, or use "
                "`keep_seen` to allow those links"
            )

    def _link_predictor(
        self, rules: "_Rules", given: GivenCorpus, blend: float | None
    ) -> Callable[[Word], Ranking]:
        if not self.settings.graph:
            raise SettingsError(
                "`edges` is for the model of a graph, and this model was not trained on one"
            )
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
        """Builds a Predictor that obeys the caller's rules.

        Only a blend can answer with items that the model lacks. So `candidates` and `exclude` are
        looked up in the whole catalog if `has_blend` is set, and otherwise in the vocabulary.
        """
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
        """Returns the catalog's items as zero-dimensional vectors, to look up names in."""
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
        """Returns the words' rows. Raises UnknownWord if a word is unknown or untrained."""
        rows = [self._vectors.row(lookup.find_word(self._vectors, word)) for word in words]
        self._vectors.take(rows).require_trained()
        return rows
