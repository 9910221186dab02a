"""Word vectors, and the questions that they answer."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from w2vcli import checks
from w2vcli._native.words import UNKNOWN
from w2vcli.analysis.analogy import complete
from w2vcli.analysis.embedding import TextVectors, Weighing
from w2vcli.analysis.neighbors import Ranking, near_each, near_vector
from w2vcli.analysis.similarity import PairsScore
from w2vcli.api import scoring
from w2vcli.api.corpora import reading_from
from w2vcli.api.paths import Path, paths_among
from w2vcli.api.progress import Status, status_for
from w2vcli.api.threads import matrix_threads, thread_count
from w2vcli.api.word_lists import Word, WordList, examples, known_words, words_of
from w2vcli.arrays import Floats, Ints
from w2vcli.corpus.in_memory import Texts
from w2vcli.corpus.indexed import NumberedCorpus
from w2vcli.corpus.tokenizers import as_token
from w2vcli.errors import W2VError, import_extra, warn
from w2vcli.formats.save import Output, check, save_vectors
from w2vcli.formats.testsets import read_pairs, read_questions
from w2vcli.settings import ANALOGY_LIMIT, ANALOGY_METHODS, Decoding, Reading
from w2vcli.suggestions import underscored
from w2vcli.vectors import Vectors
from w2vcli.vocab import spelled

UNKNOWN_WARNING = 0.25  # of a corpus's tokens


class WordVectors:
    """Made by `load`, `from_arrays` or `from_gensim`. Nothing changes them afterwards."""

    def __init__(self, vectors: Vectors, name: str, reading: Reading | None = None) -> None:
        self._vectors, self._name, self._reading = vectors, name, reading or Reading()
        self._has_warned = False
        self._frequent: tuple[int, Vectors] | None = None

    @property
    def words(self) -> list[str]:
        return self._vectors.words

    @property
    def matrix(self) -> Floats:
        """A row for each word; read-only."""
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
        """Each word's row."""
        return self._vectors.index

    def __len__(self) -> int:
        return len(self._vectors)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str | int | np.integer) and str(word) in self.index

    def __getitem__(self, words: Word | Iterable[Word]) -> Floats:
        """A copy of a word's vector; for several words, a row each."""
        if isinstance(words, str) or not isinstance(words, Iterable):
            return self[[words]].reshape(-1)
        found = self._vectors.of_words(list(map(self._spelling, words)))
        if not self._has_warned:  # once, as programs look up words by the million
            self._has_warned = self._say_unseen(found.words)
        return found.matrix

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,} words, size {self.size}>"

    def unseen(self, *words: Word) -> list[str]:
        """Those of the words that are not in the vocabulary, but get a vector from subwords."""
        read = {spelled(word): self._spelling(word) for word in words}
        unseen = set(self._vectors.unseen(read.values()))
        return [word for word, token in read.items() if token in unseen]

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
        """The `n` words nearest to a word or a vector, each with its cosine."""
        if isinstance(word, np.ndarray):
            if word.shape != (self.size,) or not np.isfinite(word).all():
                raise W2VError(f"a vector to search with must be {self.size} finite numbers")
            query, own = word.astype(np.float32), []
        else:
            asked = self._asked(word)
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
        """Each of these words, or else every word, with its neighbours; in bounded memory."""
        asked, status = self._among(words, case_sensitive), status_for(progress)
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
        """`a` is to `b` as `c` is to what? The method is "add" (3CosAdd) or "mul" (3CosMul)."""
        checks.choice("method", method, ANALOGY_METHODS)
        with matrix_threads(threads):
            return complete(self._vectors, self._asked(a, b, c), checks.whole("n", n), method)

    def similarity(self, a: Word, b: Word) -> float:
        """The cosine of two words."""
        first, second = self._asked(a, b).unit()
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
        """The accuracy on a file of `A B C D` lines, among the first `limit` words; 0 for all."""
        checks.choice("method", method, ANALOGY_METHODS)
        first = self._vectors.take(slice(checks.whole("limit", limit, 0) or None))
        sections = read_questions(os.fspath(questions), Decoding(encoding, errors))
        return scoring.score_analogies(
            first, self._name, sections, case_sensitive, method, thread_count(threads)
        )

    def score_pairs(
        self,
        pairs: Path,
        *,
        case_sensitive: bool = False,
        encoding: str = "utf-8",
        errors: str = "strict",
    ) -> PairsScore:
        """How well cosines follow the scores in a file of `A B score` lines."""
        scored = read_pairs(os.fspath(pairs), Decoding(encoding, errors))
        return scoring.score_pairs(
            self._vectors, self._name, scored, case_sensitive, self._spelling
        )

    def embed(self, texts: str | Iterable[str]) -> Floats:
        """The vector of a text, which is read as the corpus was; for several, a row each."""
        if isinstance(texts, str):
            return self.embed([texts]).reshape(-1)
        source = Texts(list(texts), self._reading.separator or " ")
        if not all(isinstance(text, str) for text in source.texts):
            raise W2VError("a text is a string; for lists of tokens, use w2vcli.embed")
        given = {"by_record": True, "paragraphs": False, "advise": False}
        corpus = NumberedCorpus([source], reading_from(given, self._reading), 1)
        return self._text_vectors(corpus)[0].matrix

    def predict(self, *history: Any, **options: Any) -> Ranking:
        """Only a model can; this says so."""
        raise self._no_model("predict")

    def select(
        self,
        words: WordList,
        *,
        case_sensitive: bool = False,
        encoding: str = "utf-8",
        errors: str = "strict",
        progress: bool | Status = False,
    ) -> "WordVectors":
        """The vectors of the listed words, in the list's order. Unknown words get a warning."""
        [name] = paths_among(words) or ["the list"]
        listed = words_of(words, Decoding(encoding, errors), self.index)
        status, spelling = status_for(progress), str if case_sensitive else self._spelling
        known = known_words(self._vectors, listed, name, status, case_sensitive, spelling)
        return WordVectors(self._vectors.of_words(known), self._name, self._reading)

    def save(self, path: Path, format: str | None = None) -> None:
        """Writes a file, whole or not at all. Its suffix gives the format."""
        output = Output.named(os.fspath(path), format)
        check([output], [], [])
        self._write(output)

    def to_gensim(self) -> Any:
        """A copy as gensim's KeyedVectors."""
        keyed = import_extra("gensim.models", "gensim").KeyedVectors(self.size)
        keyed.add_vectors(self.words, self.matrix)
        if self.counts is not None:
            keyed.expandos["count"] = self.counts.copy()
        return keyed

    @cached_property
    def _weighing(self) -> Weighing:
        return Weighing(self._vectors)

    def _text_vectors(self, corpus: NumberedCorpus) -> tuple[TextVectors, list[int]]:
        """With the rows of the texts that have no known word, which get a warning."""
        texts = TextVectors(self._weighing, corpus)
        unknown = corpus.counts[texts.word_rows == UNKNOWN].sum() / max(corpus.counts.sum(), 1)
        cure = "; is the text read as the model's was? See `tokenize` and `lowercase`"
        if empty := texts.empty_rows().tolist():
            warn(
                f"{len(empty):,} of {len(texts):,} records have no known word, and get zeros: "
                + examples([texts.words[row] for row in empty[:10]])
                + cure * bool(unknown > UNKNOWN_WARNING)
            )
        elif unknown > UNKNOWN_WARNING and corpus.counts.sum() >= 100:
            warn(f"the model does not know {unknown:.0%} of the tokens{cure}")
        return texts, empty

    def _no_model(self, need: str) -> W2VError:
        return W2VError(
            f"{self._name} holds plain vectors, with no output matrix; {need} needs a model "
            "(a .w2v file), so train with `output='model.w2v'`"
        )

    def _write(self, output: Output) -> None:
        save_vectors(output, self._vectors)

    def _asked(self, *words: Word) -> Vectors:
        asked = self._vectors.of_words(list(map(self._spelling, words)))
        self._say_unseen(asked.words)
        return asked

    def _say_unseen(self, words: list[str]) -> bool:
        if unseen := [word for word in dict.fromkeys(words) if word not in self.index]:
            warn(f"not in the vocabulary, so known by spelling alone: {examples(unseen)}")
        return bool(unseen)

    def _spelling(self, word: Word) -> str:
        """A word that is not known as it stands is read as the corpus was."""
        text = spelled(word)
        if text in self.index:
            return text
        token = as_token(text, self._reading)
        for known in filter(self.index.__contains__, (token, underscored(token))):
            return known
        return token if self._vectors.subwords else text

    def _among(
        self, words: "WordList | WordVectors | None", case_sensitive: bool, min_count: int = 0
    ) -> Vectors:
        if words is None:
            words = self
        elif not isinstance(words, WordVectors):
            words = self.select(words, case_sensitive=case_sensitive)
        return (
            words._at_least(min_count)
            if checks.whole("min_count", min_count, 0)
            else words._vectors
        )

    def _at_least(self, min_count: int) -> Vectors:
        """The last answer is kept, for a loop of queries."""
        if self._frequent and self._frequent[0] == min_count:
            return self._frequent[1]
        if (counts := self.counts) is None:
            raise W2VError(
                f"{self._name} holds no counts, which `min_count` needs; use a .w2v or .parquet"
            )
        if not len(rows := np.flatnonzero(counts >= min_count)):
            raise W2VError(f"`min_count={min_count}` leaves no word: the most is {counts.max():,}")
        is_start = rows[-1] == len(rows) - 1  # as is usual; then no row is copied
        kept = self._vectors.take(slice(len(rows)) if is_start else rows.tolist())
        self._frequent = min_count, kept
        return kept
