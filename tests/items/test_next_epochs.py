"""--next-epochs: a history learns to predict its next item."""

import json
from pathlib import Path

import numpy as np
import pytest

import w2vcli
from tests.support import (
    KEYWORDS,
    QUICK,
    SCRIPTS,
    W2V,
    Impatient,
    as_text,
    make_trainer,
    model_in,
    refusal,
    run,
    sessions,
    train_watched,
    w2v,
    w2v_json,
    write,
)
from w2vcli._native.train import kernel
from w2vcli.config.defaults import TRAINED_DECAY
from w2vcli.training.engine import schedule, updates
from w2vcli.training.listener import Stopped

SESSIONS = list(sessions(users=4000))
OPTIONS = KEYWORDS | {"skip_gram": True, "alpha": 0.05, "next_epochs": 3}
pytestmark = pytest.mark.filterwarnings("ignore:skipped")


@pytest.mark.parametrize("name", kernel.available())
@pytest.mark.parametrize("is_basket", [False, True])
def test_a_step_follows_the_gradient_of_the_sampled_softmax(name, is_basket, monkeypatch):
    """The noise is all one word, so the whole step can be worked out."""
    monkeypatch.setenv("W2V_KERNEL", name)
    line = list("abcadefghijklm")
    settings = {"epochs": 0, "next_epochs": 1, "size": 19, "noise_power": 200, "window": 3}
    settings["alpha"] = 0.002  # The noise row moves while its 256 copies are scored, but hardly.
    trainer = make_trainer(as_text([line, *[["z"]] * 20]), fixed_window=is_basket, **settings)
    model, random = trainer.model, np.random.default_rng(0)
    for matrix in (model.inputs, model.outputs):
        matrix[:] = random.normal(0, 0.5, matrix.shape)
    inputs, outputs = model.inputs.astype(float), model.outputs.astype(float)
    rows, noise = [model.words.index(word) for word in line], model.words.index("z")
    expected, loss = [inputs.copy(), outputs.copy()], 0
    rate = schedule.NEXT_RATE * model.settings.alpha * (schedule.BASKET_RATE if is_basket else 1)
    for at, target in enumerate(rows):
        if is_basket:
            history = rows[max(at - 3, 0) : at] + rows[at + 1 : at + 4]
        elif not (history := rows[:at][::-1][: updates.HISTORY_LENGTH]):
            continue
        shares = (1.0 if is_basket else TRAINED_DECAY) ** np.arange(len(history))
        shares /= shares.sum()
        hidden = shares @ inputs[history]
        odds = np.exp(outputs[[target, noise]] @ hidden) * [1, 256]
        errors = [1, 0] - odds / odds.sum()
        loss -= np.log(odds[0] / odds.sum())
        expected[1][[target, noise]] += rate * np.outer(errors, hidden)
        np.add.at(expected[0], history, rate * np.outer(shares, errors @ outputs[[target, noise]]))

    trainer.advance(trainer.schedule.pieces)
    assert trainer.position.loss == pytest.approx(loss, rel=1e-4)
    assert trainer.position.predictions == len(line) - (not is_basket)
    np.testing.assert_allclose(model.outputs, expected[1], atol=2e-5)
    np.testing.assert_allclose(model.inputs, expected[0], atol=2e-5)
    assert np.abs(model.inputs - inputs).max() > 5e-4


@pytest.mark.parametrize("noise_power", [0, 0.75])
def test_predict_gives_the_chance_of_the_next_item(noise_power):
    random = np.random.default_rng(0)
    chances = random.dirichlet(np.arange(1.0, 7.0), 6)
    firsts = random.choice(6, 30_000)
    pairs = [[f"i{a}", f"i{random.choice(6, p=chances[a])}"] for a in firsts]
    model = w2vcli.train(pairs, **OPTIONS | {"noise_power": noise_power, "alpha": 0.02})
    for first in range(6):
        found = dict(model.predict(f"i{first}", keep_seen=True))
        assert [found[f"i{b}"] for b in range(6)] == pytest.approx(chances[first], abs=0.03)


@pytest.mark.parametrize("options", [{}, {"threads": 3}, {"reproducible": True}, {"tie": True}])
def test_it_finds_more_next_items_than_windows_do(options):
    plain, asked = (
        w2vcli.evaluate(w2vcli.train(SESSIONS, hold_out_last=True, **chosen), SESSIONS, n=2)
        for chosen in (OPTIONS | options | {"next_epochs": 0}, OPTIONS | options)
    )
    assert asked.hit_rate > plain.hit_rate + 0.05


def test_the_model_keeps_its_decay_and_its_epochs_are_reported():
    write("c.txt", as_text(SESSIONS))
    options = "--next-epochs", 2, "--log", "log", "--validate", "c.txt", *QUICK
    assert "epoch 4/4" in w2v("train", "c.txt", "-o", "m.w2v", *options).err
    log = [json.loads(line) for line in Path("log").read_text().splitlines()]
    assert [line["epoch"] for line in log] == [1, 2, 3, 4]
    assert log[1]["alpha"] < 1e-5 < log[2]["alpha"] and log[3]["alpha"] < 1e-5
    assert log[3]["validation_loss"] == pytest.approx(log[3]["loss"], rel=0.1)
    assert w2v_json("info", "m.w2v")["decay"] == TRAINED_DECAY
    model, history = w2vcli.load("m.w2v"), ["i1", "i2", "i4"]
    assert model.predict(history) == model.predict(history, decay=TRAINED_DECAY)
    assert "next item" in w2v("diagnose", "m.w2v", "c.txt").err

    assert w2vcli.info(w2vcli.train("c.txt", from_=model, iter=0))["decay"] == TRAINED_DECAY
    assert "decay" not in w2vcli.info(w2vcli.train("c.txt", from_=model, next_epochs=0))
    assert w2vcli.info(w2vcli.train("c.txt", fixed_window=True, **OPTIONS))["decay"] == 1


def test_reproducible_runs_agree_on_any_number_of_threads():
    runs = [
        w2vcli.train(SESSIONS * 10, reproducible=True, **OPTIONS | {"threads": threads})
        for threads in (1, 3)
    ]
    assert runs[0].matrix.tobytes() == runs[1].matrix.tobytes()
    assert runs[0].losses == runs[1].losses


@pytest.mark.parametrize("reproducible", [False, True])
def test_a_run_that_stops_in_every_round_ends_with_the_same_bytes(reproducible, monkeypatch):
    monkeypatch.setattr(schedule, "CHUNK_MULTIPLY_ADDS", 1e8)
    monkeypatch.setattr("w2vcli.training.engine.trainer.POLL_SECONDS", 0.001)
    options = {"cbow": False, "size": 8, "sample": 0, "iter": 1, "next_epochs": 2, "threads": 1}
    options["reproducible"] = reproducible
    unbroken, stops = w2vcli.train(write("c.txt", as_text(SESSIONS)), **options)._model, 0
    while not stops or len(model_in("c.w2v").losses) < 3:
        with pytest.raises(Stopped):
            train_watched(Impatient, "c.txt", checkpoint="c.w2v", **options)
        stops += 1
        assert stops < 1000
    resumed = w2vcli.train("c.txt", checkpoint="c.w2v", **options)._model
    assert stops >= 3 and resumed.losses == unbroken.losses
    assert resumed.outputs.tobytes() == unbroken.outputs.tobytes()


def test_frozen_rows_stay_and_a_new_item_is_learned():
    old = w2vcli.train(SESSIONS, **OPTIONS)
    later = [["i5", "new"]] * 2000 + SESSIONS
    new = w2vcli.train(later, from_=old, freeze=True, threads=1)
    for name, matrix in old._model.matrices().items():
        assert new._model.matrices()[name][: len(old)].tobytes() == matrix.tobytes()
    assert new.predict("i5")[0][0] == "new"


def test_ranks_train_it_together():
    write("c.txt", as_text(SESSIONS))
    options = "--mpi", "--skip-gram", "--next-epochs", 3, "--hold-out-last", *QUICK
    run([SCRIPTS / "mpiexec", "-n", "2", *W2V], "train", "c.txt", "-o", "m.w2v", *options)
    assert w2vcli.evaluate("m.w2v", "c.txt", n=2).hit_rate > 0.6


@pytest.mark.parametrize(
    "options",
    [["--objective", "hs"], ["--objective", "nce"], ["--unit-input"], ["--update", "tiles"]],
)
def test_what_it_cannot_train_is_refused(options, corpus):
    command = "train", corpus, "-o", "m.w2v", "--next-epochs", 1, *options
    assert "--next-epochs" in refusal(*command, status=2)


def test_a_run_needs_some_epoch(corpus):
    assert "--iter must be at least 1" in refusal("train", corpus, "-o", "v", "--iter", 0, status=2)
