"""Real ranks on this machine."""

import gzip
import json
import os
import signal
import subprocess
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from tests.support import (
    KEYWORDS,
    OBJECTIVES,
    QUICK,
    SCRIPTS,
    W2V,
    files_here,
    model_in,
    planted_text,
    run,
    start,
    trained,
    w2v,
    w2v_json,
    wait_for,
    write,
    zipf_text,
)
from w2vcli._native.text.words import LINE_END
from w2vcli._native.train.merge import apply_changes, changed_rows, take_changes
from w2vcli.corpus.cache import IdCache
from w2vcli.training.mpi.merge_plan import MergePlan, count_tiers


def ranks(count, *launcher_options):
    return [str(SCRIPTS / "mpiexec"), *launcher_options, "-n", str(count), *W2V]


def train_on(count, *arguments, **options):
    return run(ranks(count), "train", "--mpi", *QUICK, *arguments, **options)


def test_the_merge_adds_orthogonal_changes_and_averages_equal_ones():
    base = np.ones((3, 2), np.float32)
    copies = [
        base + np.float32(change) for change in ([[1, 0], [2, 2], [0, 0]], [[0, 1], [2, 2], [0, 0]])
    ]
    assert changed_rows(copies[0], base).tolist() == [1, 1, 0]
    rows, changes = np.array([0, 1]), np.empty((2, 2, 3), np.float32)
    for copy, change in zip(copies, changes, strict=True):
        take_changes(copy, base, rows, change)
    apply_changes(copies[0], base, rows, changes.sum(axis=0), 0)
    assert copies[0].tolist() == base.tolist() == [[2, 2], [3, 3], [1, 1]]


def test_half_as_many_rows_merge_twice_as_often():
    plan = MergePlan(2, count_tiers(2, 10**9), ranks=2)
    rounds = [plan.round(1, number) for number in range(64)]
    assert [round.end for round in rounds] == [done / 64 for done in range(1, 65)]
    for share, merges in {1: 2, 1 / 4: 4, 1 / 8: 8, 1 / 16: 16, 1 / 32: 32, 1 / 64: 64}.items():
        assert sum(round.merged >= share for round in rounds) == merges


@pytest.mark.parametrize("tokens", [0, 1000, 100_000, 10**9])
@pytest.mark.parametrize("epoch, syncs", [(0, 6), (1, 3)])
def test_an_epoch_ends_with_a_full_merge(tokens, epoch, syncs):
    plan = MergePlan(3, count_tiers(3, tokens), ranks=2)
    rounds = [plan.round(epoch, 0)]
    while rounds[-1].end < 1:
        rounds.append(plan.round(epoch, len(rounds)))
    assert rounds[-1].end == rounds[-1].merged == 1
    assert sum(round.merged == 1 for round in rounds) == syncs
    assert (len(rounds) == syncs) == (tokens <= 1000)


def test_stripes_break_only_lines_that_are_too_long():
    end = LINE_END
    with closing(IdCache()) as cache:
        cache.append(np.uint32([1, end, 2, 3, end, 4, 5, 6, 7, 8, end, 9]))
        stripes = [ids.tolist() for ids in cache.stripes(4)]
    assert stripes == [[1, end], [2, 3, end], [4, 5, 6, 7, end], [8, end], [9, end]]


DEALER = """
import numpy as np
from w2vcli._native.text.words import LINE_END
from w2vcli.corpus.cache import IdCache
from w2vcli.training.mpi.ranks import join

team, cache = join(True, 1)[0], IdCache()
lines = np.full(([150_000, 0, 30_000][team.rank], 3), team.rank, np.uint32)
lines[:, 1], lines[:, 2] = np.arange(len(lines)), LINE_END
cache.append(lines.ravel())
team.deal(cache)
np.save(str(team.rank), cache.read(0, cache.length).reshape(-1, 3))
"""


def test_dealing_gives_each_line_to_one_rank_and_each_rank_an_even_mix():
    run([SCRIPTS / "mpiexec", "-n", "3", sys.executable, "-c", DEALER])
    hands = [np.load(f"{rank}.npy") for rank in range(3)]
    for hand in hands:
        assert Counter(hand[:, 0]) == pytest.approx({0: 50_000, 2: 10_000}, abs=700)
    assert sorted(np.concatenate(hands).tolist()) == [
        [rank, line, LINE_END]
        for rank, lines in ((0, 150_000), (2, 30_000))
        for line in range(lines)
    ]


@pytest.mark.parametrize(
    "options",
    [["--objective", name] for name in OBJECTIVES]
    + [
        ["--unit-input"],
        ["--update", "tiles"],
        ["--update", "tiles", "--objective", "nce"],
        ["--update", "tiles", "--objective", "hs"],
        ["--update", "tiles", "--cbow", "--subwords", "3-4"],
    ],
    ids=str,
)
def test_two_ranks_learn(corpus, questions, options):
    kind = [] if "--cbow" in options else ["--skip-gram"]
    done = train_on(2, corpus, "-o", "m.w2v", *kind, "--iter", 4, "--json", *options)
    assert done.out.count("\n") == 1 and done.err.count("wrote m.w2v") == 1
    assert w2v_json("analogy", "m.w2v", "--questions", questions)["accuracy"] > 0.9
    if options == ["--unit-input"]:
        assert np.linalg.norm(model_in("m.w2v").inputs, axis=1) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("layout", ["one file", "one line", "many files", "empty shares"])
def test_the_vocabulary_is_that_of_one_process(layout):
    os.mkdir("text")
    if layout == "many files":
        for part in range(20):
            write(f"text/{part:02}", zipf_text(1000 + 50 * part, 3000, part))
    elif layout == "empty shares":
        write("text/all.gz", gzip.compress(zipf_text(30_000, 3000).encode()))
    else:
        write("text/all", zipf_text(30_000, 3000, line=20 if layout == "one file" else 10**6))
    w2v("train", "text", "-o", "alone.w2v", "--min-count", 2, *QUICK)
    train_on(3, "text", "-o", "team.w2v", "--min-count", 2, "--alpha", 0.05)
    alone, team = model_in("alone.w2v"), model_in("team.w2v")
    assert (team.words, team.vocabulary.lines) == (alone.words, alone.vocabulary.lines)
    assert (team.vocabulary.counts == alone.vocabulary.counts).all()


def test_ranks_with_nothing_to_train_leave_the_schedule_alone():
    write("short.gz", gzip.compress(zipf_text(1500, 50).encode()))  # too short to be dealt out
    options = "short.gz", "--iter", 8, "--alpha", 0.05, "--json"
    alone = w2v_json("train", *QUICK, *options, "-o", "v.bin")
    team = json.loads(train_on(3, *options, "-o", "v.bin").out)
    assert team["loss"] == pytest.approx(alone["loss"], rel=0.02)


COARSE_RANK = """
import numpy as np, sys, w2vcli
from mpi4py.MPI import COMM_WORLD as world
from w2vcli.training.engine import weights

weights.MOST_BITS -= 3 * world.rank
model = w2vcli.train(sys.argv[1], mpi=True, update="tiles", size=24, sample=0, threads=1)
np.save(str(world.rank), [model._model.inputs, model._model.outputs])
"""


def test_ranks_whose_fixed_point_differs_end_with_one_model(corpus):
    run([SCRIPTS / "mpiexec", "-n", "2", sys.executable, "-c", COARSE_RANK, corpus])
    assert (np.load("0.npy") == np.load("1.npy")).all() and np.load("0.npy").std() > 0.1


def test_one_rank_is_one_process(corpus):
    train_on(1, corpus, "-o", "m.w2v")
    assert (model_in("m.w2v").inputs == trained(corpus).inputs).all()


def test_a_failure_on_one_rank_ends_all():
    write("a.txt", planted_text(2000))
    write("b.txt", planted_text(2000).encode() + b"\xff")
    assert "b.txt" in train_on(2, "a.txt", "b.txt", "-o", "v.bin", status=None).err
    assert "cannot write" in train_on(2, "a.txt", "-o", "missing/v.bin", status=None).err
    assert "diverged" in train_on(2, "a.txt", "-o", "v.bin", "--alpha", 1000, status=None).err
    assert files_here() == ["a.txt", "b.txt"]


def rank_processes(launcher):
    """The launcher's grandchildren."""
    plain = {**os.environ, "LD_PRELOAD": ""}  # pgrep hangs under ASan
    family = [launcher.pid]
    for _ in range(2):
        listed = subprocess.check_output(["pgrep", "-P", str(family[0])], env=plain, timeout=60)
        family = list(map(int, listed.split()))
    return family


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_run_resumes_after_one_rank_is_stopped(corpus, number):
    options = [corpus, "--iter", 60, "--syncs-per-epoch", 1]  # with a partial merge
    saving = ["-o", "m.w2v", "--checkpoint", "c.w2v", "--log", "log"]
    every = ["--checkpoint-every", 0] * (number == signal.SIGKILL)
    launcher = start("train", "--mpi", *QUICK, *options, *saving, *every, command=ranks(2))
    wait_for(Path("log").exists, launcher)
    os.kill(rank_processes(launcher)[-1], number)
    launcher.communicate(timeout=60)
    assert launcher.returncode and not Path("m.w2v").exists()

    assert "2 rank(s), not 3" in train_on(3, *options, *saving, status=None).err
    assert "resuming" in train_on(2, *options, *saving).err
    assert len(model_in("m.w2v").losses) == 60
    if number == signal.SIGKILL:
        train_on(2, *options, "-o", "unbroken.w2v")
        assert Path("m.w2v").read_bytes() == Path("unbroken.w2v").read_bytes()


def test_ranks_that_would_each_train_alone_are_refused(corpus):
    command = "train", corpus, "-o", "v.bin", *QUICK
    assert "add --mpi to train together, or --no-mpi" in run(ranks(2), *command, status=2).err
    assert not os.path.exists("v.bin")
    assert run(ranks(2), *command, "--no-mpi").err.count("wrote v.bin") == 2


def test_a_shell_that_slurm_started_for_several_tasks_trains_alone(corpus):
    command, step = ("train", corpus, "-o", "v.bin", *QUICK), {"SLURM_STEP_NUM_TASKS": "4"}
    assert "one of 4 ranks" in w2v(*command, env=step, status=2).err
    assert "wrote v.bin" in w2v(*command, env=step | {"SLURM_PTY_PORT": "40000"}).err


def test_wasteful_launches_get_a_warning(corpus):
    if os.cpu_count() > 1:
        options = "train", corpus, "-o", "v.bin", "--mpi", *QUICK, "--threads", 2
        assert "bound to one core" in run(ranks(2, "-bind-to", "hwthread"), *options).err
        launcher = ranks(1, "-bind-to", "hwthread")  # as Open MPI does unasked
        assert "bound to one core" in run(launcher, "train", corpus, "-o", "v.bin", "--mpi").err
        assert "Warning" not in run(launcher, "train", corpus, "-o", "v.bin", "--mpi", *QUICK).err


def test_a_vocabulary_may_come_through_a_pipe_and_earlier_vectors_may_not(corpus, vectors):
    vocabulary = w2v("build-vocab", corpus, "-o", "-").out
    train_on(2, corpus, "-o", "m.w2v", "--vocab", "-", stdin=vocabulary)
    assert model_in("m.w2v").words == vocabulary.split()[2::2]
    os.mkfifo("pipe")
    assert "cannot share" in train_on(2, corpus, "-o", "v", "--from", "pipe", status=None).err


def test_sigusr1_to_the_launcher_saves_and_the_ranks_go_on(corpus):
    options = "-o", "m.w2v", "--checkpoint", "c.w2v", "--log", "log", "--iter", 150
    launcher = start("train", corpus, "--mpi", *QUICK, *options, command=ranks(2))
    wait_for(Path("log").exists, launcher)
    launcher.send_signal(signal.SIGUSR1)
    assert "checkpoint saved at" in launcher.communicate(timeout=200)[1]
    assert launcher.returncode == 0 and len(model_in("m.w2v").losses) == 150


def test_the_library_gives_every_rank_the_commands_model(corpus):
    program = (
        "import sys, w2vcli; from mpi4py.MPI import COMM_WORLD; "
        f"w2vcli.train(sys.argv[1], mpi=True, **{KEYWORDS}).save(f'{{COMM_WORLD.rank}}.w2v')"
    )
    run([SCRIPTS / "mpiexec", "-n", "2", sys.executable, "-m", "mpi4py", "-c", program], corpus)
    train_on(2, corpus, "-o", "m.w2v")
    assert len({Path(name).read_bytes() for name in ("0.w2v", "1.w2v", "m.w2v")}) == 1
