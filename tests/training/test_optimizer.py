"""The scaled optimizer: its rates, its rotations, and what must survive them."""

from pathlib import Path

import numpy as np
import pytest

import w2vcli
from tests.support import (
    KEYWORDS,
    ROOT,
    make_trainer,
    planted_text,
    randomize_weights,
    write,
    zipf_text,
)
from w2vcli.config.presets import BY_NAME
from w2vcli.config.settings import Settings
from w2vcli.training.engine import axes, columns, rates


def test_the_default_is_scaled_where_it_is_better():
    chosen = [Settings(**given).optimizer for given in ({}, {"next_epochs": 1}, {"alpha": 0.3})]
    assert chosen == ["scaled", "sgd", "sgd"]
    assert Settings(optimizer="scaled", next_epochs=1).optimizer == "scaled"


def test_rare_rows_get_higher_rates_within_bounds():
    uses = np.array([0.5, 1000 / 16, 1000, 16_000, 1e9])
    assert rates.row_rates(uses, Settings(cbow=False)).tolist() == [4, 2, 1, 0.5, 0.25]
    assert rates.row_rates(uses, Settings())[1] == pytest.approx(16**0.375)
    assert rates.row_rates(uses, Settings(alpha=0.2)).max() == 2


def test_a_rows_rate_counts_its_earlier_uses():
    uses, earlier = {"inputs": np.array([100.0, 1000])}, {"inputs": np.array([900.0, 0])}
    made = rates.rates_of(Settings(), uses, earlier, 1)
    assert made.inputs.tolist() == pytest.approx([1, 1])
    assert made.decay.tolist() == pytest.approx([0, 0.01])


def test_only_strong_columns_are_damped():
    other_side = np.diag([0.1, 1, 1, 2, 100])
    assert rates.column_rates(other_side).tolist() == [1, 1, 1, 0.5, 0.25]
    assert rates.column_rates(np.zeros((3, 2))).tolist() == [1, 1]


@pytest.mark.parametrize(("rows", "size"), [(2000, 100), (3, 50), (50, 1)])
def test_the_axes_are_a_rotation_that_does_not_depend_on_the_order_of_sums(rows, size):
    random = np.random.default_rng(0)
    strong = random.normal(size=size)
    values = random.normal(size=(rows, size)) + np.outer(random.normal(size=rows), strong)
    values = axes.rounded(values)
    found = axes.principal_axes(values)
    assert found.T @ found == pytest.approx(np.eye(size), abs=1e-4)
    assert (found == axes.principal_axes(random.permutation(values))).all()
    strongest = np.linalg.svd(values, compute_uv=False)[0]
    assert np.linalg.norm(values @ found[:, 0]) > 0.95 * strongest


@pytest.mark.parametrize("update", ["blocks", "tiles"])
def test_a_rotation_keeps_every_score_even_of_a_row_that_needs_more_room(update):
    trainer = make_trainer(zipf_text(400, 150), update=update, size=37)
    weights = trainer.weights
    if update == "tiles":
        randomize_weights(trainer)
    else:
        weights.outputs[:] = np.random.default_rng(0).normal(size=weights.outputs.shape)
    weights.inputs[0] = 3 / (weights.unit or 1)
    before = np.float64([weights.inputs, weights.outputs]) * (weights.unit or 1)
    rotation = axes.principal_axes(axes.rounded(before[0, :1]))
    weights.rotate(rotation)
    after = np.float64([weights.inputs, weights.outputs]) * (weights.unit or 1)
    assert abs(after[0, 0, 0]) > 18
    assert after == pytest.approx(before @ rotation, abs=0.01)


@pytest.mark.parametrize("update", ["blocks", "tiles"])
@pytest.mark.parametrize("cbow", [True, False])
def test_each_use_shrinks_a_words_rows_by_its_decay(update, cbow):
    text = "a b\n" * 2000
    trainer = make_trainer(text, update=update, cbow=cbow, optimizer="scaled", size=5)
    weights, own = trainer.weights, trainer._factory.rates
    own.inputs[:], own.outputs[:], own.decay[:] = 0, 0, (0.025, 0)
    weights.inputs[:] = weights.outputs[:] = start = 0.5 / (weights.unit or 1)
    trainer.workers[0].train(np.arange(trainer.schedule.pieces), 0, 0.02, 0, 0)
    for matrix in (weights.inputs, weights.outputs):
        assert matrix[0] / start == pytest.approx(np.exp(-2000 * 0.02 * 0.025), rel=0.25)
        assert (matrix[1] == start).all()


@pytest.mark.parametrize("options", [{}, {"update": "tiles"}, {"objective": "hs"}], ids=str)
def test_it_learns_more_from_a_short_text(questions, options):
    text, options = write("c.txt", planted_text(600)), KEYWORDS | options
    scaled, plain = (
        w2vcli.train(text, optimizer=one, **options).score_analogies(questions).accuracy
        for one in ("scaled", "sgd")
    )
    assert scaled > plain + 0.4


@pytest.mark.parametrize(
    "options",
    [{}, {"update": "tiles", "subwords": 3}, {"update": "tiles", "reproducible": True}],
    ids=str,
)
def test_a_run_that_stops_after_each_epoch_ends_with_the_same_bytes(options):
    text = write("c.txt", zipf_text(30_000, 500))
    options = KEYWORDS | options | {"iter": 10}
    assert columns.rotations_pay(24, 500, 300_000)
    w2vcli.train(text, "whole.bin", **options)

    class Stop(KeyboardInterrupt):
        pass

    for epoch in (1, 2, 5):

        def stop(record, epoch=epoch):
            if record.epoch == epoch:
                raise Stop

        with pytest.raises(Stop):
            w2vcli.train(text, checkpoint="c.w2v", callback=stop, **options)
    w2vcli.train(text, "resumed.bin", checkpoint="c.w2v", **options)
    assert Path("resumed.bin").read_bytes() == Path("whole.bin").read_bytes()


def test_the_offset_stays_with_a_model_whatever_goes_on_from_it(corpus):
    model = w2vcli.train(corpus, "m.w2v", **KEYWORDS)
    later = w2vcli.train(corpus, "later.w2v", from_="m.w2v", optimizer="sgd", negative=9, iter=1)
    for facts in (w2vcli.info("m.w2v"), w2vcli.info("later.w2v")):
        assert facts["normalizer"] == pytest.approx(-np.log(5), abs=0.002)
        assert facts["format_version"] == 6
    assert (model.settings.optimizer, later.settings.optimizer) == ("scaled", "sgd")
    w2vcli.export("m.w2v", "m.ft", format="fasttext")
    assert w2vcli.info(w2vcli.train(corpus, from_="m.ft", iter=1))["normalizer"] < -1.6


def test_a_stored_checkpoint_of_the_scaled_optimizer_resumes():
    write("c.w2v", (ROOT / "tests/data/checkpoint-v5.w2v").read_bytes())
    assert w2vcli.info("c.w2v")["checkpoint"] == {"epochs_done": 1}
    text, options = [["a", "b", "c"], ["c", "d"]] * 200, {"size": 4, "iter": 3, "threads": 1}
    resumed = w2vcli.train(text, checkpoint="c.w2v", **options)
    assert resumed.settings.optimizer == "scaled" and len(resumed.losses) == 3
    assert resumed.losses[2] < resumed.losses[0]


def test_presets_for_text_fit_the_size_of_the_corpus(corpus):
    assert BY_NAME["fast"].for_corpus(10**7) == BY_NAME["items"].for_corpus(1000) == {}
    fitted = {"sample": 1.3e-4, "epochs": 6, "alpha": 0.067}
    assert BY_NAME["fast"].for_corpus(10**6) == fitted
    settings = w2vcli.train(corpus, preset="fast", size=8, sample=0).settings
    assert (settings.sample, settings.epochs, settings.alpha) == (0, 10, 0.06)
    assert settings.min_alpha == settings.alpha / 10_000
