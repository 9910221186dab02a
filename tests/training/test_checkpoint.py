import itertools
import json
import os
import random
import resource
import signal
import time
from pathlib import Path
from unittest import mock

import pytest

import w2vcli
from tests.support import (
    KEYWORDS,
    OBJECTIVES,
    QUICK,
    ROOT,
    Impatient,
    files_here,
    model_bytes,
    planted_text,
    refusal,
    start,
    train_watched,
    w2v,
    w2v_json,
    wait_for,
    write,
)
from w2vcli.training.checkpoint import Checkpoint
from w2vcli.training.engine import schedule, trainer
from w2vcli.training.listener import Stopped


def saved_at(path="c.w2v"):
    return os.path.exists(path) and os.stat(path).st_mtime_ns


def test_a_run_killed_again_and_again_ends_with_the_same_bytes(corpus):
    command = ["train", corpus, *QUICK, "--iter", 150, "--objective", "nce", "-q"]
    w2v(*command, "-o", "unbroken.w2v")
    command += ["-o", "m.w2v", "--checkpoint", "c.w2v", "--checkpoint-every", 0, "--log", "log"]
    chance = random.Random(0)
    for _ in range(5):
        before, process = saved_at(), start(*command)
        wait_for(lambda before=before: saved_at() != before, process)
        time.sleep(chance.random() * 0.02)
        process.kill()
        process.communicate()
        assert not Path("m.w2v").exists()
        assert w2v_json("info", "c.w2v")["checkpoint"]["epochs_done"] < 150
    w2v(*command)
    assert Path("m.w2v").read_bytes() == Path("unbroken.w2v").read_bytes()
    epochs = [json.loads(line)["epoch"] for line in Path("log").read_text().splitlines()]
    assert epochs == list(range(1, 151))


def one_chunk_at_a_time():
    claim = trainer.Trainer._claim

    def claim_one_chunk(self, stop):
        chunk = claim(self, stop)
        self._paused.set()
        return chunk

    return mock.patch.object(trainer.Trainer, "_claim", claim_one_chunk)


@pytest.mark.parametrize(
    "settings",
    [{"objective": name} for name in OBJECTIVES]
    + [{"objective": name, "update": "tiles"} for name in ("nce", "hs+negative")]
    + [{"tie": True}, {"unit_input": True, "cbow": False}, {"noise_sharing": 3}]
    + [{"subwords": "2-4"}, {"subwords": "3-6", "objective": "hs", "cbow": False}],
    ids=str,
)
def test_resuming_within_an_epoch_is_exact(corpus, settings):
    options = {"size": 64, "sample": 0.005, "iter": 2, "threads": 1} | settings
    unbroken = model_bytes(w2vcli.train(corpus, **options))
    with one_chunk_at_a_time():
        for _ in range(14):
            with pytest.raises(Stopped):
                train_watched(Impatient, corpus, checkpoint="c.w2v", **options)
    [position] = w2vcli.load("c.w2v")._model.checkpoint["positions"]
    assert (0, 0) < (position["epoch"], position["round"]) < (2, 0)
    assert model_bytes(w2vcli.train(corpus, checkpoint="c.w2v", **options)) == unbroken


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("saving", [True, False])
def test_a_signal_stops_the_run_and_leaves_only_the_checkpoint(corpus, number, saving):
    options = ["--checkpoint", "c.w2v"] * saving
    process = start("train", corpus, "-o", "v.bin", "--iter", 10**6, "--log", "log", *options)
    wait_for(Path("log").exists, process)
    process.send_signal(number)
    messages = process.communicate(timeout=60)[1]
    assert process.returncode == 128 + number
    assert files_here() == ["c.w2v"] * saving + ["log"]
    assert ("checkpoint saved" in messages) == saving and "Traceback" not in messages


def test_another_run_is_refused_by_name(corpus):
    def again(*options, text=corpus):
        return "train", text, "-o", "v.bin", "--checkpoint", "c.w2v", *QUICK, *options

    w2v(*again())
    kept = Path("c.w2v").read_bytes()
    assert "--size was 24, is now 8" in refusal(*again("--size", 8))
    assert "--iter was 2, is now 3" in refusal(*again("--iter", 3))
    assert "--lowercase" in refusal(*again("--lowercase"))
    assert "--min-count was 5, is now 4" in refusal(*again("--min-count", 4))
    counted = w2v("build-vocab", corpus, "-o", "-").out.replace("</s> 12000", "</s> 9")
    assert "another vocabulary" in refusal(*again("--vocab", write("vocab.txt", counted)))
    reordered = "".join(sorted(planted_text().splitlines(True)))
    assert "another corpus" in refusal(*again(text=write("other.txt", reordered)))
    renamed = planted_text().replace("w", "v")
    assert "another vocabulary" in refusal(*again(text=write("other.txt", renamed)))
    assert Path("c.w2v").read_bytes() == kept

    vectors = Path("v.bin").read_bytes()
    assert "finished" in w2v(*again("--threads", 2, text="-"), stdin=planted_text()).err
    assert Path("v.bin").read_bytes() == vectors
    assert w2v("neighbors", "c.w2v", "w0_0").out == w2v("neighbors", "v.bin", "w0_0").out


def test_a_finished_checkpoint_reports_no_time_or_speed(corpus):
    command = "train", corpus, "-o", "v.bin", "--checkpoint", "c.w2v", *QUICK
    assert w2v(*command).err.splitlines()[-1].startswith("wrote v.bin: trained in 0:")
    assert w2v(*command).err.splitlines()[-1] == "wrote v.bin: nothing was left to train"


def test_a_file_that_is_no_checkpoint_is_left_alone(corpus, model):
    write("c.w2v", model.read_bytes())
    assert "not a checkpoint" in refusal("train", corpus, "-o", "v.bin", "--checkpoint", "c.w2v")
    assert Path("c.w2v").read_bytes() == model.read_bytes()


def test_a_checkpoint_that_cannot_be_saved_does_not_cost_the_run():
    write("c.txt", planted_text(300))
    command = "train", "c.txt", *QUICK, "--size", 100, "-o"
    w2v(*command, "expected.bin")
    limit = resource.RLIMIT_FSIZE, Path("expected.bin").stat().st_size
    message = refusal(*command, "v.bin", "--checkpoint", "c", "--checkpoint-every", 0, limit=limit)
    assert message.count("Warning: cannot write c") == 1 and "but wrote v.bin" in message
    assert Path("v.bin").read_bytes() == Path("expected.bin").read_bytes()


def test_sigusr1_saves_and_the_run_goes_on(corpus):
    command = "train", corpus, *QUICK, "--iter", 120, "-o"
    process = start(*command, "m.w2v", "--checkpoint", "c.w2v", "--log", "log")
    wait_for(Path("log").exists, process)
    process.send_signal(signal.SIGUSR1)
    messages = process.communicate(timeout=120)[1]
    assert process.returncode == 0 and messages.count("checkpoint saved at") == 1
    assert "saved at 100" not in messages
    w2v(*command, "unbroken.w2v")
    assert Path("m.w2v").read_bytes() == Path("unbroken.w2v").read_bytes()


def stop_halfway(*arguments, **keywords):
    """Leaves a checkpoint from within the first epoch."""
    with one_chunk_at_a_time(), pytest.raises(Stopped):
        train_watched(Impatient, *arguments, **KEYWORDS | keywords)


def test_a_checkpoint_outlives_a_change_of_the_schedules_constants(corpus, monkeypatch):
    unbroken = w2vcli.train(corpus, **KEYWORDS)
    stop_halfway(corpus, checkpoint="c.w2v")
    monkeypatch.setattr(schedule, "SHORTEST_PIECE", 200)
    monkeypatch.setattr(schedule, "CHUNK_MULTIPLY_ADDS", 1e6)
    assert (w2vcli.train(corpus, checkpoint="c.w2v", **KEYWORDS).matrix == unbroken.matrix).all()
    assert (w2vcli.train(corpus, **KEYWORDS).matrix != unbroken.matrix).any()

    write("v1.w2v", (ROOT / "tests/data/checkpoint-v1.w2v").read_bytes())
    write("c.txt", "the 猫 sat\nthe dog sat\nthe 猫 ran\n" * 300)
    model = w2vcli.train("c.txt", checkpoint="v1.w2v", objective="nce", **KEYWORDS | {"size": 3})
    assert model.losses == pytest.approx([2.0444, 1.8505], rel=1e-3)


def test_a_run_resumes_with_its_files_inside_the_corpus_folder(corpus):
    os.mkdir("text"), write("text/a.txt", corpus.read_bytes())
    files = {"output": "text/v.bin", "checkpoint": "text/c.w2v", "log": "text/log"}
    stop_halfway("text", **files)
    for _ in range(2):  # the second time, all three are there
        resumed = w2vcli.train("text", **files, **KEYWORDS)
        assert (resumed.matrix == w2vcli.train(corpus, **KEYWORDS).matrix).all()
    with pytest.raises(w2vcli.W2VError, match="both an input and an output"):
        w2vcli.train("text", "text/a.txt")
    with pytest.raises(w2vcli.W2VError):
        w2vcli.train("text", "text/a.txt", checkpoint="text/c.w2v", **KEYWORDS)
    assert Path("text/a.txt").read_bytes() == corpus.read_bytes()


def test_a_checkpoint_keeps_what_its_preset_meant_when_it_was_begun():
    write("old.w2v", (ROOT / "tests/data/checkpoint-preset-v2.w2v").read_bytes())
    text, options = write("c.txt", "one two three\n" * 9), {"size": 4, "sample": 0}
    old = w2vcli.train(text, preset="fast", checkpoint="old.w2v", **options).settings
    new = w2vcli.train(text, preset="fast", checkpoint="new.w2v", **options).settings
    assert (old.negative, old.epochs, old.subwords) == (11, 2, "5-5") and new.negative != 11
    assert w2vcli.train(text, preset="fast", checkpoint="old.w2v", **options).settings == old


def test_saves_come_when_due_and_within_an_epoch(corpus, monkeypatch):
    saves, ticks = [], itertools.count()
    monkeypatch.setattr(time, "perf_counter", lambda: next(ticks))
    monkeypatch.setattr(Checkpoint, "save", lambda _, model, at, *rest: saves.append(at[0].epoch))
    w2vcli.train(
        write("c.txt", "a b c\n" * 9), checkpoint="a", checkpoint_every=30, iter=60, sample=0
    )
    assert 3 <= len(saves) <= 20 and saves[-1] == 60

    saves.clear()
    claim = trainer.Trainer._claim

    def claim_and_wait(self, stop):  # until the run has asked whether to pause
        if (chunk := claim(self, stop)) and not saves:
            self._paused.wait(10)
        return chunk

    monkeypatch.setattr(trainer.Trainer, "_claim", claim_and_wait)
    w2vcli.train(corpus, checkpoint="b", checkpoint_every=0, **KEYWORDS | {"iter": 1})
    assert saves[0] == 0


@pytest.mark.parametrize("saving", [None, "c.w2v"])
def test_rows_that_blow_up_unseen_are_never_written(corpus, saving, monkeypatch):
    advance = trainer.Trainer.advance

    def blow_up(self, *arguments):
        advance(self, *arguments)
        self.model.outputs[-1, 0] = 1e9

    monkeypatch.setattr(trainer.Trainer, "advance", blow_up)
    with pytest.raises(w2vcli.W2VError, match="diverged"):
        w2vcli.train(corpus, "v.bin", checkpoint=saving, **KEYWORDS | {"iter": 1})
    assert files_here() == []


def test_ctrl_c_while_an_epoch_is_booked_does_not_book_it_twice(corpus, monkeypatch):
    def interrupt(epoch):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("w2vcli.training.rounds.Position", interrupt)
        w2vcli.train(corpus, checkpoint="c.w2v", **KEYWORDS)
    resumed = w2vcli.train(corpus, checkpoint="c.w2v", **KEYWORDS)
    assert resumed.losses == w2vcli.train(corpus, **KEYWORDS).losses
