""".npy, .safetensors and model2vec."""

import json
import os
import random
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from model2vec import StaticModel
from safetensors.numpy import load_file, save_file

import w2vcli
from tests.support import KEYWORDS, planted_text, refusal, run, w2v, write
from w2vcli.corpus.text.scanner import Scanner

WORDS = ["the", "new york", "#猫", " x", "[UNK]"]
VECTORS = w2vcli.from_arrays(WORDS, np.random.default_rng(0).normal(size=(5, 7)))
LOADERS = {"v.npy": np.load, "v.safetensors": lambda path: load_file(path)["embeddings"]}
REVERSED = w2vcli.from_arrays(WORDS[::-1], VECTORS.matrix[::-1])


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
    assert "which v.npy also uses" in refusal("export", "v.npy", "--top", 2, "-o", "v.safetensors")
    w2vcli.export(VECTORS, ["v.npy", "v.safetensors"], top=2)
    assert len(w2vcli.load("v.safetensors")) == 2


def test_a_compressed_matrix_keeps_its_words_too():
    w2vcli.export(VECTORS, "v.npy.gz")
    with pytest.raises(w2vcli.W2VError, match=r"which v\.npy\.gz also uses"):
        REVERSED.save("v.safetensors")
    REVERSED.save(["./v.npy.gz", "v.safetensors"])
    assert w2vcli.load("v.npy.gz").words == REVERSED.words


def test_numpy_maps_a_matrix_that_has_a_digest():
    VECTORS.save("v.npy")
    assert (np.load("v.npy", mmap_mode="r") == VECTORS.matrix).all()


@pytest.mark.parametrize("path", [*LOADERS, "v.npy.gz"])
def test_a_matrix_refuses_words_that_are_not_its_own(path):
    VECTORS.save(path)
    write("v.words.txt", "\ufeff" + "\r\n".join(WORDS))
    assert w2vcli.load(path).words == WORDS
    REVERSED.save("other.npy")
    shutil.copy("other.words.txt", "v.words.txt")
    assert f"v.words.txt is not the list of words that {path} was" in refusal("info", path)


@pytest.mark.parametrize("path", ["my v.npy", "my v.safetensors"])
def test_the_error_says_how_to_accept_edited_words(path):
    VECTORS.save(path)
    write("my v.words.txt", "a\nb\nc\nd\ne\n")
    run(shlex.split(refusal("info", path).partition("accept the list with: ")[2]))
    assert (w2vcli.load(path)["b"] == VECTORS["new york"]).all()
    write("my v.words.txt", "b\na\nc\nd\ne\n")
    assert "not the list" in refusal("info", path)
    REVERSED.save(path)
    write("my v.words.txt", "a\nb\nc\nd\ne\n")
    assert "not the list" in refusal("info", path)


def test_the_digest_does_not_depend_on_how_the_words_are_decoded():
    VECTORS.save("v.npy")
    assert w2vcli.load("v.npy", encoding="latin-1").words[2] == "#猫".encode().decode("latin-1")


def write_tensor(kind, values, metadata=None):
    entry = {"dtype": kind, "shape": [2, 2], "data_offsets": [0, len(values)]}
    header = json.dumps({"__metadata__": metadata, "embeddings": entry}).encode()
    write("v.safetensors", len(header).to_bytes(8, "little") + header + values)


def test_tensors_of_other_programs_are_read_or_refused():
    write("v.words.txt", "a\nb\n")
    matrix = np.float32([[1, -2.5], [0.15625, 2.0**100]])
    save_file({"embeddings": matrix}, "v.safetensors")
    assert (w2vcli.load("v.safetensors").matrix == matrix).all()
    write_tensor("F32", matrix.tobytes())
    assert (w2vcli.load("v.safetensors").matrix == load_file("v.safetensors")["embeddings"]).all()
    write_tensor("BF16", bytes.fromhex("803f 20c0 203e 8071"), {"format": "pt"})
    assert (w2vcli.load("v.safetensors").matrix == matrix).all()
    write_tensor("F8_E4M3", bytes(4))
    assert "holds F8_E4M3" in refusal("info", "v.safetensors")
    save_file({"ids": np.int32([1]), "weight": matrix}, "v.safetensors")
    assert "not a w2v model" in refusal("info", "v.safetensors")


@pytest.mark.parametrize("path", LOADERS)
def test_a_tensor_of_the_wrong_length_is_refused(path):
    VECTORS.save(path)
    whole = Path(path).read_bytes()
    for content in (whole[:-1], whole[:-40], whole + b"0"):
        with pytest.raises(w2vcli.W2VError, match="cut off, or is longer"):
            w2vcli.load(write(path, content))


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


@pytest.mark.parametrize("tokenize", ["whitespace", "prose", "words"])
def test_model2vec_lowers_a_final_sigma_after_an_accent(tokenize):
    text = write("c.txt", "η οδός και ο δρόμος\n" * 9)
    model = w2vcli.train(
        text, "out", format="model2vec", lowercase=True, tokenize=tokenize, **KEYWORDS
    )
    texts = ["ΟΔΌΣ", "ΟΔΌΣ και"]
    rows = StaticModel.from_pretrained("out").encode(texts)
    assert rows.any(axis=1).all() and rows == pytest.approx(model.embed(texts), rel=1e-4)


@pytest.mark.parametrize("item", ["whole milk", "whole\u00a0milk"])
def test_model2vec_refuses_a_token_that_it_would_split(item):
    events = (f"{user},{one}\n" for user in range(9) for one in (item, "milk", "eggs"))
    log = write("log.csv", "user,item\n" + "".join(events))
    command = "train", log, "--field", "item", "--group-by", "user", "-o", "m.w2v"
    message = f"{item!r} contains white space"
    assert message in refusal(*command, "--format", "model2vec", "-o", "out")
    assert os.listdir() == ["log.csv"]  # The refusal came before training.
    w2v(*command)
    assert message in refusal("export", "m.w2v", "--format", "model2vec", "-o", "out")
    assert not os.path.exists("out")


def test_what_model2vec_cannot_follow_is_refused_or_said():
    write("c.txt", planted_text(500))
    write("phrases.txt", "t0_0 r0_0\n")
    for options in (["--separator", " "], ["--phrases", "phrases.txt"], ["--tokenize", "chinese"]):
        failure = refusal("train", "c.txt", *options, "--format", "model2vec", "-o", "out")
        assert "cannot follow" in failure and not os.path.exists("out")
    w2v("train", "c.txt", "--subwords", "3-4", "-o", "m.w2v")
    done = w2v("export", "m.w2v", "--format", "model2vec", "--dtype", "float16", "-o", "out")
    assert "skips out-of-vocabulary words" in done.err
    rows = StaticModel.from_pretrained("out").encode(["w0_0 t1_1"])
    assert rows == pytest.approx(w2vcli.load("m.w2v").embed(["w0_0 t1_1"]), abs=1e-3)
