"""The `WordVectors` class: word vectors and their queries."""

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
    """Read-only word vectors, like gensim's KeyedVectors.

    Get an instance from `load`, `from_arrays` or `from_gensim`. It supports `vectors[word]`,
    `word in vectors`, `len(vectors)` and iteration over the words. It can be pickled, and used from
    several threads at once.

    A word is a string or a whole number, so 1007 and "1007" are the same word. A query word that is
    not in the vocabulary is converted to the letter case and Unicode form of the training corpus,
    and tried again. If it is still missing and the vectors have subwords, its vector is built from
    character n-grams, with a warning. A word whose vector is all zeros is called untrained, and is
    never the answer to a query.
    """

    def __init__(self, vectors: Vectors) -> None:
        self._vectors = vectors
        self._has_warned = False
        self._frequent: tuple[int, Vectors] | None = None

    def __getstate__(self) -> dict[str, Any]:
        """Returns the state to pickle, without the cached values. Those are rebuilt on demand."""
        cached = "words", "index", "_embedder"
        return {key: value for key, value in vars(self).items() if key not in cached}

    @cached_property
    def words(self) -> list[str]:
        """The vocabulary as a read-only list, in the order of the rows of `matrix`."""
        return ReadOnlyList(self._vectors.words[:])

    @property
    def matrix(self) -> Floats:
        """The vectors as a read-only float32 array of shape (number of words, `size`)."""
        return _read_only(self._vectors.matrix)

    @property
    def counts(self) -> Ints | None:
        """Each word's corpus count as a read-only array, or None if the counts are unknown."""
        return None if self._vectors.counts is None else _read_only(self._vectors.counts)

    @property
    def size(self) -> int:
        """The number of dimensions of a vector."""
        return self._vectors.size

    @cached_property
    def index(self) -> dict[str, int]:
        """A read-only dict from each word to its row in `matrix`."""
        return ReadOnlyDict(self._vectors.index)

    def __len__(self) -> int:
        return len(self._vectors)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        """Returns whether exactly this word is in the vocabulary. N-grams are not considered."""
        is_word = isinstance(word, str) or is_whole_number(word)
        return is_word and as_word(word) in self._vectors.index

    def __getitem__(self, words: Word | Iterable[Word]) -> Floats:
        """Looks up the vector of one word or of several words.

        Args:
            words: A word, or an iterable of words.

        Returns:
            A new array: of shape (`size`,) for one word, or with one row per word for an iterable.

        Raises:
            UnknownWord: A word has no vector.
        """
        if type(words) is str and (row := self._vectors.index.get(words)) is not None:
            return self._vectors.vector(row)
        if isinstance(words, str) or not isinstance(words, Iterable):
            return self[[words]].reshape(-1)
        forms = [lookup.find_word(self._vectors, word) for word in one_or_many(words)]
        found = self._vectors.of_words(forms)
        if not self._has_warned:  # Warn only once, as a program may look up millions of words.
            self._has_warned = lookup.warn_of_unseen(self._vectors, found.words)
        return found.matrix

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,} words, size {self.size}>"

    def unseen(self, *words: Word) -> list[str]:
        """Finds the out-of-vocabulary words whose vectors would be built from character n-grams.

        Args:
            words: The words to check, as one argument each.

        Returns:
            The given words that are not in the vocabulary but still get a vector. The list is
            always empty if the vectors have no subwords.

        Raises:
            TypeError: A word is neither a string nor a whole number.
        """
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
        """Finds the words that are nearest to a word or a vector, by cosine similarity.

        The query's own words are never among the answers. For a node of a bipartite graph, the
        answers are nodes of the same side (users for a user), unless `candidates` is given.

        Args:
            word: A word, a NumPy vector, or a list of words and vectors, which are added up. Each
                word's vector is scaled to length 1 first, and a NumPy vector is used as it is.
            plus: More words or vectors to add to the query.
            minus: Words or vectors to subtract from the query.

        Returns:
            A list of up to `n` (word, cosine) pairs, the nearest first.

        Raises:
            UnknownWord: A query word has no vector, or is untrained.
            SettingsError: An argument is invalid, such as `n=0`.
            W2VError: The query is empty or adds up to zero, a query vector is not `size` finite
                numbers, no candidate is known, `min_count` is given for vectors without counts, or
                no word reaches `min_count`.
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
        """Finds the nearest neighbours of many words, much faster than a loop over `neighbors`.

        The results are computed in batches as you iterate, so the whole table is never in memory.

        Args:
            words: The query words: a list, the path of a file with one word per line, or a
                `WordVectors`. Unknown words are skipped with a warning. The default is every word.

        Returns:
            An iterator of (word, neighbours) pairs. The neighbours are a list of up to `n` (word,
            cosine) pairs, the nearest first. An untrained word gets an empty list.

        Raises:
            SettingsError: An argument is invalid, such as `n=0`.
            W2VError: A word list cannot be read, none of `words` or of `candidates` is known,
                `min_count` is given for vectors without counts, or no word reaches `min_count`.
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
        """Answers the question "`a` is to `b` as `c` is to what?"

        For example, `analogy("man", "king", "woman")` should rank "queen" first.

        Args:
            a: The first word of the example pair.
            b: The second word of the example pair.
            c: The word whose counterpart is wanted.

        Returns:
            A list of up to `n` (word, score) pairs, the best first, without `a`, `b` and `c`. With
            `method="add"`, the score is the cosine to b - a + c, computed from unit vectors.

        Raises:
            UnknownWord: One of the three words has no vector, or is untrained.
            SettingsError: `n`, `method` or `threads` is invalid.
        """
        checks.choice("method", method, ANALOGY_METHODS)
        with matrix_threads(threads):
            asked = lookup.query_vectors(self._vectors, [a, b, c])
            return complete(self._vectors, asked, checks.whole("n", n), method, threads)

    def similarity(self, a: Query, b: Query) -> float:
        """Computes the cosine similarity of two words, vectors or lists.

        Args:
            a: A word, a NumPy vector, or a list of words and vectors, which are averaged.
            b: The word, vector or list to compare `a` with.

        Returns:
            The cosine, from -1 to 1. It is 0 if a given vector or a list's mean is all zeros.

        Raises:
            UnknownWord: A word has no vector, or is untrained.
            W2VError: A list is empty, or a given vector is not `size` finite numbers.
        """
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
        """Measures the accuracy on a file of analogy questions.

        As in gensim, a question with an unknown word is skipped.

        Args:
            questions: The path of a file in the format of word2vec's questions-words.txt: four
                words on each line, and a line such as ": family" at the start of each section.
            limit: Use only this many words from the start of the vocabulary, both in questions and
                as answers. 0 uses all words.

        Returns:
            An `AnalogyScore` with `accuracy`, `correct`, `answered` and `total`. Its list
            `sections` has the same figures for each section.

        Raises:
            SettingsError: An argument is invalid, such as an unknown `method`.
            FileNotFoundError: The file does not exist.
            OSError: The operating system cannot open the file for another reason.
            W2VError: The file is malformed, or no question has four known words.
        """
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
        """Measures how well cosines correlate with human similarity ratings, as in WordSim-353.

        A pair is skipped if one of its words has no vector or is untrained.

        Args:
            pairs: The path of a file with two words and their rating on each line.

        Returns:
            A `PairsScore` with the correlations `spearman` and `pearson`, over `answered` of the
            `total` pairs. `unseen` counts the answered pairs that have an out-of-vocabulary word.
            `spearman_in_vocabulary` and `pearson_in_vocabulary` leave those pairs out.

        Raises:
            SettingsError: `encoding` or `errors` is invalid.
            FileNotFoundError: The file does not exist.
            OSError: The operating system cannot open the file for another reason.
            W2VError: The file is malformed, or fewer than two pairs can be scored.
        """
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
        """Computes the vector of one text, or of each of several texts.

        A text's vector is the mean of its words' vectors, with smooth inverse frequency (SIF)
        weights and without the direction that all words have in common. Texts are tokenized as the
        training corpus was, unless options such as `tokenize` say otherwise. A text with no known
        word gets a vector of zeros, with a warning.

        Args:
            texts: A text, a list of texts, or any corpus that `train` accepts. A string is always a
                text here, so give a file as a `pathlib.Path`.
            tokenize: The tokenizer, as for `train`. The default is the model's tokenizer, or
                'whitespace' for vectors that record none. It is never chosen from the texts.

        Returns:
            A float32 array: of shape (`size`,) for a single string, and otherwise with one row per
            text.

        Raises:
            SettingsError: An option is invalid, or does not suit this kind of corpus.
            W2VError: The texts cannot be read, or their vectors do not fit in memory.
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
        # `leeway=None` turns off the automatic choice of a tokenizer. That choice looks at all the
        # texts, and would make one text's vector depend on the others.
        indexed = given.indexed(self._vectors, leeway=None, by_file=by_file)
        return embed_corpus(self._weighting, indexed, normalizes)[0].matrix

    def predict(self, *history: Any, **options: Any) -> Ranking:
        """Always fails, because prediction needs the output matrix that only a model has.

        Args:
            history: Ignored. See `TrainedModel.predict`.
            options: Ignored.

        Raises:
            W2VError: Always. The message says how to get a model.
        """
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
        """Extracts the vectors of the listed words.

        Unknown words are skipped with a warning. The result can be passed as the `candidates` of
        many queries, so that the list is looked up only once.

        Args:
            words: A list of words, or the path of a file with one word per line.

        Returns:
            A new `WordVectors` with the words that were found, in list order and without repeats.

        Raises:
            SettingsError: An argument is invalid, such as an unknown `encoding`.
            FileNotFoundError: The file does not exist.
            OSError: The operating system cannot open the file for another reason.
            W2VError: The file cannot be decoded, or none of the words has a vector.
        """
        [name] = paths_among(words) or ["the list"]
        listed = words_of(words, Decoding(encoding, errors), self._vectors.index)
        tell = status_for(progress).line
        forms = lookup.find_list(self._vectors, listed, name, tell, case_sensitive)
        return WordVectors(self._vectors.of_words(list(dict.fromkeys(forms.values()))))

    @documented()
    def save(self, path: Paths, format: str | None = None) -> None:
        """Writes the vectors, or the whole model, to one or more files.

        Each file is written completely or not at all.

        Args:
            path: The path to write, or several paths. The suffix selects the format: .w2v for a
                whole model, or .bin, .txt, .parquet, .npy or .safetensors for the vectors.

        Raises:
            SettingsError: `path` is not a path, or the format is unknown.
            W2VError: A file cannot be written, or its format cannot hold these vectors or words.
        """
        if not (outputs := Output.all_named(output_paths("path", path), format)):
            raise WrongKind("`path` must be the path of a file to write", path)
        check(outputs, [], [])
        uses_model = any(output.traits.uses_model for output in outputs)
        save_all(outputs, self._whole if uses_model else self._vectors)

    def to_gensim(self) -> Any:
        """Converts the vectors for use with gensim.

        Returns:
            A gensim `KeyedVectors` with a copy of the words, the vectors and any counts. It has no
            character n-grams.

        Raises:
            W2VError: gensim is not installed.
        """
        keyed = import_extra("gensim.models", "gensim").KeyedVectors(self.size)
        keyed.add_vectors(self.words.copy(), self.matrix)
        if self.counts is not None:
            keyed.expandos["count"] = self.counts.copy()
        return keyed

    @cached_property
    def _whole(self) -> Vectors:
        """The vectors with their model, if any. A fastText file's model is read on first use."""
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
        """Returns the vectors of `words` (None means all) whose count is at least `min_count`."""
        if words is None:
            words = self
        elif not isinstance(words, WordVectors):
            words = self.select(words, case_sensitive=case_sensitive)
        if checks.whole("min_count", min_count, 0):
            return words._at_least(min_count)
        return words._vectors

    def _excluded(self, words: WordList | None) -> set[str]:
        """Returns the words that must not be answers, each spelled as it is in the vocabulary."""
        return {lookup.find_word(self._vectors, word) for word in excluded_words(words)}

    def _at_least(self, min_count: int) -> Vectors:
        """Returns the words with at least this count. The answer is cached for the next query."""
        cached = self._frequent  # Read the cache once, as another thread may replace it.
        if cached and cached[0] == min_count:
            return cached[1]
        if (counts := self.counts) is None:
            raise W2VError(
                f"{self._vectors.name} holds no counts, which `min_count` needs; "
                "use a .w2v or .parquet"
            )
        if not len(rows := np.flatnonzero(counts >= min_count)):
            raise W2VError(
                f"`min_count={min_count}` leaves no word: the highest count is {counts.max():,}"
            )
        # Words are usually sorted by count, so the kept rows form a slice, which needs no copy.
        is_start = rows[-1] == len(rows) - 1
        kept = self._vectors.take(slice(len(rows)) if is_start else rows.tolist())
        self._frequent = min_count, kept
        return kept


def _read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view


def unwrap(vectors: WordVectors) -> Vectors:
    """Returns the internal `Vectors` of a public object, for use within the library."""
    return vectors._vectors


def require_model(vectors: Vectors, need: str = "this") -> tuple[Model, Vectors]:
    """Returns the model behind `vectors`, and the vectors with that model attached.

    Args:
        vectors: Vectors that may come from a model.
        need: The operation that needs a model, such as "predict", for the error message.

    Raises:
        W2VError: These are plain vectors or a small model, which have no output matrix.
    """
    if not (whole := vectors.whole()).model:
        raise no_model(vectors, need)
    return whole.model, whole


def no_model(vectors: Vectors, need: str) -> W2VError:
    """Returns the error that says the operation `need` is impossible without an output matrix."""
    if isinstance(vectors, SmallVectors):
        return W2VError(
            f"{vectors.name} is a small model, which has no output matrix; {need} needs the whole "
            "model that it was exported from"
        )
    return W2VError(
        f"{vectors.name} holds plain vectors, with no output matrix; {need} needs a model "
        "(a .w2v file), so train with `output='model.w2v'`"
    )
