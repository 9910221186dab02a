"""The same bytes on any number of threads, however often the run is stopped."""

import random
import time
from pathlib import Path

import numpy as np
import pytest

import w2vcli
from tests.support import (
    KEYWORDS,
    OBJECTIVES,
    QUICK,
    SCRIPTS,
    W2V,
    Impatient,
    make_trainer,
    model_bytes,
    planted_text,
    refusal,
    run,
    start,
    train_watched,
    w2v,
    w2v_json,
    wait_for,
    write,
    zipf_text,
)
from tests.training.test_checkpoint import saved_at
from w2vcli._native.train import kernel
from w2vcli.training.engine import schedule
from w2vcli.training.listener import Stopped

LANES = {"size": 20, "iter": 2, "sample": 0.01, "min_count": 1, "reproducible": True}
SETTINGS = [
    *({"objective": name, "cbow": cbow} for name in OBJECTIVES for cbow in (True, False)),
    {"subwords": "2-4", "cbow": False},
    {"subwords": "3-6", "objective": "nce"},
    {"tie": True, "objective": "hs+negative"},
    {"unit_input": True, "cbow": False},
    {"update": "tiles"},
    {"update": "tiles", "cbow": False, "window": 9},
    {"update": "tiles", "subwords": "2-4"},
    {"update": "tiles", "objective": "nce"},
    {"update": "tiles", "objective": "hs+negative", "cbow": False},
    {"noise_sharing": 0, "cbow": False},
    {"noise_sharing": 4, "window": 20, "exclude_window": True, "cbow": False},
]


@pytest.fixture
def many_lanes(monkeypatch):
    """As on a corpus some thousand times as long."""
    monkeypatch.setattr(schedule, "_FEWEST_STEPS", 30)
    monkeypatch.setattr(schedule, "PIECES", 64)


def bytes_of(threads, **options):
    return model_bytes(w2vcli.train("c.txt", threads=threads, **LANES | options))


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_any_number_of_threads_gives_the_same_model_and_loss(settings, many_lanes):
    write("c.txt", zipf_text(20_000, 300))
    assert len({bytes_of(threads, **settings) for threads in (1, 2, 3, 7)}) == 1


@pytest.mark.parametrize(
    "options",
    ["", "--skip-gram", "--subwords 2-4", "--objective nce", "--skip-gram --objective hs"],
)
def test_tiles_give_the_same_bytes_on_any_kernel(options):
    command = "train", write("c.txt", zipf_text(600_000, 3000)), "--size", 20, "--iter", 2
    command += "-o", "-", "--format", "model", "--reproducible", "--update", "tiles"
    # NumPy chooses among instruction sets too, and the last run leaves it only its baseline.
    optional = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    machines = [{"W2V_KERNEL": name} for name in kernel.available()]
    machines[-1]["NPY_DISABLE_CPU_FEATURES"] = " ".join(optional)
    assert len({w2v(*command, *options.split(), env=env).stdout for env in machines}) == 1


def test_a_long_run_gives_the_same_bytes_on_any_instruction_set_of_numpy():
    """A last bit in the damping of merges changes the result only once in thousands of steps."""
    command = "train", write("c.txt", zipf_text(600_000, 3000)), "--size", 20, "--iter", 15
    command += "--optimizer", "sgd", "--skip-gram", "--reproducible", "--update", "tiles"
    optional = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    machines = {}, {"NPY_DISABLE_CPU_FEATURES": " ".join(optional)}
    assert len({w2v(*command, "-o", "-", env=env).stdout for env in machines}) == 1


@pytest.mark.parametrize("settings", [{"objective": "nce"}, {"subwords": "2-4"}], ids=str)
def test_a_run_may_stop_anywhere_and_go_on_with_other_threads(settings, many_lanes, monkeypatch):
    monkeypatch.setattr(schedule, "CHUNK_MULTIPLY_ADDS", 2e6)
    monkeypatch.setattr("w2vcli.training.engine.trainer.POLL_SECONDS", 0)
    write("c.txt", zipf_text(40_000, 700))
    unbroken = bytes_of(2, **settings)
    for threads in (3, 1):
        with pytest.raises(Stopped):
            train_watched(Impatient, "c.txt", None, threads, checkpoint="c.w2v", **LANES | settings)
    assert w2vcli.load("c.w2v")._model.checkpoint["positions"][0]["predictions"]
    assert bytes_of(7, checkpoint="c.w2v", **settings) == unbroken


def test_a_run_killed_again_and_again_on_other_threads_ends_the_same(corpus):
    command = ["train", corpus, *QUICK, "--iter", 100, "--objective", "nce", "--reproducible", "-q"]
    w2v(*command, "-o", "unbroken.w2v")
    command += ["-o", "m.w2v", "--checkpoint", "c.w2v", "--checkpoint-every", 0]
    chance = random.Random(0)
    for threads in (2, 7, 1):
        before, process = saved_at(), start(*command, "--threads", threads)
        wait_for(lambda before=before: saved_at() != before, process)
        time.sleep(chance.random() * 0.02)
        process.kill()
        process.communicate()
        assert not Path("m.w2v").exists()
    w2v(*command, "--threads", 3)
    assert Path("m.w2v").read_bytes() == Path("unbroken.w2v").read_bytes()
    command.remove("--reproducible")
    assert "--reproducible was True" in refusal(*command)


@pytest.mark.parametrize("cbow", [True, False])
def test_lanes_stay_stable_in_a_space_that_was_never_rotated(corpus, questions, cbow, many_lanes):
    options = KEYWORDS | {"cbow": cbow, "iter": 10}
    old = w2vcli.train(corpus, optimizer="sgd", **options)
    model = w2vcli.train(corpus, from_=old, alpha=old.settings.alpha, reproducible=True, **options)
    assert model.losses[-1] < 1.05 * old.losses[-1]
    assert model.score_analogies(questions).accuracy > 0.9


@pytest.mark.parametrize("settings", SETTINGS[:8], ids=str)
def test_a_small_vocabulary_learns_as_well_as_by_default(corpus, questions, settings, many_lanes):
    options = KEYWORDS | settings | {"iter": 40}
    usual = w2vcli.train(corpus, **options)  # on more threads, its own loss would vary
    model = w2vcli.train(corpus, reproducible=True, **options | {"threads": 2})
    assert 0.95 < model.losses[-1] / usual.losses[-1] < 1.01
    assert model.score_analogies(questions).accuracy > 0.9


def test_lanes_that_agree_on_noise_do_not_shift_the_scores(many_lanes):
    options = KEYWORDS | {"skip_gram": True, "negative": 15, "iter": 4}
    text = write("c.txt", zipf_text(300_000, 200))
    usual, model = (w2vcli.train(text, reproducible=on, **options) for on in (False, True))
    assert model.losses[-1] == pytest.approx(usual.losses[-1], rel=0.01)


def test_every_pair_is_trained(many_lanes):
    text, predictions = zipf_text(40_001, 700, line=7), []
    for lanes in (True, False):
        trainer = make_trainer(text, 3, lanes=lanes, fixed_window=True, cbow=False)
        trainer.advance(trainer.schedule.pieces)
        predictions.append(trainer.position.predictions)
    assert predictions[0] == predictions[1] > 200_000


def test_frozen_rows_and_unit_rows_stay_so(model, many_lanes):
    old, text = w2vcli.load(model), write("new.txt", planted_text(things=range(14)))
    new = w2vcli.train(text, from_=old, freeze=True, reproducible=True, threads=3)
    assert len(new) > len(old) and (new.matrix[: len(old)] == old.matrix).all()
    assert (new._model.outputs[: len(old)] == old._model.outputs).all()
    unit = w2vcli.train(text, unit_input=True, reproducible=True, **KEYWORDS)
    assert np.linalg.norm(unit.matrix, axis=1) == pytest.approx(1, abs=1e-5)


def test_divergence_is_caught(corpus):
    options = *QUICK, "--reproducible", "--alpha", 50, "--threads", 2
    assert "diverged" in refusal("train", corpus, "-o", "v.bin", *options)


def test_several_ranks_are_refused(corpus):
    ranks = [SCRIPTS / "mpiexec", "-n", "2", *W2V]
    done = run(ranks, "train", corpus, "--mpi", "--reproducible", "-o", "v.bin", status=2)
    assert "--reproducible works in one process only" in done.err


def test_the_default_sharing_follows_the_vocabulary_and_is_stored():
    write("c.txt", "".join(f"{n} {n + 1} {n + 2} {n + 3}\n" for n in range(0, 40_000, 4)))
    command = "train", "c.txt", "--min-count", 1, *QUICK, "--iter", 1, "-o", "m.w2v"

    def sharing(*options):
        w2v(*command, *options)
        return w2v_json("info", "m.w2v")["settings"]["noise_sharing"]

    assert [sharing(), sharing("--max-vocab", 300), sharing("--objective", "hs")] == [8, 1, 1]
    assert [sharing("--tie"), sharing("--tie", "--noise-sharing", 4)] == [1, 4]
    assert sharing("--noise-sharing", 1, "--checkpoint", "c.w2v") == 1
    assert sharing("--checkpoint", "c.w2v") == sharing("--from", "c.w2v") == 1
    assert "was 1, is now 4" in refusal(*command, "--checkpoint", "c.w2v", "--noise-sharing", 4)
