"""--validate: a loss on other text, which leaves the run as it was."""

import json
from pathlib import Path

import pytest

import w2vcli
from tests.support import KEYWORDS, QUICK, planted_text, w2v_json, write, zipf_text

SETTINGS = [{}, {"objective": "nce"}, {"objective": "hs"}, {"objective": "softmax"}]
SETTINGS += [{"unit_input": True}, {"tie": True}, {"subwords": "2-3"}, {"skip_gram": True}]


@pytest.fixture
def other():
    return write("other.txt", planted_text(1500, seed=1) + "unknown words\n")


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_it_changes_no_byte_and_is_near_the_training_loss(corpus, other, settings):
    options = KEYWORDS | settings | {"iter": 4}
    w2vcli.train(corpus, "plain.w2v", **options)
    model = w2vcli.train(corpus, "m.w2v", validate=other, **options)
    assert Path("m.w2v").read_bytes() == Path("plain.w2v").read_bytes()
    losses = model.summary["validation_loss"]
    # An epoch's training loss is a mean over the way from one validation to the next.
    assert len(losses) == 4 and 0.95 * losses[-1] < model.losses[-1] < 1.05 * losses[-2]


def test_every_epoch_meets_the_same_sample(corpus, other):
    old = w2vcli.train(corpus, **KEYWORDS)
    with pytest.warns(w2vcli.W2VWarning, match="keeps every vector"):
        frozen = w2vcli.train(corpus, from_=old, freeze=True, validate=other, iter=3, threads=3)
    assert len(set(frozen.summary["validation_loss"])) == 1 < len(set(frozen.losses))


def test_it_shows_overfitting():
    text, other = (write(f"{seed}.txt", zipf_text(3000, 300, seed)) for seed in (0, 1))
    model = w2vcli.train(text, validate=other, min_count=1, **KEYWORDS | {"iter": 100})
    losses = model.summary["validation_loss"]
    assert model.losses[-1] < model.losses[9] and losses[-1] > 1.1 * losses[9]


def test_the_log_and_a_resumed_run_have_it(corpus, other):
    command = "train", corpus, "-o", "v.bin", "--validate", other, "--checkpoint", "c.w2v", *QUICK
    first, again = w2v_json(*command), w2v_json(*command, "--log", "log")
    logged = [json.loads(line)["validation_loss"] for line in Path("log").read_text().splitlines()]
    assert first["validation_loss"] == again["validation_loss"] == logged


def test_text_without_the_words_is_refused_before_training(corpus):
    with pytest.raises(w2vcli.W2VError, match="none of the model's words"):
        w2vcli.train(corpus, validate=[["x", "y"]], callback=pytest.fail)
