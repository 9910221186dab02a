"""Finds the vocabulary entry for a word that a user gives.

A word is tried in these ways, and the first match wins:

1. Exactly as given.
2. Normalised as the training corpus was: in the same letter case and Unicode form, and with its
   phrases joined. Punctuation is never dropped, because C++ would then become C.
3. With _ for each space, as in the file formats that cannot hold a space. In a model of item ids
   (trained with `group_by` or `separator`), "7" also finds "7.0", and the reverse.
4. Ignoring letter case and Unicode form, which is called folding. Folding uses lower case and not
   `str.casefold`, which would merge different words such as maße and masse.
5. As an out-of-vocabulary word, whose vector comes from its character n-grams. This needs vectors
   with subwords.

Which steps apply depends on where the word comes from:

- A list of words (`find_list`) uses all steps.
- A query word (`find_word`) skips step 4.
- A token of a corpus (`find_token`) skips step 4, and also step 2 because the corpus reader has
  already normalised the token.
- A word of a test set (`find_test_words`) starts at step 4. So even if the exact word is in the
  vocabulary, the match is the first, usually most frequent, word with the same folded form. Other
  tools such as gensim do the same, so the scores can be compared.
"""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from w2vcli._native.text.joining import Joiner
from w2vcli._native.text.words import UNKNOWN
from w2vcli.basics.arrays import Ids
from w2vcli.basics.escapes import examples
from w2vcli.config.reading import Reading
from w2vcli.corpus.text.scanner import Scanner
from w2vcli.corpus.text.token_steps import excluded_tokens
from w2vcli.corpus.text.tokenizers import HAN, as_token, finisher, lower
from w2vcli.errors import W2VError, warn
from w2vcli.model.vectors import Vectors
from w2vcli.model.vocabulary import Word, as_word, decode_word, encode_word, underscored
from w2vcli.model.whole_floats import as_known

Rewrite = Callable[[str], str]


def find_token(vectors: Vectors, token: str) -> str:
    """Returns the vocabulary's form of a corpus token, or the token itself if there is no match."""
    if token in vectors.index:
        return token
    if (joined := underscored(token)) in vectors.index:
        return joined
    has_ids = vectors.reading.group_by or vectors.reading.separator
    return as_known(token, vectors.index) if has_ids else token


def token_rows(vectors: Vectors, tokens: Iterable[str]) -> Ids:
    """Returns each corpus token's row in `vectors`, or UNKNOWN for a token that has no row."""
    rows = [vectors.index.get(find_token(vectors, token), UNKNOWN) for token in tokens]
    return np.array(rows, np.uint32)


def find_word(vectors: Vectors, word: Word) -> str:
    """Returns the vocabulary's form of a query word.

    If the vocabulary has no match and the vectors have subwords, the result is the normalised word,
    from which the n-grams are to be taken. Without subwords, the result is the word as given.
    """
    text = as_word(word)
    if text in vectors.index:
        return text
    token = find_token(vectors, as_token(text, vectors.reading))
    return token if token in vectors.index or vectors.subwords else text


class Histories:
    """Looks up the words of a history: the sequence from which the next item is predicted.

    Phrases are joined and excluded tokens are dropped, as they were in the training corpus.
    """

    def __init__(self, vectors: Vectors) -> None:
        self._vectors = vectors
        self._excluded = set(excluded_tokens(vectors.reading))
        self._joiners = [Joiner(list(map(encode_word, one))) for one in vectors.reading.phrases]

    def find(self, history: Sequence[Word]) -> list[str]:
        """Returns the history in the vocabulary's forms. Unknown words stay in the result."""
        words, reading = self._joined(history), self._vectors.reading
        if not self._excluded:
            return words
        return [word for word in words if as_token(word, reading) not in self._excluded]

    def _joined(self, history: Sequence[Word]) -> list[str]:
        words = [find_word(self._vectors, word) for word in history]
        if not self._joiners or not words:
            return words
        # The vocabulary may have a word only as part of a phrase. Such a word must be normalised
        # too, or the joiner would not recognise the phrase.
        reading, known = self._vectors.reading, self._vectors.index
        tokens = [word if word in known else as_token(word, reading) for word in words]
        line = bytearray(encode_word("".join(f"{token}\0" for token in tokens)))
        for joiner in self._joiners:
            joiner.join(line, True)
        return [find_token(self._vectors, t) for t in decode_word(bytes(line)).split("\0")[:-1]]


def line_splitter(reading: Reading) -> Callable[[str], list[str]]:
    """Returns a function that splits a history, typed as one line of text, into words.

    The first rule that applies is used:

    1. If the corpus has a separator, the line is split at the separator.
    2. If the line has tabs, it is split at the tabs.
    3. With `tokenize="whitespace"`, the line is split at white space.
    4. Otherwise the line is split as by `tokenize="prose"`. That includes a model with
       `tokenize="words"`, because the "words" tokenizer would turn C++ into C.
    """
    prose = Scanner(Reading(tokenize="prose"))
    segment = finisher(reading) if reading.tokenize == "chinese" else str

    def split(line: str) -> list[str]:
        if gap := reading.separator or ("\t" if "\t" in line else None):
            return [part for part in map(str.strip, line.split(gap)) if part]
        if reading.tokenize == "whitespace":
            return line.split()
        words = (segment(word) if HAN.search(word) else word for word in prose.tokens(line))
        return " ".join(words).split()

    return split


def find_unseen(vectors: Vectors, words: Iterable[Word]) -> list[str]:
    """Returns the query words that are out-of-vocabulary but get a vector from their n-grams."""
    return list(_by_ngrams(vectors, map(as_word, words), partial(find_word, vectors)))


def query_vectors(vectors: Vectors, words: Iterable[Word]) -> Vectors:
    """Returns the vectors of the query words, and warns if any word is out-of-vocabulary.

    Raises:
        UnknownWord: A word has no vector, or is untrained (its vector is all zeros).
    """
    found = vectors.of_words([find_word(vectors, word) for word in words])
    warn_of_unseen(vectors, found.words)
    return found.require_trained()


def warn_of_unseen(vectors: Vectors, found: list[str]) -> bool:
    """Warns of the out-of-vocabulary words among `found`, and returns whether there were any.

    `found` holds results of `find_word`.
    """
    if unseen := [word for word in dict.fromkeys(found) if word not in vectors.index]:
        warn(f"not in the vocabulary, so built from character n-grams: {examples(unseen)}")
    return bool(unseen)


def warn_of_untrained(asked: Vectors) -> None:
    """Warns that the untrained words in `asked`, whose vectors are all zeros, are skipped."""
    if len(rows := asked.untrained):
        words = examples([asked.words[row] for row in rows[:10]])
        warn(f"skipped {len(rows):,} untrained word(s), whose vectors are zeros: {words}")


def find_list(
    vectors: Vectors,
    words: Iterable[str],
    name: str,
    tell: Callable[[str], None],
    case_sensitive: bool = False,
) -> dict[str, str]:
    """Looks up a list of words, and reports how many were found.

    Args:
        vectors: The vectors whose vocabulary is searched.
        words: The words of the list.
        name: What messages call the list.
        tell: Receives the report if every word is in the vocabulary. If any word has no vector, or
            gets its vector only from n-grams, the report is a warning instead.
        case_sensitive: Match the words as they are written, apart from their Unicode form.

    Returns:
        A dict from each word that was found to the vocabulary's form of the word, in the order of
        the list. An out-of-vocabulary word maps to the form that its n-grams are taken from.

    Raises:
        W2VError: None of the words was found.
    """
    rewrite: Rewrite = str if case_sensitive else partial(find_word, vectors)
    listed = {word: rewrite(word) for word in words}
    found = {word: form for word, form in listed.items() if form in vectors.index}

    def missing() -> list[str]:
        return [word for word in listed if word not in found]

    if missing() and (near := _by_fold(vectors, missing(), folding(vectors.words, case_sensitive))):
        found |= near
        word, form = next(iter(near.items()))
        advice = "" if case_sensitive else "; if the words are ids, use `case_sensitive`"
        warn(
            f"{name}: {len(near):,} word(s) matched only in another letter case or Unicode "
            f"form, for example {word!r} matched {form!r}{advice}"
        )
    unseen = _by_ngrams(vectors, missing(), rewrite)
    found |= unseen

    summary = f"{name}: found {len(found)} of {len(listed)} words"
    if forms := list(dict.fromkeys(unseen.values())):
        summary += f", {len(forms)} of them built from character n-grams ({examples(forms)})"
    if unknown := missing():
        summary += f"; unknown: {examples(unknown)}"
    if not found:
        raise W2VError(summary)
    if unknown or unseen:
        warn(summary)
    else:
        tell(summary)
    return {word: found[word] for word in listed if word in found}


def find_test_words(
    vectors: Vectors, words: set[str], fold: Rewrite, ngram_form: Rewrite
) -> dict[str, str]:
    """Looks up the words of a test set.

    Args:
        vectors: The vectors whose vocabulary is searched.
        words: The distinct words of the test set.
        fold: Gives the key by which words are matched, as `folding` returns it.
        ngram_form: Rewrites an out-of-vocabulary word before its n-grams are taken.

    Returns:
        A dict from each word that was found to the vocabulary's form of the word, or to the
        rewritten form if the word is out-of-vocabulary.
    """
    found = _by_fold(vectors, words, fold)
    return found | _by_ngrams(vectors, words - found.keys(), ngram_form)


def ngram_form(vectors: Vectors, case_sensitive: bool) -> Rewrite:
    """Returns a function that rewrites a test set's word before its n-grams are taken.

    If the whole vocabulary is in lower case and `case_sensitive` is false, the function lowercases
    the word, because no n-gram with a capital letter was trained.
    """
    if vectors.subwords and not case_sensitive and all(w == lower(w) for w in vectors.words):
        return lambda word: find_word(vectors, lower(word))
    return partial(find_word, vectors)


def folded(word: str) -> str:
    """Returns a key that is equal for all letter cases and Unicode forms of a word."""
    return word.lower() if word.isascii() else unicodedata.normalize("NFC", lower(word))


def folding(vocabulary: Sequence[str], case_sensitive: bool = False) -> Rewrite:
    """Returns a function that gives the key by which a word is matched with the vocabulary.

    The function is `folded`, extended so that STRASSE matches straße unless the vocabulary has
    strasse too. With `case_sensitive`, the function normalises only the Unicode form.
    """
    if case_sensitive:
        return partial(unicodedata.normalize, "NFC")
    beyond_ascii = (word for word in reversed(vocabulary) if not word.isascii())
    capitals = {w.upper(): folded(w) for w in beyond_ascii if folded(w.upper()) != folded(w)}
    if capitals:
        known = set(map(folded, vocabulary))
        capitals = {upper: key for upper, key in capitals.items() if folded(upper) not in known}
    return lambda word: capitals.get(word) or folded(word)


def _by_fold(vectors: Vectors, words: Iterable[str], fold: Rewrite) -> dict[str, str]:
    rows = vectors.folded_index(fold)
    return {word: vectors.words[rows[fold(word)]] for word in words if fold(word) in rows}


def _by_ngrams(vectors: Vectors, words: Iterable[str], rewrite: Rewrite) -> dict[str, str]:
    forms = {word: rewrite(word) for word in words}
    unseen = set(vectors.unseen(forms.values()))
    return {word: form for word, form in forms.items() if form in unseen}
