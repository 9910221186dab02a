import json
import os
import random
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import w2vcli
from tests.support import OBJECTIVES, ROOT, model_in, refusal, trained, w2v, w2v_json, write
from w2vcli.errors import W2VError
from w2vcli.formats import model_file, small_model
from w2vcli.formats.load import load
from w2vcli.formats.save import Output, save_vectors
from w2vcli.formats.vocabulary import read_vocabulary
from w2vcli.training.engine.distributions import tree_paths

DATA = ROOT / "tests" / "data"


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_a_model_comes_back_whole(corpus, objective):
    model = trained(corpus, objective=objective, size=7, epochs=1)
    save_vectors(Output.named("m.w2v.gz"), model.vectors())
    again = model_in("m.w2v.gz")
    for field in ("words", "settings", "normalizer", "losses"):
        assert getattr(again, field) == getattr(model, field)
    assert (again.vocabulary.counts == model.vocabulary.counts).all()
    assert again.matrices().keys() == model.matrices().keys()
    assert all((again.matrices()[name] == rows).all() for name, rows in model.matrices().items())


def test_the_safetensors_library_reads_it(model):
    tensors, ours = safetensors.numpy.load_file(model), model_in(str(model))
    assert (tensors["inputs"] == ours.inputs).all() and (tensors["outputs"] == ours.outputs).all()
    assert tensors["words"].tobytes().decode().split() == ours.words
    os.umask(umask := os.umask(0))
    assert model.stat().st_mode & 0o777 == 0o666 & ~umask


@pytest.mark.parametrize("sample", ["model-v1.w2v", "model-v2.w2v"])
@pytest.mark.parametrize("mapped", [False, True])
def test_any_damage_is_refused(sample, mapped):
    good, chance = (DATA / sample).read_bytes(), random.Random(0)
    damaged = [good[:cut] for cut in range(0, len(good), 7)] + [good + b"\0"]
    for at in range(len(good)):
        changed = chance.choice([good[at] ^ 1 << chance.randrange(8), *b'9-"[{'])
        damaged += [good[:at] + bytes([changed]) + good[at + 1 :]] * (changed != good[at])
    for content in damaged:
        with pytest.raises(W2VError, match=r"m\.w2v"):
            load(str(write("m.w2v", content)), mapped=mapped)


def test_a_later_version_is_refused(model):
    write("m.w2v", model.read_bytes().replace(b'"version":"6"', b'"version":"9"'))
    assert "version 9" in refusal("info", "m.w2v")
    safetensors.numpy.save_file({"weights": np.zeros(3, np.float32)}, "other.safetensors")
    assert "not a w2v model" in refusal("info", "other.safetensors")


@pytest.mark.parametrize("mapped", [False, True])
def test_version_1_model_opens_whole(mapped):
    model = load(str(DATA / "model-v1.w2v"), mapped=mapped).model
    assert model.words == ["the", "猫", "sat", "dog", "ran"]
    assert model.vocabulary.counts.tolist() == [900, 600, 600, 300, 300]
    assert (model.settings.objective, model.settings.size, model.reading.lowercase) == (
        "hs+negative",
        3,
        True,
    )
    stored = safetensors.numpy.load_file(DATA / "model-v1.w2v")
    assert all(
        (stored[name] == getattr(model, name)).all() for name in ("inputs", "outputs", "nodes")
    )
    assert model.losses == stored["losses"].tolist() and len(model.losses) == 2
    # The file does not hold the tree, so its counts must always give this one.
    assert tree_paths(model.vocabulary.counts)[1].tolist() == [1, 3, 0, 5, 0, 4, 1, 2, 7, 1, 2, 6]


@pytest.mark.parametrize("mapped", [False, True])
def test_version_2_model_opens_whole(mapped):
    model = load(str(DATA / "model-v2.w2v"), mapped=mapped).model
    stored = safetensors.numpy.load_file(DATA / "model-v2.w2v")
    assert model.words == ["the", "猫", "sat", "dog", "ran"]
    assert (model.settings.subwords, model.settings.buckets) == ("2-3", 100)
    assert (model.inputs == stored["inputs"]).all() and (model.outputs == stored["outputs"]).all()
    assert model.vectors().of_words(["sang"]).matrix[0] == pytest.approx(
        [0.28169, 1.40773, -1.78594], abs=1e-5
    )


def test_version_2_keeps_how_a_model_was_read_and_trained():
    model = model_in(str(DATA / "reading-v2.w2v"))
    settings = model.settings
    assert (settings.preset, settings.matrix, settings.hold_out_last) == ("fast", "sum", True)
    assert model.words == ["the", "new_york"] and model.reading.stored() == {
        "lowercase": True,
        "tokenize": "words",
        "unicode": "nfc",
        "language": "tr",
        "phrases": (("new_york",),),
        "field": "text",
    }


def test_version_3_keeps_a_tables_columns_groups_and_order_format():
    model = model_in(str(DATA / "reading-v3.w2v"))
    reading = model.reading
    assert model.words == ["a", "b"] and reading.columns == ("user", "visit", "item", "day")
    assert (reading.group_by, reading.order_format) == (("user", "visit"), "%d/%m/%Y")


def test_version_2_checkpoint_resumes():
    write("c.w2v", (DATA / "checkpoint-v2.w2v").read_bytes())
    options = "--size", 3, "--sample", 0, "--iter", 2, "--subwords", "2-3", "--buckets", 100
    write("c.txt", "the 猫 sat\nthe dog sat\nthe 猫 ran\n" * 300)
    done = w2v("train", "c.txt", "-o", "m.w2v", "--checkpoint", "c.w2v", "--threads", 1, *options)
    assert "resuming from the checkpoint at" in done.err
    assert model_in("m.w2v").losses == pytest.approx(
        model_in(str(DATA / "model-v2.w2v")).losses, rel=1e-3
    )


def contents(path):
    """Every tensor of a file, and every value of its metadata, as another library reads them."""
    with safetensors.safe_open(path, "numpy") as file:
        found = {name: file.get_tensor(name).tobytes() for name in file.keys()}  # noqa: SIM118
        for name, text in file.metadata().items():
            value = json.loads(text) if name in ("settings", "corpus") else {"": text}
            found |= {(name, key): one for key, one in value.items()}
    return found


@pytest.mark.parametrize("sample", sorted(DATA.glob("*.w2v")), ids=lambda path: path.stem)
def test_a_file_of_any_version_is_written_again_whole_in_the_newest(sample):
    vectors = load(str(sample))
    parts = model_file.encode(vectors.model) if vectors.model else small_model.encode(vectors)
    write("again.w2v", b"".join(parts))
    old, new = contents(sample), contents("again.w2v")
    assert w2vcli.info(sample)["format_version"] == int(old["version", ""])
    assert new["version", ""] == "6" and w2vcli.info("again.w2v")["format_version"] == 6
    assert {name for name in old if old[name] != new[name]} <= {"crc32", ("version", "")}
    assert w2vcli.info("again.w2v") == w2vcli.info(sample) | {"format_version": 6}


def test_version_1_checkpoint_resumes():
    write("c.w2v", (DATA / "checkpoint-v1.w2v").read_bytes())
    options = "--size", 3, "--sample", 0, "--iter", 2, "--objective", "nce", "--threads", 1
    write("c.txt", "the 猫 sat\nthe dog sat\nthe 猫 ran\n" * 300)
    done = w2v("train", "c.txt", "-o", "m.w2v", "--checkpoint", "c.w2v", *options)
    assert "resuming from the checkpoint at 25.4%" in done.err
    assert w2v_json("info", "m.w2v")["loss"] == pytest.approx([2.0444, 1.8505], rel=1e-3)


def test_version_1_vocabulary_opens_whole():
    vocabulary = read_vocabulary(str(DATA / "vocabulary-v1.txt"))
    assert (vocabulary.words, vocabulary.lines) == (["the", "猫", "sat", "dog", "ran"], 900)
    assert vocabulary.counts.tolist() == [900, 600, 600, 300, 300]


def test_export_copies_a_model(model):
    w2v("export", model, "-o", "copy.w2v")
    assert Path("copy.w2v").read_bytes() == model.read_bytes()


def test_version_5_has_several_fields_and_a_small_models_trained_counts():
    model = model_in(str(DATA / "fields-v5.w2v"))
    assert model.reading.fields == ("title", "text") and model.words == ["one", "two", "three"]
    small = load(str(DATA / "small-v5.w2v"))
    assert (small.counts.tolist(), small.trained_counts.tolist()) == ([14, 14, 9], [5, 5, 0])


def test_version_5_has_a_graphs_sides_and_smoothed_vectors():
    model = model_in(str(DATA / "graph-v5.w2v"))
    assert (model.sides, model.edges, model.settings.smooth) == (("user", "item"), 3, 0.5)
    assert (model.rows() == safetensors.numpy.load_file(DATA / "graph-v5.w2v")["smoothed"]).all()


def test_version_5_checkpoint_with_features_resumes():
    write("c.w2v", (DATA / "checkpoint-features-v5.w2v").read_bytes())
    write("c.txt", "the 猫 sat\nthe dog sat\nthe 猫 ran\n" * 300)
    write("f.csv", "word,kind\n猫,pet\ndog,pet\nfox,pet\n")
    options = "--size", 3, "--sample", 0, "--features", "f.csv", "--checkpoint", "c.w2v"
    assert "checkpoint at 20.0%" in w2v("train", "c.txt", "-o", "m.w2v", *options).err
    assert model_in("m.w2v").words[-1] == "fox"


def test_version_3_checkpoint_of_a_graph_keeps_its_defaults():
    write("c.w2v", (DATA / "checkpoint-graph-v3.w2v").read_bytes())
    options = "--graph", "--directed", "--size", 3, "--iter", 2, "--checkpoint", "c.w2v"
    done = w2v("train", write("e.txt", "a b\nb c\nc a\n"), "-o", "m.w2v", *options)
    settings = model_in("m.w2v").settings
    assert "checkpoint at 50.0%" in done.err
    assert (settings.negative, settings.matrix, settings.smooth) == (5, "in", 0)


@pytest.mark.parametrize("name", ["prose-v6.w2v", "small-v6.w2v"])
def test_version_6_has_the_prose_tokenizer_and_excluded_tokens(name):
    vectors = load(str(DATA / name))
    assert (vectors.reading.tokenize, vectors.reading.exclude) == ("prose", ("the", "of"))
    assert vectors.words == ["C++", "won't", "run"]
