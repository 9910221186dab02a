"""Word vectors, and the questions that they answer."""

import dataclasses
import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from w2vcli import checks, lookup
from w2vcli.analysis.analogy import complete
from w2vcli.analysis.embedding import SifWeighting, embed_corpus
from w2vcli.analysis.neighbors import Ranking, near_each, near_vector
from w2vcli.analysis.similarity import PairsScore
from w2vcli.api import scoring
from w2vcli.api.arguments import Path, WordList, paths_among, words_of
from w2vcli.api.corpus_options import CorpusOptions
from w2vcli.api.progress import Status, status_for
from w2vcli.arrays import Floats, Ints
from w2vcli.corpus.in_memory import Texts
from w2vcli.corpus.indexed import IndexedCorpus
from w2vcli.errors import W2VError, import_extra
from w2vcli.formats.load import Loaded
from w2vcli.formats.save import Output, check, save_model, save_vectors
from w2vcli.formats.testsets import read_pairs, read_questions
from w2vcli.model import Model
from w2vcli.parallel import matrix_threads, thread_count
from w2vcli.reading import Decoding, Reading
from w2vcli.settings import ANALOGY_LIMIT, ANALOGY_METHODS
from w2vcli.vectors import Vectors
from w2vcli.vocab import Word


class WordVectors:
    """Read-only word vectors, from `load`, `from_arrays` or `from_gensim`."""

    _model: Model | None = None

    def __init__(
        self, vectors: Vectors, name: str | None = None, reading: Reading | None = None
    ) -> None:
        self._vectors = vectors.changed(
            name=name or vectors.name, reading=reading or vectors.reading
        )
        self._has_warned = False
        self._frequent: tuple[int, Vectors] | None = None

    @property
    def words(self) -> list[str]:
        return self._vectors.words

    @property
    def matrix(self) -> Floats:
        """A read-only array with a row for each word."""
        view = self._vectors.matrix.view()
        view.flags.writeable = False
        return view

    @property
    def counts(self) -> Ints | None:
        return self._vectors.counts

    @property
    def size(self) -> int:
        return self._vectors.size

    @property
    def index(self) -> dict[str, int]:
        """The row of each word."""
        return self._vectors.index

    def __len__(self) -> int:
        return len(self._vectors)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str | int | np.integer) and str(word) in self.index

    def __getitem__(self, words: Word | Iterable[Word]) -> Floats:
        """Returns a copy of a word's vector, or for several words a matrix with a row each."""
        if isinstance(words, str) or not isinstance(words, Iterable):
            return self[[words]].reshape(-1)
        found = self._vectors.of_words([lookup.find_word(self._vectors, word) for word in words])
        if not self._has_warned:  # Programs look up millions of words, so one warning must do.
            self._has_warned = lookup.warn_of_unseen(self._vectors, found.words)
        return found.matrix

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,} words, size {self.size}>"

    def unseen(self, *words: Word) -> list[str]:
        """Returns those of the words that have no row, but get a vector from subwords."""
        return lookup.find_unseen(self._vectors, words)

    def neighbors(
        self,
        word: Word | Floats,
        n: int = 10,
        *,
        candidates: "WordList | WordVectors | None" = None,
        case_sensitive: bool = False,
        min_count: int = 0,
        threads: int | None = None,
    ) -> Ranking:
        """Returns the `n` words nearest to a word or a vector, each with its cosine."""
        if isinstance(word, np.ndarray):
            if word.shape != (self.size,) or not np.isfinite(word).all():
                raise W2VError(f"a vector to search with must be {self.size} finite numbers")
            query, own = word.astype(np.float32), []
        else:
            asked = lookup.query_vectors(self._vectors, [word])
            query, own = asked.matrix[0], asked.words
        pool = self._among(candidates, case_sensitive, min_count)
        with matrix_threads(threads):
            return near_vector(pool, query, checks.whole("n", n), own)

    def neighbor_table(
        self,
        words: "WordList | WordVectors | None" = None,
        n: int = 10,
        *,
        candidates: "WordList | WordVectors | None" = None,
        case_sensitive: bool = False,
        min_count: int = 0,
        threads: int | None = None,
        progress: bool | Status = False,
    ) -> Iterator[tuple[str, Ranking]]:
        """Yields each of these words, or else every word, with its neighbours.

        The table is never in memory as a whole.
        """
        asked = self._among(words, case_sensitive)
        status = status_for(progress)
        pool = self._among(candidates, case_sensitive, min_count)
        rankings = near_each(pool, asked, checks.whole("n", n))
        with matrix_threads(threads):
            for done, ranking in enumerate(rankings):
                status.update(f"{done:,} of {len(asked):,} words", done / len(asked))
                yield asked.words[done], ranking
        status.line(f"listed the neighbours of {len(asked):,} words")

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
        """Answers "`a` is to `b` as `c` is to what?" The method is "add" or "mul".

        These are also known as 3CosAdd and 3CosMul.
        """
        checks.choice("method", method, ANALOGY_METHODS)
        with matrix_threads(threads):
            asked = lookup.query_vectors(self._vectors, [a, b, c])
            return complete(self._vectors, asked, checks.whole("n", n), method)

    def similarity(self, a: Word, b: Word) -> float:
        """Returns the cosine of two words."""
        first, second = lookup.query_vectors(self._vectors, [a, b]).unit()
        return float(first @ second)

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
        """Scores a file of `A B C D` lines, using the first `limit` words, or all for 0."""
        checks.choice("method", method, ANALOGY_METHODS)
        first = self._vectors.take(slice(checks.whole("limit", limit, 0) or None))
        sections = read_questions(os.fspath(questions), Decoding(encoding, errors))
        return scoring.score_analogies(
            first, sections, case_sensitive, method, thread_count(threads)
        )

    def score_pairs(
        self,
        pairs: Path,
        *,
        case_sensitive: bool = False,
        encoding: str = "utf-8",
        errors: str = "strict",
    ) -> PairsScore:
        """Scores how well cosines follow the ratings in a file of `A B score` lines."""
        scored = read_pairs(os.fspath(pairs), Decoding(encoding, errors))
        return scoring.score_pairs(self._vectors, scored, case_sensitive)

    def embed(self, texts: str | Iterable[str]) -> Floats:
        """Returns the vector of a text, or for several texts a matrix with a row each.

        A text is read in the same way as the model's corpus was.
        """
        if isinstance(texts, str):
            return self.embed([texts]).reshape(-1)
        source = Texts(list(texts), self._vectors.reading.separator or " ")
        if not all(isinstance(text, str) for text in source.texts):
            raise W2VError("a text is a string; for lists of tokens, use w2vcli.embed")
        reading = CorpusOptions({}).reading(
            self._vectors.reading, by_record=True, paragraphs=False, advise=False
        )
        return embed_corpus(self._weighting, IndexedCorpus([source], reading, 1))[0].matrix

    def predict(self, *history: Any, **options: Any) -> Ranking:
        """Raises an error that explains that only a whole model can predict."""
        raise no_model(self._vectors, "predict")

    def select(
        self,
        words: WordList,
        *,
        case_sensitive: bool = False,
        encoding: str = "utf-8",
        errors: str = "strict",
        progress: bool | Status = False,
    ) -> "WordVectors":
        """Returns the vectors of the listed words, in the list's order. Unknown words get a
        warning.
        """
        [name] = paths_among(words) or ["the list"]
        listed = words_of(words, Decoding(encoding, errors), self.index)
        tell = status_for(progress).line
        known = lookup.find_list(self._vectors, listed, name, tell, case_sensitive)
        return WordVectors(self._vectors.of_words(known))

    def save(self, path: Path, format: str | None = None) -> None:
        """Writes a file, whole or not at all. Its suffix gives the format."""
        output = Output.named(os.fspath(path), format)
        check([output], [], [])
        write_contents(output, unwrap(self))

    def to_gensim(self) -> Any:
        """Returns a copy as gensim's KeyedVectors."""
        keyed = import_extra("gensim.models", "gensim").KeyedVectors(self.size)
        keyed.add_vectors(self.words, self.matrix)
        if self.counts is not None:
            keyed.expandos["count"] = self.counts.copy()
        return keyed

    @cached_property
    def _weighting(self) -> SifWeighting:
        return SifWeighting(self._vectors)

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

    def _at_least(self, min_count: int) -> Vectors:
        """Returns the words with at least this count. The answer is cached for the next query."""
        if self._frequent and self._frequent[0] == min_count:
            return self._frequent[1]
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


def unwrap(vectors: WordVectors) -> Loaded:
    """Returns what the object holds, for the library's own functions."""
    return Loaded("model" if vectors._model else "vectors", vectors._vectors, vectors._model)


def write_contents(output: Output, contents: Loaded) -> None:
    if contents.model:
        save_model(output, dataclasses.replace(contents.model, checkpoint=None))
    else:
        save_vectors(output, contents.vectors)


def no_model(vectors: Vectors, need: str) -> W2VError:
    return W2VError(
        f"{vectors.name} holds plain vectors, with no output matrix; {need} needs a model "
        "(a .w2v file), so train with `output='model.w2v'`"
    )
