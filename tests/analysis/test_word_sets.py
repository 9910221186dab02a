"""Queries with several words, held to gensim."""

import numpy as np
import pandas as pd
import pytest

import w2vcli
from tests.support import refusal, w2v, w2v_json, write

PLUS, MINUS = ["w0_1", "w1_0", "t3_1"], ["w0_0", "r2_1"]


def assert_same(found, expected):
    assert [word for word, _ in found] == [word for word, _ in expected]
    assert dict(found) == pytest.approx(dict(expected), abs=1e-5)


def test_neighbours_of_a_sum_are_gensims(vectors):
    ours = w2vcli.load(vectors)
    theirs, vector = ours.to_gensim(), ours["w5_2"]
    for plus, minus in ((PLUS, MINUS), (PLUS, []), ([], MINUS), ([vector, "w0_1"], ["w0_0"])):
        assert_same(ours.neighbors(plus, minus=minus), theirs.most_similar(plus, minus))
    for plus in (np.array(PLUS), pd.Series(PLUS), tuple(PLUS), iter(PLUS)):
        assert_same(ours.neighbors(plus, minus="w0_0"), theirs.most_similar(PLUS, ["w0_0"]))


def test_the_similarity_of_sets_is_gensims(vectors):
    ours = w2vcli.load(vectors)
    expected = ours.to_gensim().n_similarity(PLUS, MINUS)
    assert ours.similarity(PLUS, MINUS) == pytest.approx(expected, abs=1e-6)
    assert ours.similarity(ours[PLUS].mean(axis=0), MINUS) == pytest.approx(expected, abs=1e-6)


def test_the_command_ranks_a_list_along_an_axis(vectors):
    ours = w2vcli.load(vectors)
    [answer] = w2v_json("neighbors", vectors, "w0_1", "--plus", "w1_0", "--minus", "w0_0")
    assert (answer["query"], answer["minus"]) == (["w0_1", "w1_0"], ["w0_0"])
    assert answer["results"][0]["word"] == "w1_1"
    write("list.txt", "w5_0\nw5_2\nw5_1\n")
    axis = "--plus", "w0_1", "--minus", "w0_0", "--candidates", "list.txt"
    assert w2v("neighbors", vectors, *axis).out.split()[::2] == ["w5_1", "w5_2", "w5_0"]
    assert "nothing" in refusal("neighbors", vectors, "--plus", "w0_1", "--minus", "nothing")
    refusal("neighbors", vectors, "--plus", "w0_1", "--all", status=2)
    for query in (lambda: ours.neighbors([]), lambda: ours.similarity([], "w0_0")):
        with pytest.raises(w2vcli.W2VError, match="empty"):
            query()
    with pytest.raises(w2vcli.W2VError, match="zeros"):
        ours.neighbors("w0_0", minus="w0_0")
