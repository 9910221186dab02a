"""Which rows an export has, and in which order."""

from pathlib import Path

import numpy as np
import pytest

import w2vcli
from tests.support import KEYWORDS, planted_text, refusal, w2v, write


@pytest.mark.parametrize("second", ["zzzz", "", "##ing", "w0_0", "W0_0"])
def test_rows_without_keys_never_shift_in_silence(vectors, second):
    write("list.txt", f"w0_0\n{second}\nw1_1\n")
    command, known = ("export", vectors, "--words", "list.txt", "-o", "v.npy"), w2vcli.load(vectors)
    message = refusal(*command)
    assert "line 2" in message and "--missing zeros" in message and not Path("v.npy").exists()
    w2v(*command, "--missing", "skip")
    assert np.array_equal(np.load("v.npy"), known[["w0_0", "w1_1"]])
    w2v(*command, "--missing", "zeros")
    middle = known["w0_0"] * (second.lower() == "w0_0")
    assert np.array_equal(np.load("v.npy"), [known["w0_0"], middle, known["w1_1"]])
    assert Path("v.words.txt").read_text() == Path("list.txt").read_text()


@pytest.mark.filterwarnings("ignore:.*unknown")
def test_rows_of_zeros_stay_zeros_and_take_no_part_in_the_steps(vectors):
    words = ["<pad>", "w0_0", "w1_1", "w2_2"]
    padded = w2vcli.export(vectors, "v.bin", words=words, missing="zeros", center=True)
    assert padded.words == words and not padded.matrix[0].any()
    assert np.array_equal(
        padded.matrix[1:], w2vcli.export(vectors, words=words, center=True).matrix
    )
    assert "--words" in refusal("export", vectors, "--missing", "skip", "-o", "v.bin", status=2)


@pytest.fixture
def grown(model):
    new = planted_text(3000, things=[0, 1, 12])
    return w2vcli.train(write("new.txt", new), from_=model, **KEYWORDS)


def test_top_keeps_the_most_frequent_words(grown):
    top = w2vcli.export(grown, top=60)
    assert top.counts.tolist() == sorted(grown.counts, reverse=True)[:60]
    assert "t12_0" in top and grown.index["t12_0"] >= 96
    assert np.array_equal(top.matrix, grown[top.words])


@pytest.mark.filterwarnings("ignore:.*rough")
def test_a_small_model_knows_which_words_its_last_run_trained(model, grown):
    w2vcli.export(grown, "small.w2v", dtype="float16", top=len(grown))
    assert w2vcli.compare(model, "small.w2v").shared == w2vcli.compare(model, grown).shared == 26
