"""A vector for each text."""

import json
import pickle
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import w2vcli
from tests.support import KEYWORDS, as_text, planted_text, refusal, w2v, w2v_json, write

TEXTS = ["w0_0 t0_1 t0_1", "", "zzz", "r1_0 zzz w3_1", "w0_0 </s> w5_2"]


def by_the_book(vectors, shares, text):
    weights = 1e-3 / (1e-3 + shares)
    common = (shares * weights) @ vectors.matrix
    rows = [vectors.index[word] for word in text.split() if word in vectors]
    mean = weights[rows] @ vectors.matrix[rows] / max(len(rows), 1)
    return mean - common * (mean @ common) / (common @ common)


def test_row_n_is_the_weighed_mean_of_line_n(model, vectors):
    write("t.txt", "\n".join(TEXTS))
    for path in (model, vectors):
        done = w2v("embed", path, "t.txt", "-o", "t.npy", "--json")
        assert json.loads(done.out) == {"records": 5, "empty": 2, "size": 24}
        assert "2 of 5 records have no known word, and get zeros: '2', '3'" in done.err
        known = w2vcli.load(path)
        counts = 1 / np.arange(1, len(known) + 1) if known.counts is None else known.counts
        expected = [by_the_book(known, counts / counts.sum(), text) for text in TEXTS]
        np.testing.assert_allclose(np.load("t.npy"), expected, atol=1e-6)
    assert Path("t.words.txt").read_text().split() == list("12345")


def test_a_text_gets_the_same_bytes_alone_as_among_many(model):
    loaded, lines = w2vcli.load(model), planted_text(30_000).splitlines()
    many = w2vcli.embed(loaded, write("t.txt", "\n".join(lines)), "t.npy", threads=3)
    assert np.array_equal(many.matrix, np.load("t.npy")) and many.words[-1] == "30000"
    for row in (0, 12_345, 29_999):
        assert np.array_equal(loaded.embed(lines[row]), many.matrix[row])
        assert np.array_equal(w2vcli.embed(model, [lines[row].split()]).matrix[0], many.matrix[row])
    assert np.array_equal(pickle.loads(pickle.dumps(many)).matrix, many.matrix)
    assert loaded.embed([]).shape == (0, 24)


@pytest.mark.filterwarnings("ignore:.*no known word")
@pytest.mark.parametrize("text, rows", [("zzz", 1), ("\n\n", 2), ("a\r\n\r\nb\r\n", 3)])
def test_texts_without_known_words_still_have_their_rows(model, text, rows):
    result = w2vcli.embed(model, write("t.txt", text))
    assert result.matrix.shape == (rows, 24) and not result.matrix.any()
    assert result.empty == list(range(rows))


def test_text_is_read_as_the_models_was(corpus):
    model = w2vcli.train(corpus, tokenize="words", lowercase=True, paragraphs=True, **KEYWORDS)
    plain = model.embed(["w0 t0 1", "r1"])
    assert np.array_equal(model.embed(["W0,\n\nT0_1!", "(R1)"]), plain)
    assert np.array_equal(w2vcli.embed(model, write("t.txt", "\nW0\nT0 1\n\n\nR1\n")).matrix, plain)
    with pytest.raises(w2vcli.W2VError, match=r"would be one record.*`paragraphs=False`"):
        w2vcli.embed(model, write("t.txt", "W0 T0 1\nR1\n"))
    assert np.array_equal(w2vcli.embed(model, "t.txt", paragraphs=False).matrix, plain)
    assert len(w2vcli.embed(model, "t.txt", paragraphs=True)) == 1


def test_capitals_that_the_model_lacks_are_refused(vectors):
    with pytest.raises(w2vcli.W2VError, match=r"capitals, as in 'W0_1'.*`lowercase=False`"):
        w2vcli.embed(vectors, write("t.txt", "w0_0 W0_1\n" * 100))
    with pytest.warns(w2vcli.W2VWarning, match="does not know 50% of the tokens.*lowercase"):
        w2vcli.embed(vectors, "t.txt", lowercase=False)


def test_unseen_words_count_by_their_spelling(subword_model):
    model = w2vcli.load(subword_model)
    texts = w2vcli.from_arrays(model.words, model.embed(model.words))
    nearest = [word for word, _ in texts.neighbors(model.embed("walkами"), 3)]
    assert "walkами" not in model and all("walk" in word or "ами" in word for word in nearest)


@pytest.mark.parametrize("name", ["d.bin", "d.txt", "d.parquet"])
def test_ids_make_a_document_search(model, name):
    texts = {"007": "w0_0 t0_1", "b 2": "w7_3 t7_0", "none": None, "c": "t0_2 w0_0"}
    write("d.jsonl", "".join(json.dumps({"doi": id, "text": t}) + "\n" for id, t in texts.items()))
    w2v("embed", model, "d.jsonl", "--field", "text", "--id", "doi", "-o", name)
    found = w2vcli.load(name)
    assert len(found) == 4 and not found["none"].any() and found.neighbors("007")[0][0] == "c"
    assert found["b 2"].any()


def test_groups_and_repeated_ids(model):
    table = pd.DataFrame({"user": ["u", "v", "u"], "item": ["w0_0", "w1_1", "t0_0"]})
    users = w2vcli.embed(model, table, field="item", group_by="user")
    assert users.words == ["u", "v"]
    assert np.array_equal(users["u"], w2vcli.load(model).embed("w0_0 t0_0"))
    with pytest.raises(w2vcli.W2VError, match="records 1 and 3 both have the id 'u'"):
        w2vcli.embed(model, table, "out.bin", field="item", id="user")
    assert not Path("out.bin").exists()


@pytest.mark.parametrize("format", ["npy", "bin", "projector"])
def test_the_rows_are_never_all_in_memory(format):
    wide = w2vcli.from_arrays(["a", "b"], np.eye(2, 4000))
    tracemalloc.start()
    w2vcli.embed(wide, write("t.txt", "a b\n" * 3000), "t.out", format=format, threads=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3000 * 4000 * 4 / 2


def test_it_finds_a_texts_other_half_more_often_than_the_plain_mean():
    random = np.random.default_rng(0)

    def text(topic):
        own = [f"t{topic}_{word}" for word in random.integers(5, size=2)]
        return random.permutation(own + [f"s{word}" for word in random.zipf(2, 14) % 9]).tolist()

    topics = range(40)
    model = w2vcli.train([text(t) for t in list(topics) * 100], skip_gram=True, **KEYWORDS)
    halves = [text(topic) for topic in [*topics, *topics]]

    def hits(rows):
        unit = rows / np.linalg.norm(rows, axis=1, keepdims=True)
        return ((unit[:40] @ unit[40:].T).argmax(axis=1) == topics).sum()

    plain = np.array([model[half].mean(axis=0) for half in halves])
    assert hits(w2vcli.embed(model, write("t.txt", as_text(halves))).matrix) > hits(plain) + 5


def test_refusals(model):
    write("t.txt", "")
    assert "no records" in refusal("embed", model, "t.txt", "-o", "t.npy")
    assert "cannot be saved as a model" in refusal("embed", model, "t.txt", "-o", "t.w2v", status=2)
    assert "--field" in refusal("embed", model, "t.txt", "-o", "t.npy", "--id", "x", status=2)
    assert w2v_json("embed", model, "-", "-o", "t.npy", stdin="w0_0")["records"] == 1
    huge = w2vcli.from_arrays(["a", "b"], [[3e38, 3e38], [-3e38, 3e38]], [1, 10**9])
    with pytest.raises(w2vcli.W2VError, match=r"record 1: .* too large"):
        w2vcli.embed(huge, [["a"] * 9], "huge.npy")
    assert not Path("huge.npy").exists()
