"""A word that is asked for never silently becomes another."""

import numpy as np
import pytest

import w2vcli
from tests.support import KEYWORDS, refusal, w2v, w2v_json, write

TEXT = "The pad won, as C did; C++ won't, and C# can't. A naïve speciﬁc pad’s end.\n" * 50


@pytest.fixture(params=["words", "prose", "whitespace"])
def tokenize(request):
    w2vcli.train(write("c.txt", TEXT), "m.w2v", tokenize=request.param, lowercase=True, **KEYWORDS)
    return request.param


@pytest.mark.parametrize(
    "word", ["C--", "#C", "<pad>", "[PAD]", "pad!", "(end)", "-won", "the the"]
)
def test_no_way_of_asking_drops_punctuation(tokenize, word):
    model = w2vcli.load("m.w2v")
    for ask in (model.__getitem__, model.neighbors, model.predict, model.paraphrase):
        with pytest.raises(w2vcli.UnknownWord):
            ask(word)
    assert word.lower() in refusal("similarity", "m.w2v", "--", word, "the").lower()
    write("w.txt", f"the\n{word}\n")
    w2v("export", "m.w2v", "--words", "w.txt", "--missing", "zeros", "-o", "v.npy")
    assert np.load("v.npy").any(axis=1).tolist() == [True, False]


def test_languages_with_like_names_stay_apart(tokenize):
    if tokenize == "words":
        assert "c++" in refusal("similarity", "m.w2v", "C++", "C#").lower()
        typed = w2v("predict", "m.w2v", stdin="C++\n", status=None)
        assert "c++" in typed.err.lower() and not typed.out.strip()
    else:
        assert w2v_json("similarity", "m.w2v", "C++", "C#")["cosine"] < 0.9999


def test_letter_case_and_unicode_form_still_adjust_a_query():
    model = w2vcli.train(write("c.txt", TEXT), lowercase=True, **KEYWORDS)
    for asked, word in {"WON’T": "won't", "nai\u0308ve": "naïve", "speciﬁc": "specific"}.items():
        assert word in model and np.array_equal(model[asked], model[word])


def test_a_special_token_gets_no_vector_from_the_ngrams_of_a_word():
    model = w2vcli.train(write("c.txt", TEXT), subwords="3-5", **KEYWORDS)
    with pytest.warns(w2vcli.W2VWarning):
        rows = w2vcli.export(model, words=["pads", "<pad>", "[pad]"], missing="zeros").matrix
    assert rows[0].all() and not rows[1:].any()
