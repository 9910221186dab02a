"""Closed descriptors, terminals, tables and signals."""

import csv
import io
import json
import os
import shlex
import signal
import sys
from pathlib import Path

import pytest

import w2vcli
from tests.support import QUICK, SCRIPTS, W2V, on_a_terminal, run, start, w2v, wait_for, write


@pytest.mark.parametrize("closed", [">&-", "2>&-", "<&-", "<&- >&- 2>&-"])
def test_the_work_is_done_with_a_closed_stream(corpus, vectors, closed):
    train = shlex.join([*W2V, "train", str(corpus), "-o", "v.bin", "--skip-gram", "--json", *QUICK])
    run(["sh", "-c", f"{train} {closed} && {shlex.join(W2V)} neighbors v.bin w0_0 {closed}"])
    assert Path("v.bin").read_bytes() == vectors.read_bytes()


def test_vectors_are_not_written_to_a_closed_stream(vectors):
    line = shlex.join([*W2V, "export", str(vectors), "-o", "-"])
    assert "closed" in run(["sh", "-c", f"{line} >&-"], status=1).err


def test_no_word_drives_a_terminal():
    evil = "cat\x1b]0;x\x07\x9b"
    write("v.txt", f"{evil} 1 0\ndog 1 1\n"), write("c.txt", f"{evil} dog\n")
    shown = on_a_terminal("neighbors", "v.txt", "dog", "cat]0;x")
    assert "closest spellings: cat\\x1b" in shown
    for command in (
        "neighbors v.txt --all",
        "neighbors v.txt dog --json",
        "export v.txt -o -",
        "cluster v.txt --classes 1 -o /dev/stdout",
        "build-vocab c.txt --min-count 1 -o -",
    ):
        shown += on_a_terminal(*command.split(), "-q")
    shown += on_a_terminal("v.txt", command=[SCRIPTS / "distance"], typed=b"dog\n")
    assert shown.count("]0;x") >= 9 and not any(code in shown for code in ("\x1b]", "\x07", "\x9b"))
    assert evil in w2v("neighbors", "v.txt", "--all").out  # a pipe gets the word as it is


def test_tables_read_back_as_csv():
    words = ['"', 'a"b', '"c"', "d\te", "=1+1", "f\rg", "NA"]
    model = w2vcli.train([words] * 9, "m.w2v", sample=0)
    table = w2v("neighbors", "m.w2v", "--all").out
    rows = csv.reader(io.StringIO(table, newline=""), delimiter="\t")
    assert [row[:2] for row in rows] == [
        [word, near] for word, ranking in model.neighbor_table() for near, _ in ranking
    ]
    w2vcli.phrases([['"', "a"], ["b"]] * 20, "out", scores="scores", threshold=1)
    with open("scores", newline="") as file:
        assert '"_a' in [row["phrase"] for row in csv.DictReader(file, delimiter="\t")]


def test_a_fifo_gets_the_whole_log(corpus):
    os.mkfifo("log")
    process = start("train", corpus, "-o", "v.bin", *QUICK, "--iter", 20, "--log", "log", "-q")
    lines = Path("log").read_text().splitlines()  # up to the first time that it is closed
    assert (process.communicate(timeout=60)[1], process.returncode) == ("", 0)
    assert [json.loads(line)["epoch"] for line in lines] == list(range(1, 21))


def test_a_log_that_nobody_reads_does_not_deafen_the_run():
    write("c.txt", "a b c\n" * 9), os.mkfifo("log")
    reader = os.open("log", os.O_RDWR | os.O_NONBLOCK)
    with pytest.raises(BlockingIOError):
        while True:
            os.write(reader, b"full")
    saving = "--checkpoint", "c.w2v", "--log", "log"
    process = start("train", "c.txt", "-o", "v.bin", *QUICK, "--iter", 10, *saving)
    while "epoch 1/" not in process.stderr.readline():
        assert process.poll() is None
    process.terminate()
    assert "checkpoint saved" in process.communicate(timeout=60)[1] and process.returncode == 143
    os.close(reader)


DEAF = """
import hashlib, pathlib, numpy
from w2vcli.cli.programs import w2v

def eigh(matrix):  # a call that never returns to Python
    pathlib.Path("inside").touch()
    hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)

numpy.linalg.eigh = eigh
w2v()
"""


def test_a_signal_ends_a_long_call_of_numpy(vectors):
    process = start("export", vectors, "--whiten", "-o", "v", command=[sys.executable, "-c", DEAF])
    try:
        wait_for(Path("inside").exists, process)
        process.send_signal(signal.SIGTERM)
        assert process.wait(timeout=60) == 143 and not Path("v").exists()
    finally:
        process.kill()
