"""Files that belong together all change, or none does."""

import errno
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import w2vcli
from tests.support import KEYWORDS, files_here, refusal, run
from w2vcli.files.outputs import write_files

OLD = w2vcli.from_arrays(["a", "b"], np.eye(2))
NEW = w2vcli.from_arrays(["b", "a"], 2 * np.eye(2))
PAIR = ["v.npy", "v.safetensors"]
OUTPUTS = [(PAIR, None), ("out", "model2vec"), ("out", "projector")]

# This program sends itself a signal just before one of its renames. An idle thread is there to
# receive the signal if the main thread masks it.
SIGNALLED = """
import itertools, os, signal, sys, threading, w2vcli
from w2vcli.cli import exits
how, number, at = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
replace, calls = os.replace, itertools.count()

def signalled(*paths):
    if next(calls) == at:
        os.kill(os.getpid(), number)
    replace(*paths)

def export():
    w2vcli.export("new.bin", ["v.npy", "v.safetensors"])

os.replace = signalled
threading.Thread(target=threading.Event().wait, daemon=True).start()
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
try:
    exits.run(export) if how == "command" else export()
except KeyboardInterrupt:
    sys.exit(7)
"""


def contents():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def fail_at(monkeypatch, name, at):
    """Makes one call of a function in `os` fail, and returns the list of its calls."""
    function, calls = getattr(os, name), []

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) == at + 1:
            raise OSError(errno.ENOSPC, "No space left on device")
        return function(*arguments)

    monkeypatch.setattr(os, name, failing)
    return calls


@pytest.mark.parametrize("at", range(3))
@pytest.mark.parametrize("caller", ["train", "export", "save"])
def test_a_full_disk_changes_no_shared_file_and_costs_no_other_output(caller, at, monkeypatch):
    OLD.save(PAIR)
    before, paths = contents(), ["v.npy", "v.safetensors", "other.bin"]
    fail_at(monkeypatch, "fsync", at)
    with pytest.raises(w2vcli.W2VError, match=r"No space.* none of them was written"):
        if caller == "train":
            w2vcli.train([["b", "a", "b"]] * 9, paths, **KEYWORDS)
        else:
            w2vcli.export(NEW, paths) if caller == "export" else NEW.save(paths)
    assert w2vcli.load("other.bin").words == NEW.words
    os.remove("other.bin")
    assert contents() == before


@pytest.mark.parametrize(("paths", "format"), OUTPUTS)
def test_a_failure_of_any_rename_puts_the_old_files_back(paths, format):
    NEW.save(paths, format)
    new = contents()
    OLD.save(paths, format)
    old = contents()
    for at in range(2 * len(old)):
        with pytest.MonkeyPatch.context() as patch:
            fail_at(patch, "replace", at)
            with pytest.raises(w2vcli.W2VError, match="the result is in"):
                NEW.save(paths, format)
        kept = {f"{name}.{os.getpid()}.kept": data for name, data in new.items()}
        assert contents() == old | kept
        for name in kept:
            os.remove(name)


@pytest.mark.parametrize(("paths", "format"), OUTPUTS)
def test_at_no_moment_is_an_old_file_beside_a_new_one(paths, format, monkeypatch):
    OLD.save(paths, format)
    old, moments, replace = contents(), [], os.replace
    monkeypatch.setattr(os, "replace", lambda *p: (replace(*p), moments.append(contents())))
    NEW.save(paths, format)
    new = contents()
    assert moments and new != old and new.keys() == old.keys()
    for moment in moments:
        visible = {(name, data) for name, data in moment.items() if name in old}
        assert visible <= old.items() or visible <= new.items()


def test_a_single_file_is_never_missing(monkeypatch):
    OLD.save("v.bin")
    calls = fail_at(monkeypatch, "replace", 1)
    NEW.save("v.bin")
    assert len(calls) == 1


@pytest.mark.parametrize(
    ("how", "number", "at", "status"),
    [
        ("command", signal.SIGINT, 1, 130),
        ("command", signal.SIGTERM, 4, 143),
        ("library", signal.SIGINT, 5, 7),
        ("library", signal.SIGTERM, 3, -signal.SIGTERM),
        ("library", signal.SIGHUP, 2, -signal.SIGHUP),
    ],
)
def test_a_signal_waits_for_the_last_rename(how, number, at, status):
    OLD.save(PAIR), NEW.save("new.bin")
    run([sys.executable, "-c", SIGNALLED], how, int(number), at, status=status)
    assert files_here() == ["new.bin", *PAIR, "v.words.txt"]
    for loaded in map(w2vcli.load, PAIR):
        assert loaded.words == NEW.words and (loaded.matrix == NEW.matrix).all()


def test_after_a_kill_loading_fails_and_the_next_run_cleans_up():
    OLD.save(PAIR), NEW.save("new.bin")
    run([sys.executable, "-c", SIGNALLED], "command", 9, 4, status=-9)
    assert all(path in refusal("info", path) for path in PAIR)
    NEW.save(PAIR)
    assert files_here() == ["new.bin", *PAIR, "v.words.txt"]


def test_a_programs_own_handler_runs_once_afterwards_and_stays(monkeypatch):
    seen, replace = [], os.replace

    def handler(*_):
        seen.append(files_here())

    def signalled(partial, target):
        if target.endswith("second"):
            signal.raise_signal(signal.SIGUSR2)
        replace(partial, target)

    monkeypatch.setattr(os, "replace", signalled)
    earlier = signal.signal(signal.SIGUSR2, handler)
    try:
        handlers = list(map(signal.getsignal, signal.valid_signals()))
        write_files({"first": [b"1"], "second": [b"2"]})
        assert list(map(signal.getsignal, signal.valid_signals())) == handlers
    finally:
        signal.signal(signal.SIGUSR2, earlier)
    assert seen == [["first", "second"]]


def test_another_thread_can_write_several_files():
    with ThreadPoolExecutor(1) as pool:
        pool.submit(NEW.save, PAIR).result()
    assert w2vcli.load("v.npy").words == NEW.words
