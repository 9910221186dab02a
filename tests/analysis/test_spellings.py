"""When two spellings are one word."""

import difflib
import random
import unicodedata

import numpy as np
import pytest

import w2vcli
from tests.support import KEYWORDS, refusal, w2v, write

NFD = unicodedata.normalize("NFD", "café")


def numbered(*words):
    return w2vcli.from_arrays(words, [[np.cos(n / 3), np.sin(n / 3)] for n in range(len(words))])


@pytest.mark.parametrize(("other", "word"), [("masse", "maße"), ("sik", "sık"), ("fin", "ﬁn")])
def test_different_words_never_merge(other, word):
    vectors = numbered(other, "a", "b", word)
    write("pairs", f"{word.title() if word != 'ﬁn' else word} a 1\n{word} b 2\n")
    assert vectors.score_pairs("pairs").pearson == pytest.approx(1)
    assert vectors.score_analogies(write("q", f"{other} a b {word}\n")).correct == 1
    with pytest.raises(w2vcli.W2VError, match="found 0"):
        numbered(other).select([word])


def test_capitals_and_decomposed_letters_find_their_word():
    vectors = numbered("straße", "café", "iyi", "οδός")
    with pytest.warns(w2vcli.W2VWarning, match="4 word.*letter case or Unicode form"):
        assert vectors.select(["STRASSE", NFD, "İYİ", "ΟΔΌΣ"]).words == vectors.words
    assert vectors.score_pairs(write("p", f"STRASSE {NFD} 2\nStraße İyi 1\n")).answered == 2


def test_ids_in_another_case_get_a_warning_or_no_match():
    write("v.txt", "aB1 1 0\nx 1 1\ny 0 1\n"), write("ids", "Ab1\ny\n")
    for command in (
        "neighbors v.txt x --candidates ids",
        "neighbors v.txt --words ids --candidates ids",
        "export v.txt -o - --words ids",
    ):
        folded, exact = w2v(*command.split()), w2v(*command.split(), "--case-sensitive")
        assert "aB1" in folded.out and "'Ab1' matched 'aB1'" in folded.err
        assert "aB1" not in exact.out and "unknown: 'Ab1'" in exact.err


def test_a_list_is_read_as_the_models_corpus_was(recwarn):
    model = w2vcli.train([["Paris", "Rome"]] * 9, lowercase=True, **KEYWORDS)
    assert model.select(["Rome"]).words == ["rome"] and not recwarn


def test_another_unicode_form_is_named_as_the_cause():
    assert "another Unicode form, NFC" in refusal("neighbors", write("v", "café 1 0\n"), NFD)


def test_hints_among_many_words_are_as_close_as_a_full_searchs():
    chance = random.Random(0)
    words = sorted(
        {"".join(chance.choices("abcdefgh猫狗", k=chance.randint(3, 9))) for _ in range(3000)}
    )
    vectors = w2vcli.from_arrays(words, np.ones((len(words), 1)))
    for word in chance.sample([word for word in words if len(word) > 5], 30):
        at = chance.randrange(len(word))
        typo = word[:at] + "x" + word[at + chance.randint(0, 1) :]
        with pytest.raises(KeyError) as error:
            vectors[typo]
        hints = str(error.value).partition("spellings: ")[2].split(", ")
        assert hints[0] == difflib.get_close_matches(typo, words)[0]
