"""The rules that lead from a user's word to a row of some vectors.

A word is tried in these ways, and the first one that finds it wins:

1. As it stands.
2. In the letter case and Unicode form of the vectors' corpus, and with its phrases joined. No
   punctuation is ever dropped, as C++ would then become C.
3. With _ for each space, as in the file formats that cannot hold a space.
4. In any letter case and Unicode form. This never mistakes one word for another: maße, masse.
5. By its character n-grams, if the vectors have subwords. It is then out-of-vocabulary.

A query skips step 4, which is for lists of words. A corpus's token has been read already, so it
skips step 2 as well. Test sets start at step 4, so that their scores equal those of other tools.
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
    """Returns the vocabulary's form of a corpus's token, or the token if there is none."""
    if token in vectors.index:
        return token
    if (joined := underscored(token)) in vectors.index:
        return joined
    has_ids = vectors.reading.group_by or vectors.reading.separator
    return as_known(token, vectors.index) if has_ids else token


def token_rows(vectors: Vectors, tokens: Iterable[str]) -> Ids:
    """Returns the row of each token, or UNKNOWN."""
    rows = [vectors.index.get(find_token(vectors, token), UNKNOWN) for token in tokens]
    return np.array(rows, np.uint32)


def find_word(vectors: Vectors, word: Word) -> str:
    """Returns the vocabulary's form of a query word.

    If there is none, it returns the form to take n-grams from, or else the word as it was given.
    """
    text = as_word(word)
    if text in vectors.index:
        return text
    token = find_token(vectors, as_token(text, vectors.reading))
    return token if token in vectors.index or vectors.subwords else text


class Histories:
    """Finds the words of a history. Phrases are joined and tokens excluded, as in a corpus."""

    def __init__(self, vectors: Vectors) -> None:
        self._vectors = vectors
        self._excluded = set(excluded_tokens(vectors.reading))
        self._joiners = [Joiner(list(map(encode_word, one))) for one in vectors.reading.phrases]

    def find(self, history: Sequence[Word]) -> list[str]:
        words, reading = self._joined(history), self._vectors.reading
        if not self._excluded:
            return words
        return [word for word in words if as_token(word, reading) not in self._excluded]

    def _joined(self, history: Sequence[Word]) -> list[str]:
        words = [find_word(self._vectors, word) for word in history]
        if not self._joiners or not words:
            return words
        # A word may be known only as a part of a phrase, so it needs the corpus's form too.
        reading, known = self._vectors.reading, self._vectors.index
        tokens = [word if word in known else as_token(word, reading) for word in words]
        line = bytearray(encode_word("".join(f"{token}\0" for token in tokens)))
        for joiner in self._joiners:
            joiner.join(line, True)
        return [find_token(self._vectors, t) for t in decode_word(bytes(line)).split("\0")[:-1]]


def line_splitter(reading: Reading) -> Callable[[str], list[str]]:
    """Returns a function that splits a typed history into words.

    Raw text is split by the rules of prose, even for a model of `words`, which would read C++ as C.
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
    """Returns those of the query words that are known by spelling alone."""
    return list(_by_spelling(vectors, map(as_word, words), partial(find_word, vectors)))


def query_vectors(vectors: Vectors, words: Iterable[Word]) -> Vectors:
    """Returns the vectors of the query words, with a warning of any that are known by spelling."""
    found = vectors.of_words([find_word(vectors, word) for word in words])
    warn_of_unseen(vectors, found.words)
    return found.require_trained()


def warn_of_unseen(vectors: Vectors, found: list[str]) -> bool:
    """Warns of the found words that have no row, and returns whether there were any."""
    if unseen := [word for word in dict.fromkeys(found) if word not in vectors.index]:
        warn(f"not in the vocabulary, so known by spelling alone: {examples(unseen)}")
    return bool(unseen)


def warn_of_untrained(asked: Vectors) -> None:
    """Warns that the untrained words among the `asked` words have no part in any answer."""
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
    """Maps the words of the list `name` that can be found to the vocabulary's forms, in order.

    It says how many were found: by `tell` if all have a row, and otherwise by a warning.
    """
    rewrite: Rewrite = str if case_sensitive else partial(find_word, vectors)
    listed = {word: rewrite(word) for word in words}
    found = {word: form for word, form in listed.items() if form in vectors.index}

    def missing() -> list[str]:
        return [word for word in listed if word not in found]

    if missing() and (near := _by_fold(vectors, missing(), folding(vectors.words, case_sensitive))):
        found |= near
        word, form = next(iter(near.items()))
        cure = "" if case_sensitive else "; for ids, use `case_sensitive`"
        warn(
            f"{name}: {len(near):,} word(s) matched only in another letter case or Unicode "
            f"form, as {word!r} did {form!r}{cure}"
        )
    unseen = _by_spelling(vectors, missing(), rewrite)
    found |= unseen

    summary = f"{name}: found {len(found)} of {len(listed)} words"
    if forms := list(dict.fromkeys(unseen.values())):
        summary += f", {len(forms)} of them by spelling alone ({examples(forms)})"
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
    """Maps each word of a test set that can be found to the vocabulary's form of it.

    `ngram_form` gives the form that a word without a row takes its n-grams from.
    """
    found = _by_fold(vectors, words, fold)
    return found | _by_spelling(vectors, words - found.keys(), ngram_form)


def ngram_form(vectors: Vectors, case_sensitive: bool) -> Rewrite:
    """Returns how to rewrite a test set's word before its n-grams are taken.

    If the vocabulary is in lower case, so is the word: no n-gram with a capital was trained.
    """
    if vectors.subwords and not case_sensitive and all(w == lower(w) for w in vectors.words):
        return lambda word: find_word(vectors, lower(word))
    return partial(find_word, vectors)


def folded(word: str) -> str:
    """Returns a key that is equal for all letter cases and Unicode forms of a word."""
    return word.lower() if word.isascii() else unicodedata.normalize("NFC", lower(word))


def folding(vocabulary: Sequence[str], case_sensitive: bool = False) -> Rewrite:
    """Returns `folded`, extended so that STRASSE finds straße unless strasse is a word too."""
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


def _by_spelling(vectors: Vectors, words: Iterable[str], rewrite: Rewrite) -> dict[str, str]:
    forms = {word: rewrite(word) for word in words}
    unseen = set(vectors.unseen(forms.values()))
    return {word: form for word, form in forms.items() if form in unseen}
