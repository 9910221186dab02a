"""Small models: export to a .w2v with --top, --buckets, --size or --dtype."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

import w2vcli
from tests.support import KEYWORDS, ROOT, planted_text, refusal, w2v, w2v_json, write

pytestmark = pytest.mark.filterwarnings("ignore:not in the vocabulary")


def cosines(a, b):
    return (a * b).sum(axis=-1) / np.linalg.norm(a, axis=-1) / np.linalg.norm(b, axis=-1)


@pytest.mark.parametrize(("dtype", "error"), [("float32", 0), ("float16", 1e-3), ("int8", 4e-3)])
def test_values_are_rounded_and_what_is_returned_is_what_is_stored(dtype, error, subword_model):
    whole, returned = (
        w2vcli.load(subword_model),
        w2vcli.export(subword_model, "s.w2v.gz", dtype=dtype),
    )
    small = w2vcli.load("s.w2v.gz")
    assert small.words == whole.words and (small.counts == whole.counts).all()
    largest = np.abs(whole.matrix).max(axis=1, keepdims=True)
    assert (np.abs(small.matrix - whole.matrix) <= error * largest).all()
    assert cosines(small["walkами"], whole["walkами"]) > 0.9999
    w2vcli.export("s.w2v.gz", "copy.w2v")
    pickle.loads(pickle.dumps(small)).save("saved.w2v")
    for same in (returned, w2vcli.load("copy.w2v"), w2vcli.load("saved.w2v")):
        np.testing.assert_allclose(
            same[["walkами", "grünos"]], small[["walkами", "grünos"]], atol=1e-6
        )
    assert load_file("copy.w2v")["vectors"].dtype == dtype == w2vcli.info("copy.w2v")["dtype"]


@pytest.mark.parametrize("format", ["model", "fasttext"])
def test_dropped_words_are_known_by_the_ngrams_that_are_kept(format, subword_model):
    whole = w2vcli.load(subword_model)
    whole.save("source", format)
    w2v("export", "source", "-o", "s.w2v", "--top", 60, "--buckets", 200, "--dtype", "int8")
    small, facts = w2vcli.load("s.w2v"), w2v_json("info", "s.w2v")
    assert (facts["vocab_size"], facts["ngram_rows"], facts["format_version"]) == (60, 200, 6)
    assert Path("s.w2v").stat().st_size < subword_model.stat().st_size / 8
    dropped = whole.words[60:]
    assert cosines(small[dropped], whole[dropped]).mean() > 0.9
    assert w2vcli.info(w2vcli.export("source", "s.w2v", top=60))["ngram_rows"] == 120
    assert not w2vcli.export("source", "s.w2v", buckets=0).unseen("walkами")


def test_size_keeps_the_principal_components():
    random = np.random.default_rng(0)
    rows = random.normal(1, 1, (200, 5)) @ random.normal(size=(5, 30))
    rows += random.normal(0, 1e-3, rows.shape)
    vectors = w2vcli.from_arrays(range(200), rows)
    for path in ("s.w2v", "v.bin"):
        w2vcli.export(vectors, path, size=5)
        small = w2vcli.load(path).matrix
        np.testing.assert_allclose(small @ small.T, rows @ rows.T, atol=0.02)
    white = w2vcli.export(vectors, size=3, whiten=True).matrix
    np.testing.assert_allclose(white.T @ white / 200, np.eye(3), atol=1e-3)
    with pytest.raises(w2vcli.W2VError, match="has only 30"):
        w2vcli.export(vectors, size=31)


def test_fewer_dimensions_keep_unseen_words_in_their_place(subword_model):
    whole = w2vcli.load(subword_model)
    for options in ({}, {"top": 90, "buckets": 300}, {"top": 90, "normalize": True}):
        small = w2vcli.export(whole, "s.w2v", size=16, **options)
        assert small.similarity("walkами", "walkos") > small.similarity("walkами", "grünos") + 0.2


def test_every_query_works_and_what_needs_outputs_says_so(questions):
    text = write("c.txt", planted_text().upper())
    w2vcli.train(text, "m.w2v", lowercase=True, skip_gram=True, **KEYWORDS)
    w2v("export", "m.w2v", "-o", "s.w2v", "--dtype", "int8")
    assert w2v_json("analogy", "s.w2v", "--questions", questions)["accuracy"] > 0.9
    assert w2v("neighbors", "s.w2v", "W0_0", "--min-count", 2).out
    assert w2v_json("similarity", "s.w2v", "W0_0", "W0_1").keys() == {"query", "cosine"}
    small, whole = (w2vcli.load(path).embed("W0_0 R1_1") for path in ("s.w2v", "m.w2v"))
    assert cosines(small, whole) > 0.999
    assert w2vcli.train(text, from_="s.w2v", sample=0).summary["words_added"] == 0
    for command in (
        ["predict", "s.w2v", "w0_0"],
        ["evaluate", "s.w2v", text],
        ["diagnose", "s.w2v", text],
        ["paraphrase", "s.w2v", "w0_0"],
        ["export", "s.w2v", "--matrix", "out", "-o", "v.bin"],
    ):
        assert "is a small model, which has no output matrix" in refusal(*command)


def test_what_cannot_be_small_is_refused(model):
    assert ".w2v" in refusal("export", model, "--dtype", "int8", "-o", "v.bin", status=2)
    assert "no subwords" in refusal("export", model, "--buckets", 9, "-o", "s.w2v")
    large = w2vcli.from_arrays(["a", "zeros"], [[1e30, 1e29], [0, 0]])
    with pytest.raises(w2vcli.W2VError, match="too large"):
        w2vcli.export(large, "s.w2v", dtype="float16")
    w2vcli.export(large, "s.w2v", dtype="int8")
    assert w2vcli.load("s.w2v").matrix == pytest.approx(large.matrix, rel=0.05)


def test_the_sample_of_version_4_opens_and_any_damage_is_noticed():
    data = (ROOT / "tests/data/small-v4.w2v").read_bytes()
    small = w2vcli.load(write("s.w2v", data))
    assert small.words == ["the", "猫", "sat"] and small.unseen("Sats") == ["Sats"]
    w2vcli.export("s.w2v", "copy.w2v")
    assert (w2vcli.load("copy.w2v")[["the", "Sats"]] == small[["the", "Sats"]]).all()
    for at in range(9, len(data), 7):
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]):
            with pytest.raises(w2vcli.W2VError):
                w2vcli.load(write("bad.w2v", damaged))
