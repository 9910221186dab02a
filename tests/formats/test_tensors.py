""".npy, .safetensors and model2vec."""

import os
import random

import numpy as np
import pytest
from model2vec import StaticModel
from safetensors.numpy import load_file

import w2vcli
from tests.support import KEYWORDS, planted_text, refusal, w2v, write
from w2vcli.corpus.text.scanner import Scanner

WORDS = ["the", "new york", "#猫", " x", "[UNK]"]
VECTORS = w2vcli.from_arrays(WORDS, np.random.default_rng(0).normal(size=(5, 7)))
LOADERS = {"v.npy": np.load, "v.safetensors": lambda path: load_file(path)["embeddings"]}


@pytest.mark.parametrize("dtype", ["float32", "float16"])
@pytest.mark.parametrize("path", LOADERS)
def test_a_tensor_loads_in_its_own_library_and_here(path, dtype):
    w2vcli.export(VECTORS, [path, f"{path}.gz"], dtype=dtype)
    matrix = LOADERS[path](path)
    assert matrix.dtype == dtype and (matrix == VECTORS.matrix.astype(dtype)).all()
    for back in map(w2vcli.load, [path, f"{path}.gz"]):
        assert back.words == WORDS and (back.matrix == matrix).all()
    assert w2vcli.info(path)["format"] == path[2:]


def test_other_arrays_are_read_or_refused():
    write("v.words.txt", "\ufeffa\r\nb")
    np.save("v.npy", np.asfortranarray([[1, 2, 3], [4, 5, 6]], ">f8"))
    assert w2vcli.load("v.npy")["b"].tolist() == [4, 5, 6]
    os.truncate("v.npy", os.path.getsize("v.npy") - 1)
    assert "cut off" in refusal("info", "v.npy")
    for array, cause in (
        (np.ones((3, 2)), "has 2 words"),
        (np.array([[{}], [{}]]), "not a matrix"),
    ):
        np.save("v.npy", array)
        assert cause in refusal("info", "v.npy")
    os.remove("v.words.txt")
    assert "v.words.txt" in refusal("info", "v.npy")


def test_a_matrix_never_loses_its_words_to_another():
    w2vcli.export(VECTORS, "v.npy")
    w2v("export", "v.npy", "-o", "v.safetensors")
    assert "other words of v.npy" in refusal("export", "v.npy", "--top", 2, "-o", "v.safetensors")
    w2vcli.export(VECTORS, ["v.npy", "v.safetensors"], top=2)
    assert len(w2vcli.load("v.safetensors")) == 2


def test_a_dtype_that_cannot_be_is_refused():
    for path, dtype in (("v.bin", "float16"), ("v.npy", "int8")):
        with pytest.raises(w2vcli.SettingsError, match="does not suit"):
            w2vcli.export(VECTORS, path, dtype=dtype)
    with pytest.raises(w2vcli.W2VError, match="cannot hold the value 100000"):
        w2vcli.export(w2vcli.from_arrays(["a"], [[1e5]]), "v.npy", dtype="float16")
    assert not os.listdir()


def test_embed_normalizes():
    w2vcli.export(VECTORS, "v.parquet")
    write("t.txt", "the #猫\nunknown\nthe\n")
    w2v("embed", "v.parquet", "t.txt", "--normalize", "--dtype", "float16", "-o", "t.safetensors")
    rows = load_file("t.safetensors")["embeddings"]
    assert np.linalg.norm(rows, axis=1) == pytest.approx([1, 0, 1], abs=1e-3)
    assert VECTORS.embed("the #猫", normalize=True) == pytest.approx(rows[0], abs=1e-3)


LATIN = "The the cat's İyi ISI ﬁn Straße ＡＢ don't new_york 3.5 col·lecció [UNK] e\u0301 I\u0307"
OTHERS = 'ΟΔΟΣ ΟΔΌΣ Σ צה"ל हिन्दी می\u200cروم 猫'
SIGNS = '\u0301 \u200c soft\u00adhyphen ❤️ ½ , . " · — \u200b'
PIECES = f"{LATIN} {OTHERS} {SIGNS}".split()
READINGS = [
    {"tokenize": "whitespace"},
    {"tokenize": "whitespace", "lowercase": True, "unicode": "nfc"},
    {"tokenize": "prose"},
    {"tokenize": "prose", "lowercase": True, "language": "tr"},
    {"tokenize": "words"},
    {"tokenize": "words", "lowercase": True, "unicode": "nfkc"},
    {"tokenize": "words", "lowercase": True, "language": "tr"},
]


@pytest.mark.parametrize("reading", READINGS)
def test_model2vec_embeds_as_embed_does(reading):
    chance = random.Random(0)
    gaps = ["", " ", " ", " ", "\t", "\u00a0", "\u3000"]
    texts = [
        "".join(p + chance.choice(gaps) for p in chance.choices(PIECES, k=9)) for _ in range(400)
    ]
    model = w2vcli.train(write("c.txt", "\n".join(texts)), min_count=2, **KEYWORDS, **reading)
    w2vcli.export(model, "out", format="model2vec")
    ours, theirs = Scanner(model._model.reading), StaticModel.from_pretrained("out")
    for text in texts:
        tokens = theirs.tokenizer.normalizer.normalize_str(text).split()
        assert tokens == ours.tokens(text)
    texts += ["", "unknown", "the " * 2000 + "Straße " * 2000]
    with pytest.warns(w2vcli.W2VWarning):
        assert theirs.encode(texts) == pytest.approx(model.embed(texts), abs=1e-4)


def test_what_model2vec_cannot_follow_is_refused_or_said():
    write("c.txt", planted_text(500))
    write("phrases.txt", "t0_0 r0_0\n")
    for options in (["--separator", " "], ["--phrases", "phrases.txt"], ["--tokenize", "chinese"]):
        failure = refusal("train", "c.txt", *options, "--format", "model2vec", "-o", "out")
        assert "cannot follow" in failure and not os.path.exists("out")
    w2v("train", "c.txt", "--subwords", "3-4", "-o", "m.w2v")
    done = w2v("export", "m.w2v", "--format", "model2vec", "--dtype", "float16", "-o", "out")
    assert "skips the unseen words" in done.err
    rows = StaticModel.from_pretrained("out").encode(["w0_0 t1_1"])
    assert rows == pytest.approx(w2vcli.load("m.w2v").embed(["w0_0 t1_1"]), abs=1e-3)
