import json
import os
import random
import signal
import time
from pathlib import Path

import pytest

from tests.support import (
    QUICK,
    files_here,
    planted_text,
    refusal,
    start,
    w2v,
    w2v_json,
    wait_for,
    write,
)
from w2vcli.corpus.sources import Source
from w2vcli.formats import model_file
from w2vcli.settings import OBJECTIVES, Settings
from w2vcli.training import trainer
from w2vcli.training.job import Job, Listener, Stopped
from w2vcli.training.run import train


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


class Impatient(Listener):
    def wants_stop(self):
        return True


@pytest.mark.parametrize(
    "settings",
    [{"objective": name} for name in OBJECTIVES]
    + [{"tie": True}, {"unit_input": True, "cbow": False}, {"noise_sharing": 3}],
    ids=str,
)
def test_resuming_within_an_epoch_is_exact(corpus, settings, monkeypatch):
    job = Job([Source(str(corpus))], Settings(size=64, sample=0.005, epochs=2, **settings))
    unbroken = b"".join(model_file.encode(train(job).model))
    claim, job.checkpoint = trainer.Trainer._claim, "c.w2v"

    def claim_one_chunk(self, stop):
        chunk = claim(self, stop)
        self._paused.set()
        return chunk

    with monkeypatch.context() as patch:
        patch.setattr(trainer.Trainer, "_claim", claim_one_chunk)
        for _ in range(14):
            with pytest.raises(Stopped):
                train(job, Impatient())
    assert 0 < w2v_json("info", "c.w2v")["checkpoint"]["epochs_done"] < 2
    assert b"".join(model_file.encode(train(job).model)) == unbroken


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
    reordered = "".join(sorted(planted_text().splitlines(True)))
    assert "another corpus" in refusal(*again(text=write("other.txt", reordered)))
    renamed = planted_text().replace("w", "v")
    assert "another vocabulary" in refusal(*again(text=write("other.txt", renamed)))
    assert Path("c.w2v").read_bytes() == kept

    vectors = Path("v.bin").read_bytes()
    assert "finished" in w2v(*again("--threads", 2, text="-"), stdin=planted_text()).err
    assert Path("v.bin").read_bytes() == vectors
    assert w2v("neighbors", "c.w2v", "w0_0").out == w2v("neighbors", "v.bin", "w0_0").out


def test_a_file_that_is_no_checkpoint_is_left_alone(corpus, model):
    write("c.w2v", model.read_bytes())
    assert "not a checkpoint" in refusal("train", corpus, "-o", "v.bin", "--checkpoint", "c.w2v")
    assert Path("c.w2v").read_bytes() == model.read_bytes()
