"""Whatever goes wrong, no file is lost and none is left half written."""

import os
import resource
import shlex
import subprocess
from pathlib import Path

import pytest

import w2vcli
from tests.support import (
    KEYWORDS,
    QUICK,
    W2V,
    files_here,
    refusal,
    run,
    script,
    w2v,
    write,
    zipf_text,
)
from w2vcli.files.outputs import write_file, write_files
from w2vcli.formats.load import load

sanitized = pytest.mark.skipif("LD_PRELOAD" in os.environ, reason="ASan reserves terabytes")


@pytest.fixture
def writers(corpus, model):
    """Each command that writes a file, up to its output's name; and its input."""
    return [
        (["build-vocab", "input", "-o"], corpus),
        (["train", "input", *QUICK, "-o"], corpus),
        (["train", "input", *QUICK, "-o", os.devnull, "--checkpoint"], corpus),
        (["phrases", "input", "-o"], corpus),
        (["export", "input", "-o"], model),
        (["cluster", "input", "--classes", 3, "-o"], model),
        (["plot", "input", "w0_0", "--format", "svg", "-o"], model),
        (["diagnose", model, "input", "--report"], corpus),
    ]


def test_outputs_are_checked_before_any_input_is_read(writers):
    write("input", b"\0 not readable")
    os.link("input", "other name")
    os.mkdir("folder")
    for command, _ in writers:
        assert "folder does not exist" in refusal(*command, "missing/out")
        assert "both an input and an output" in refusal(*command, "other name")
    assert "names a folder" in refusal(*writers[1][0], "folder")
    assert "two outputs" in refusal(*writers[1][0], "v.bin", "--log", "./v.bin")
    assert "both an input" in refusal("train", write("v.words.txt", "a b"), "-o", "v.npy")
    assert Path("input").read_bytes() == b"\0 not readable"


def test_a_failed_write_keeps_the_old_file():
    """The words are long, so that the id cache fits the limit and every output is past it."""
    words = [f"{n:0100}" for n in range(40)]
    write("c.txt", f"{' '.join(words)}\n" * 10)
    w2v("train", "c.txt", "-o", "m.w2v", *QUICK)
    for command in (
        ["build-vocab", "c.txt", "-o"],
        *(["train", "c.txt", *QUICK, "--format", name, "-o"] for name in ("bin", "text", "model")),
        ["phrases", "c.txt", "-o"],
        ["export", "m.w2v", "--format", "npy", "-o"],
        ["cluster", "m.w2v", "--classes", 3, "-o"],
        ["plot", "m.w2v", words[0], "--format", "svg", "-o"],
        ["diagnose", "m.w2v", "c.txt", "--report"],
    ):
        write("out", "old")
        message = refusal(*command, "out", limit=(resource.RLIMIT_FSIZE, 2000))
        assert "cannot write out: File too large" in message
        assert Path("out").read_text() == "old" and files_here() == ["c.txt", "m.w2v", "out"]


def test_a_failed_save_keeps_the_old_checkpoint():
    write("c.txt", f"{' '.join(f'{n:0100}' for n in range(40))}\n" * 10)
    command = "train", "c.txt", "-o", os.devnull, *QUICK, "--checkpoint", "c.w2v"
    with pytest.raises(ZeroDivisionError):  # in the second epoch, so the first has been saved
        w2vcli.train(
            "c.txt",
            checkpoint="c.w2v",
            checkpoint_every=0,
            callback=lambda done: 1 / (2 - done.epoch),
            **KEYWORDS,
        )
    old = Path("c.w2v").read_bytes()
    assert "cannot write c.w2v" in refusal(*command, limit=(resource.RLIMIT_FSIZE, 2000))
    assert Path("c.w2v").read_bytes() == old and files_here() == ["c.txt", "c.w2v"]
    assert "resuming" in w2v(*command).err


def test_one_failed_output_does_not_cost_the_others(corpus):
    if not os.path.exists("/dev/full"):
        pytest.skip("needs /dev/full")
    assert "No space" in refusal("train", corpus, *QUICK, "-o", "/dev/full", "-o", "m.w2v")
    assert files_here() == ["m.w2v"]


def test_a_format_for_the_vectors_spares_the_model(corpus):
    w2v("train", corpus, *QUICK, "--binary", "-o", "vectors", "-o", "m.w2v")
    assert [load(name).format for name in ("vectors", "m.w2v")] == ["bin", "model"]


def test_files_that_belong_together_appear_together():
    def failing():
        yield b"half"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_files({"first": [b"whole"], "second": failing()})
    assert files_here() == []


def test_what_a_killed_writer_left_is_swept_up():
    write(".out.0123abcd.partial", "half")
    write_file("out", [b"whole"])
    assert files_here() == ["out"]


def test_links_devices_and_fifos_are_written_through(vectors):
    expected = w2v("export", vectors, "-o", "-").stdout
    write("real", "old").chmod(0o640)
    os.symlink("real", "link")
    w2v("export", vectors, "-o", "link")
    assert Path("link").is_symlink() and Path("real").read_bytes() == expected
    assert Path("real").stat().st_mode & 0o777 == 0o640

    os.mkfifo("fifo")
    with subprocess.Popen(["cat", "fifo"], stdout=subprocess.PIPE) as reader:
        w2v("export", vectors, "-o", "fifo")
        assert reader.stdout.read() == expected and Path("fifo").is_fifo()

    export = shlex.join([*W2V, "export", str(vectors), "-o", "/dev/stdout"])
    run(["sh", "-c", f"echo before > log; {export} >> log"])
    assert Path("log").read_bytes() == b"before\n" + expected


def test_a_closed_pipe_is_silent():
    write("v.txt", "".join(f"w{n} {n} 1 2 3 4 5 6 7 8 9\n" for n in range(5000)))
    for command in ("neighbors v.txt --all -q", "export v.txt -o -"):
        line = f"set -o pipefail; {shlex.join(W2V)} {command} | head -1"
        done = run(["bash", "-c", line])
        assert done.err == "" and done.out.count("\n") == 1


@sanitized
def test_past_a_limit_comes_a_refusal():
    write("c.txt", zipf_text(200_000, 10**6))
    command, limit = (
        ("train", "c.txt", "-o", "v.bin", "--min-count", 1),
        (resource.RLIMIT_AS, 1 << 30),
    )
    assert "GB of memory" in refusal(*command, "--size", 10_000_000, limit=limit)
    assert "may use 1.1 GB" in refusal(*command, "--size", 50_000, "--threads", 1, limit=limit)
    assert "at most 20,000 words" in refusal(*command, "--objective", "softmax")
    assert "at most 10,000" in refusal(*command, "--window", 10**9, status=2, limit=limit)
    assert "at most 10,000" in refusal(*command, "--negative", 10**9, status=2, limit=limit)
    assert "longer than" in refusal(*command, "--vocab", write("long", "x" * 20_000_000))
    assert files_here() == ["c.txt", "long"]


def test_a_report_on_standard_output_is_the_page_alone(model, corpus):
    page = w2v("diagnose", model, corpus, "--report", "/dev/stdout").out
    assert page == w2v("diagnose", model, corpus, "--report", "-").out


@pytest.mark.parametrize("failure", [MemoryError, RuntimeError])
def test_whatever_one_output_raises_the_others_are_written(failure, corpus, monkeypatch):
    def fail(model):
        raise failure

    monkeypatch.setattr("w2vcli.formats.model_file._subword_tensors", fail)
    with pytest.raises(w2vcli.NotSaved, match=r"cannot write m\.w2v") as error:
        w2vcli.train(corpus, ["m.w2v", "m.bin"], **KEYWORDS)
    assert w2vcli.load("m.bin").words == error.value.model.words


def test_ngram_rows_that_cannot_fit_are_refused_before_training(inflected, monkeypatch):
    monkeypatch.setattr("w2vcli.config.limits.memory_in_use", lambda: 10**15)
    options = KEYWORDS | {"subwords": "3-6"}
    with pytest.raises(w2vcli.W2VError, match=r"n-grams .* would need"):
        w2vcli.train(inflected, "m.w2v", callback=pytest.fail, **options)
    assert len(w2vcli.train(inflected, "m.bin", **options).losses) == 2


def test_ctrl_c_during_the_first_imports_is_quiet():
    write("click.py", "import os, signal, time\nos.kill(os.getpid(), signal.SIGINT)\ntime.sleep(9)")
    assert not script("w2v", "--help", env={"PYTHONPATH": "."}, status=130).err
