"""--preset, and --matrix, which two of them set."""

import re
from pathlib import Path

import pytest

import w2vcli
from tests.support import KEYWORDS, ROOT, Usual, planted_text, w2v, write
from w2vcli.config.presets import BY_NAME

FEW = {"sample": 0, "iter": 1, "threads": 1}


@pytest.fixture
def text():
    return write("c.txt", planted_text(1500) + "once w0_0\n")


@pytest.mark.filterwarnings("ignore:preset.bin cannot record")
@pytest.mark.parametrize("name", BY_NAME)
def test_a_preset_is_its_options_and_those_given_win(name, text):
    flags = BY_NAME[name].flags()
    few = ["--sample", 0, "--iter", 1, "--threads", 1]
    if fitted := BY_NAME[name].for_corpus(len(text.read_text().split())):
        few += ["--alpha", fitted["alpha"]]
    w2v("train", text, "-o", "spelled.bin", *map(Usual, flags.split()), *few)
    model = w2vcli.train(text, "preset.bin", preset=name, **FEW)
    assert Path("preset.bin").read_bytes() == Path("spelled.bin").read_bytes()
    assert ("once" in model) == (name in ("items", "texts"))
    assert len(model.losses) == 1 + BY_NAME[name].options.get("next_epochs", 0)
    facts = w2vcli.info(model)
    assert (facts["settings"]["preset"], facts["preset_sets"]) == (name, flags)
    assert f"| `{name}` | `{flags}` |" in (ROOT / "docs/words.md").read_text("utf-8")


def test_help_shows_what_each_sets():
    shown = re.sub(r"\s+", " ", w2v("train", "--help").out)
    assert all(f"{name} {p.purpose}: {p.flags()}" in shown for name, p in BY_NAME.items())


@pytest.mark.parametrize("name", [name for name in BY_NAME if name != "texts"])
def test_a_preset_is_overridden_where_it_cannot_apply(name, text):
    assert w2vcli.train(text, preset=name, objective="hs", **FEW).settings.matrix == "in"
    assert w2vcli.train(text, preset=name, tie=True, **FEW).settings.subwords is None
    old = w2vcli.train(text, **KEYWORDS)
    assert w2vcli.train(text, from_=old, preset=name, **FEW).size == old.size


@pytest.mark.filterwarnings("ignore:not in the vocabulary")
@pytest.mark.parametrize("path", ["m.w2v", "m.w2v.gz"])
def test_a_model_stands_for_the_matrix_that_it_was_trained_for(path, text):
    plain = w2vcli.train(text, subwords="2-3", **KEYWORDS)
    summed = w2vcli.export(plain, matrix="sum")
    w2vcli.train(text, [path, "v.bin"], subwords="2-3", matrix="sum", **KEYWORDS)
    whole, part = w2vcli.load(path), w2vcli.load(path, vectors_only=True)
    for vectors in (whole, part, w2vcli.load("v.bin"), w2vcli.export(path)):
        assert (vectors.matrix == summed.matrix).all()
    assert part["w0_9"] == pytest.approx(summed["w0_9"], abs=1e-5)
    inputs = w2vcli.export(path, matrix="in")
    assert (inputs.matrix == plain.matrix).all()
    assert inputs["w0_9"] == pytest.approx(plain["w0_9"], abs=1e-5)
    assert whole.predict("w0_0") == plain.predict("w0_0")


def test_a_small_corpus_gets_one_line(text, capsys):
    assert w2v("train", text, "-o", "v.bin").err.count("try --preset best") == 1
    w2vcli.train(text, separator=" ", sample=0, progress=True)
    assert "preset='items'" in capsys.readouterr().err
    w2vcli.train(text, progress=True, **FEW)
    assert "preset" not in capsys.readouterr().err
