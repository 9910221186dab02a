"""Weights in 16 bits get the room that they need, and never clip in silence."""

import mmap
from pathlib import Path

import numpy as np
import pytest

import w2vcli
from tests.support import (
    KEYWORDS,
    QUICK,
    make_trainer,
    model_in,
    numbered,
    planted_text,
    refusal,
    train_watched,
    w2v,
    write,
    zipf_text,
)
from w2vcli._native.train import fixed_point
from w2vcli.api.shared.monitor import Monitor
from w2vcli.model.model import zero_matrix
from w2vcli.training.engine import schedule, weights
from w2vcli.training.listener import Stopped

TILES = KEYWORDS | {"update": "tiles"}


@pytest.fixture
def little_room(monkeypatch):
    """Starts with room for values up to 1, which every run soon outgrows."""
    monkeypatch.setattr(weights, "MOST_BITS", 14)


@pytest.mark.filterwarnings("error::w2vcli.W2VWarning")
@pytest.mark.parametrize("reproducible", [False, True])
@pytest.mark.parametrize("threads", [1, 4])
def test_values_grow_past_the_first_range(corpus, questions, little_room, threads, reproducible):
    options = KEYWORDS | {"iter": 30, "threads": threads, "reproducible": reproducible}
    tiles, blocks = (w2vcli.train(corpus, update=kind, **options) for kind in ("tiles", "blocks"))
    assert abs(tiles.matrix).max() > 2**15 / 2**14
    assert tiles.matrix.std() == pytest.approx(blocks.matrix.std(), rel=0.1)
    if threads == 1 or reproducible:  # With Hogwild, timing decides which one value is largest.
        assert abs(tiles.matrix).max() == pytest.approx(abs(blocks.matrix).max(), rel=0.3)
    assert tiles.losses[-1] == pytest.approx(blocks.losses[-1], rel=0.05)


@pytest.mark.parametrize("lanes", [False, True])
def test_making_room_skips_and_repeats_no_piece(lanes, monkeypatch):
    monkeypatch.setattr(schedule, "_FEWEST_STEPS", 30)
    trainer = make_trainer(numbered(90_000, 10), threads=4, lanes=lanes, update="tiles", size=8)
    trainer.weights.inputs[::9000] = 20_000
    trainer.advance(trainer.schedule.pieces)
    assert trainer.weights.bits == weights.MOST_BITS - 1
    assert trainer.position.predictions == 90_000


@pytest.mark.parametrize(
    "options", [{}, {"subwords": "3-4"}, {"reproducible": True, "threads": 3}], ids=str
)
def test_a_resumed_run_has_the_bytes_of_an_unbroken_one(corpus, options, little_room, monkeypatch):
    monkeypatch.setattr(schedule, "CHUNK_MULTIPLY_ADDS", 2e6)
    monkeypatch.setattr("w2vcli.training.engine.trainer.POLL_SECONDS", 0)
    options = TILES | options | {"iter": 12}
    w2vcli.train(corpus, "unbroken.w2v", **options)

    class AfterSomeEpochs(Monitor):
        now = 0

        def on_progress(self, progress):
            self.now = progress.share

        def wants_stop(self):
            return self.now > share

    bits = []
    for share in (0, 0.05, 0.7):  # noqa: B007
        with pytest.raises(Stopped):
            train_watched(AfterSomeEpochs, corpus, checkpoint="c.w2v", **options)
        bits += model_in("c.w2v").checkpoint["bits"]
    assert bits[-1] < weights.MOST_BITS
    w2vcli.train(corpus, "resumed.w2v", checkpoint="c.w2v", **options)
    assert Path("resumed.w2v").read_bytes() == Path("unbroken.w2v").read_bytes()


@pytest.mark.parametrize(
    "options", [{}, {"subwords": "3-4"}, {"reproducible": True}, {"skip_gram": False}], ids=str
)
def test_frozen_rows_and_rows_that_the_text_lacks_keep_every_bit(model, options, little_room):
    old, text = model_in(model), write("new.txt", planted_text(things=range(6, 15)))
    options = TILES | options | {"iter": 9, "checkpoint": "c.w2v"}
    new = w2vcli.train(text, "new.w2v", from_=model, freeze=True, **options)
    for saved in map(model_in, ("new.w2v", "c.w2v")):
        assert (saved.inputs[: len(old.words)] == old.inputs).all()
        assert (saved.outputs[: len(old.words)] == old.outputs).all()
    assert new.neighbors("w14_0")[0][0].startswith("w")

    moved = w2vcli.train(text, from_=model, **TILES)
    assert (moved["w0_0"] == new["w0_0"]).all() and (moved["w7_0"] != new["w7_0"]).any()


@pytest.mark.filterwarnings("error::w2vcli.W2VWarning")
@pytest.mark.parametrize("cbow", [True, False])
@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("word " * 30_000 + "other " * 5, {"iter": 50}),
        (zipf_text(100_000, 3000) + "w9 " * 20_000, {"shuffle": False}),
        ("yes no " * 20_000, {}),
        (zipf_text(100_000, 3000), {}),
        (zipf_text(100_000, 3000), {"alpha": 1e-4}),
    ],
    ids=["one word", "a long run", "two words", "no subsampling", "a low rate"],
)
@pytest.mark.parametrize("optimizer", ["sgd", "scaled"])
def test_odd_runs_lose_as_much_as_with_floats(text, options, cbow, optimizer):
    options = KEYWORDS | options | {"cbow": cbow, "optimizer": optimizer}
    if text.startswith("word") and cbow and optimizer == "scaled":
        # Its rates span 64-fold, which 16 bits cannot follow.
        assert w2vcli.train(write("c.txt", text), **options).summary["update"] == "blocks"
        return
    corpus = write("c.txt", text)
    tiles, blocks = (w2vcli.train(corpus, update=kind, **options) for kind in ("tiles", "blocks"))
    assert tiles.losses[-1] == pytest.approx(blocks.losses[-1], rel=0.05, abs=0.01)


@pytest.mark.parametrize("options", [[], ["--reproducible"]])
def test_a_run_that_diverges_stops(corpus, options):
    wild = "--update", "tiles", "--skip-gram", "--alpha", 0.49, "--negative", 20
    assert "diverged" in refusal("train", corpus, "-o", "v.bin", *QUICK, *wild, *options)
    assert not Path("v.bin").exists()


def test_clipping_gets_a_warning(corpus, little_room):
    with pytest.warns(w2vcli.W2VWarning, match="clipped"):
        w2vcli.train(corpus, **TILES | {"alpha": 0.3, "size": 8, "skip_gram": False})


def test_plain_vectors_are_those_of_the_whole_model(corpus):
    command = "train", corpus, *QUICK, "--update", "tiles", "-o"
    for matrix in ("in", "sum"):
        w2v(*command, "v.bin", "--matrix", matrix)
        w2v(*command, "m.w2v", "--matrix", matrix)
        assert (w2vcli.load("v.bin").matrix == w2vcli.load("m.w2v").matrix).all()
        assert model_in("m.w2v").outputs.any(axis=1).all()


def test_releasing_rows_leaves_their_neighbours_alone():
    rows = zero_matrix(mmap.PAGESIZE, 48).view(np.int16)
    rows[:] = 7
    fixed_point.release(rows[100:-100])
    assert (rows[:100] == 7).all() and (rows[-100:] == 7).all()
