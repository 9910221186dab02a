"""Word vectors, and the questions that they answer."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from w2vcli.analysis import lookup
from w2vcli.analysis.queries.analogy import complete
from w2vcli.analysis.queries.embedding import embed_corpus
from w2vcli.analysis.queries.neighbors import near_each, near_vector
from w2vcli.analysis.queries.short_texts import ShortTextEmbedder
from w2vcli.analysis.queries.similarity import PairsScore
from w2vcli.analysis.top_k import Ranking
from w2vcli.api.objects import scoring
from w2vcli.api.objects.queries import Query, similarity_of, unit_sum
from w2vcli.api.objects.read_only import ReadOnlyDict, ReadOnlyList
from w2vcli.api.shared.arguments import (
    CORPUS_OPTIONS,
    Path,
    Paths,
    WordList,
    documented,
    excluded_words,
    one_or_many,
    output_paths,
    paths_among,
    words_of,
)
from w2vcli.api.shared.given_corpus import GivenCorpus
from w2vcli.api.shared.progress import Status, status_for
from w2vcli.basics.arrays import Floats, Ints
from w2vcli.basics.parallel import matrix_threads, thread_count
from w2vcli.config import checks
from w2vcli.config.defaults import ANALOGY_LIMIT, ANALOGY_METHODS
from w2vcli.config.reading import Decoding
from w2vcli.corpus.given import Corpus
from w2vcli.errors import W2VError, WrongKind, import_extra
from w2vcli.formats.save import Output, check, save_all
from w2vcli.formats.testsets import read_pairs, read_questions
from w2vcli.model.model import Model
from w2vcli.model.sif import SifWeighting
from w2vcli.model.vectors import SmallVectors, Vectors, on_second_side
from w2vcli.model.vocabulary import Word, as_word, is_whole_number

Array = TypeVar("Array", Floats, Ints)


class WordVectors:
    """Read-only word vectors, from `load`, `from_arrays` or `from_gensim`."""

    def __init__(self, vectors: Vectors) -> None:
        self._vectors = vectors
        self._has_warned = False
        self._frequent: tuple[int, Vectors] | None = None

    def __getstate__(self) -> dict[str, Any]:
        """Leaves out the cached copies, which cannot be pickled as they are."""
        cached = "words", "index", "_embedder"
        return {key: value for key, value in vars(self).items() if key not in cached}

    @cached_property
    def words(self) -> list[str]:
        return ReadOnlyList(self._vectors.words[:])

    @property
    def matrix(self) -> Floats:
        """A read-only array with a row for each word."""
        return _read_only(self._vectors.matrix)

    @property
    def counts(self) -> Ints | None:
        return None if self._vectors.counts is None else _read_only(self._vectors.counts)

    @property
    def size(self) -> int:
        return self._vectors.size

    @cached_property
    def index(self) -> dict[str, int]:
        """The row of each word."""
        return ReadOnlyDict(self._vectors.index)

    def __len__(self) -> int:
        return len(self._vectors)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        is_word = isinstance(word, str) or is_whole_number(word)
        return is_word and as_word(word) in self._vectors.index

    def __getitem__(self, words: Word | Iterable[Word]) -> Floats:
        """Returns a copy of a word's vector, or for several words a matrix with a row each."""
        if type(words) is str and (row := self._vectors.index.get(words)) is not None:
            return self._vectors.vector(row)
        if isinstance(words, str) or not isinstance(words, Iterable):
            return self[[words]].reshape(-1)
        forms = [lookup.find_word(self._vectors, word) for word in one_or_many(words)]
        found = self._vectors.of_words(forms)
        if not self._has_warned:  # Programs look up millions of words, so one warning must do.
            self._has_warned = lookup.warn_of_unseen(self._vectors, found.words)
        return found.matrix

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,} words, size {self.size}>"

    def unseen(self, *words: Word) -> list[str]:
        """Returns those of the words that have no row, but get a vector from subwords."""
        return lookup.find_unseen(self._vectors, words)

    @documented()
    def neighbors(
        self,
        word: Query = (),
        n: int = 10,
        *,
        plus: Query | None = None,
        minus: Query | None = None,
        candidates: "WordList | WordVectors | None" = None,
        exclude: WordList | None = None,
        case_sensitive: bool = False,
        min_count: int = 0,
        threads: int | None = None,
    ) -> Ranking:
        """Returns the `n` words nearest to a word or a vector, each with its cosine.

        A node of a bipartite graph is answered from its own side, unless `candidates` are given.

        Args:
            word: A word or a vector. Several stand for the sum of their unit vectors.
            n: How many answers.
            plus: Add these words or vectors.
            minus: Subtract these.
            min_count: Keep rarer words out of the answers.
        """
        query, own = unit_sum(self._vectors, [word, plus], [minus])
        pool = self._among(candidates, case_sensitive, min_count)
        barred, side = [*own, *self._excluded(exclude)], None
        if pool.sides and candidates is None:
            sides = set(on_second_side(pool.sides, own).tolist())
            side = sides.pop() if len(sides) == 1 else None
        threads = None if threads is None else thread_count(threads)
        return near_vector(pool, query, checks.whole("n", n), barred, side, threads)

    @documented()
    def neighbor_table(
        self,
        words: "WordList | WordVectors | None" = None,
        n: int = 10,
        *,
        candidates: "WordList | WordVectors | None" = None,
        exclude: WordList | None = None,
        case_sensitive: bool = False,
        min_count: int = 0,
        threads: int | None = None,
        progress: bool | Status = False,
    ) -> Iterator[tuple[str, Ranking]]:
        """Yields each of these words, or else every word, with its neighbours.

        The table is never in memory as a whole.

        Args:
            words: A list, a file's path, or vectors.
            n: How many neighbours of each.
            min_count: Keep rarer words out of the answers.
        """
        asked = self._among(words, case_sensitive)
        lookup.warn_of_untrained(asked)
        status = status_for(progress)
        pool = self._among(candidates, case_sensitive, min_count)
        rules = checks.whole("n", n), self._excluded(exclude)
        rankings = near_each(
            pool, asked, *rules, own_side=candidates is None, threads=thread_count(threads)
        )

        def table() -> Iterator[tuple[str, Ranking]]:
            for done, ranking in enumerate(rankings):
                status.update(f"{done:,} of {len(asked):,} words", done / len(asked))
                yield asked.words[done], ranking
            status.line(f"listed the neighbours of {len(asked):,} words")

        return table()

    @documented()
    def analogy(
        self,
        a: Word,
        b: Word,
        c: Word,
        n: int = 10,
        *,
        method: str = "add",
        threads: int | None = None,
    ) -> Ranking:
        """Returns the `n` best answers to "`a` is to `b` as `c` is to what?"

        The `method` is "add" for 3CosAdd, or "mul" for 3CosMul.
        """
        checks.choice("method", method, ANALOGY_METHODS)
        with matrix_threads(threads):
            asked = lookup.query_vectors(self._vectors, [a, b, c])
            return complete(self._vectors, asked, checks.whole("n", n), method, threads)

    def similarity(self, a: Query, b: Query) -> float:
        """Returns the cosine of `a` and `b`: words or vectors. A list stands for its mean."""
        return similarity_of(self._vectors, a, b)

    @documented()
    def score_analogies(
        self,
        questions: Path,
        *,
        limit: int = ANALOGY_LIMIT,
        method: str = "add",
        case_sensitive: bool = False,
        encoding: str = "utf-8",
        errors: str = "strict",
        threads: int | None = None,
    ) -> scoring.AnalogyScore:
        """Scores the file `questions` by `method`, on the first `limit` words or for 0 all."""
        checks.choice("method", method, ANALOGY_METHODS)
        first = self._vectors.take(slice(checks.whole("limit", limit, 0) or None))
        sections = read_questions(os.fspath(questions), Decoding(encoding, errors))
        return scoring.score_analogies(
            first, sections, case_sensitive, method, thread_count(threads)
        )

    @documented()
    def score_pairs(
        self,
        pairs: Path,
        *,
        case_sensitive: bool = False,
        encoding: str = "utf-8",
        errors: str = "strict",
    ) -> PairsScore:
        """Scores how well cosines follow the ratings in `pairs`, a file of A B score lines."""
        scored = read_pairs(os.fspath(pairs), Decoding(encoding, errors))
        return scoring.score_pairs(self._vectors, scored, case_sensitive)

    @documented(CORPUS_OPTIONS)
    def embed(
        self,
        texts: Corpus,
        *,
        normalize: bool = False,
        documents: str | None = None,
        **options: Any,
    ) -> Floats:
        """Returns the vector of a text, or for several `texts` a matrix with a row each.

        It takes any corpus, but a string is always a text. That is read as the model's corpus was.
        """
        rules = checks.flag("normalize", normalize), documents, options
        if isinstance(texts, str):
            return self._embedded([texts], *rules).reshape(-1)
        return self._embedded(texts, *rules)

    def _embedded(
        self, texts: Corpus, normalizes: bool, documents: str | None, options: dict[str, Any]
    ) -> Floats:
        if documents is None and not options and isinstance(texts, list | tuple):
            are_strings = all(isinstance(text, str) for text in texts)
            if are_strings and (rows := self._embedder.embed(texts, normalizes)) is not None:
                return rows
        given = GivenCorpus(texts, options, strings_are_texts=True)
        by_file = given.is_by_file(self._vectors, documents)
        # No text's vector may depend on the others, so their look decides nothing.
        indexed = given.indexed(self._vectors, leeway=None, by_file=by_file)
        return embed_corpus(self._weighting, indexed, normalizes)[0].matrix

    def predict(self, *history: Any, **options: Any) -> Ranking:
        """Raises an error that explains that only a whole model can predict."""
        raise no_model(self._vectors, "predict")

    @documented()
    def select(
        self,
        words: WordList,
        *,
        case_sensitive: bool = False,
        encoding: str = "utf-8",
        errors: str = "strict",
        progress: bool | Status = False,
    ) -> "WordVectors":
        """Returns the vectors of `words`, a list or a file's path, in their order."""
        [name] = paths_among(words) or ["the list"]
        listed = words_of(words, Decoding(encoding, errors), self._vectors.index)
        tell = status_for(progress).line
        forms = lookup.find_list(self._vectors, listed, name, tell, case_sensitive)
        return WordVectors(self._vectors.of_words(list(dict.fromkeys(forms.values()))))

    def save(self, path: Paths, format: str | None = None) -> None:
        """Writes `path`, or several, each whole or not at all. The suffix gives the `format`."""
        if not (outputs := Output.all_named(output_paths("path", path), format)):
            raise WrongKind("`path` is the path of a file to write", path)
        check(outputs, [], [])
        uses_model = any(output.traits.uses_model for output in outputs)
        save_all(outputs, self._whole if uses_model else self._vectors)

    def to_gensim(self) -> Any:
        """Returns a copy as gensim's KeyedVectors."""
        keyed = import_extra("gensim.models", "gensim").KeyedVectors(self.size)
        keyed.add_vectors(self.words.copy(), self.matrix)
        if self.counts is not None:
            keyed.expandos["count"] = self.counts.copy()
        return keyed

    @cached_property
    def _whole(self) -> Vectors:
        """The vectors with any model, which a fastText file reads only now."""
        return self._vectors.whole()

    @cached_property
    def _weighting(self) -> SifWeighting:
        return SifWeighting(self._vectors)

    @cached_property
    def _embedder(self) -> ShortTextEmbedder:
        given = GivenCorpus([""], {}, strings_are_texts=True)
        return ShortTextEmbedder(
            self._weighting, given.reading_for(self._vectors, by_record=True, leeway=None)
        )

    def _among(
        self, words: "WordList | WordVectors | None", case_sensitive: bool, min_count: int = 0
    ) -> Vectors:
        """Returns the vectors of the listed words, or of all, without those below `min_count`."""
        if words is None:
            words = self
        elif not isinstance(words, WordVectors):
            words = self.select(words, case_sensitive=case_sensitive)
        if checks.whole("min_count", min_count, 0):
            return words._at_least(min_count)
        return words._vectors

    def _excluded(self, words: WordList | None) -> set[str]:
        """Returns the vocabulary's form of each word that must not be an answer."""
        return {lookup.find_word(self._vectors, word) for word in excluded_words(words)}

    def _at_least(self, min_count: int) -> Vectors:
        """Returns the words with at least this count. The answer is cached for the next query."""
        cached = self._frequent  # It is read only once, as another thread may replace it.
        if cached and cached[0] == min_count:
            return cached[1]
        if (counts := self.counts) is None:
            raise W2VError(
                f"{self._vectors.name} holds no counts, which `min_count` needs; "
                "use a .w2v or .parquet"
            )
        if not len(rows := np.flatnonzero(counts >= min_count)):
            raise W2VError(f"`min_count={min_count}` leaves no word: the most is {counts.max():,}")
        # Words are usually sorted by count, and a slice copies no row.
        is_start = rows[-1] == len(rows) - 1
        kept = self._vectors.take(slice(len(rows)) if is_start else rows.tolist())
        self._frequent = min_count, kept
        return kept


def _read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view


def unwrap(vectors: WordVectors) -> Vectors:
    """Returns what the object holds, for the library's own functions."""
    return vectors._vectors


def require_model(vectors: Vectors, need: str = "this") -> tuple[Model, Vectors]:
    """Returns the model and its vectors. For plain vectors, the error names the `need`."""
    if not (whole := vectors.whole()).model:
        raise no_model(vectors, need)
    return whole.model, whole


def no_model(vectors: Vectors, need: str) -> W2VError:
    if isinstance(vectors, SmallVectors):
        return W2VError(
            f"{vectors.name} is a small model, which has no output matrix; {need} needs the whole "
            "model that it was exported from"
        )
    return W2VError(
        f"{vectors.name} holds plain vectors, with no output matrix; {need} needs a model "
        "(a .w2v file), so train with `output='model.w2v'`"
    )
