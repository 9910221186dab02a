import errno
import fcntl
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import w2vcli
from tests.support import KEYWORDS, W2V, files_here, refusal, w2v, write
from w2vcli.errors import SettingsError, W2VError
from w2vcli.files import outputs as writing
from w2vcli.files.outputs import check_outputs, write_file, write_files, write_folder
from w2vcli.formats.save import Output, save_all, save_vectors
from w2vcli.model.vectors import Vectors


def test_all_files_are_on_disk_before_any_is_renamed_and_the_first_goes_last(monkeypatch):
    events, replace = [], os.replace
    monkeypatch.setattr(os, "fsync", lambda file: events.append(os.fstat(file).st_size))
    monkeypatch.setattr(os, "replace", lambda *p: (events.append(Path(p[1]).name), replace(*p)))
    write_files({"first": [b"1"], "second": [b"22"]})
    assert events == [1, 2, "second", "first"]


def test_a_writer_does_not_sweep_up_one_that_is_at_work():
    def slowly():
        yield b"x" * 100_000
        write_file("out", [b"other"])
        write_folder("folder", {"a": [b"other"]})
        shutil.rmtree("folder")

    write_file("out", slowly())
    assert Path("out").stat().st_size == 100_000
    write_folder("folder", {"a": slowly()})
    assert Path("folder/a").stat().st_size == 100_000 and files_here() == ["folder", "out"]


def test_leftovers_go_where_only_files_open_for_writing_can_be_locked(monkeypatch):
    def as_on_nfs(file, operation):
        if fcntl.fcntl(file, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
            raise OSError(errno.EBADF, "Bad file descriptor")

    monkeypatch.setattr(fcntl, "flock", as_on_nfs)
    os.mkdir(".out.4711.partial")
    for name in (".out.0123abcd.partial", ".out.4711.partial/.a.0123abcd.partial"):
        write(name, "half")
    write(".out.txt.0123abcd.partial", "another output's")
    write_folder("out", {"a": [b"whole"]})
    assert files_here() == [".out.txt.0123abcd.partial", "out"]


def test_a_folder_that_fails_leaves_nothing():
    with pytest.raises(ZeroDivisionError):
        write_folder("out", {"a": [b"whole"], "b": (bytes(1 // n) for n in (1, 0))})
    assert files_here() == []


def test_a_model_that_cannot_be_renamed_is_kept(corpus, monkeypatch):
    def busy(*_):
        raise OSError(errno.EBUSY, "Device or resource busy")

    monkeypatch.setattr(os, "replace", busy)
    with pytest.raises(w2vcli.NotSaved, match="busy; the result is in") as failure:
        w2vcli.train(corpus, "m.w2v", **KEYWORDS)
    [kept] = files_here()
    assert str(failure.value).endswith(kept)
    assert (w2vcli.load(kept).matrix == failure.value.model.matrix).all()


def test_a_mounted_or_protected_file_is_refused_early(monkeypatch):
    listed = str(write("my v.bin", "old").resolve()).replace(" ", "\\040")
    monkeypatch.setattr(writing, "_MOUNTS", write("mounts", f"36 35 98:0 /f {listed} rw - ext4\n"))
    with pytest.raises(W2VError, match="mount its folder"):
        check_outputs(["my v.bin"])
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write anything
    with pytest.raises(W2VError, match="permission denied"):
        check_outputs(["mounts"])


@pytest.mark.parametrize(
    ("format", "words", "value", "message"),
    [
        ("bin", ["a", "b"], np.nan, "not finite"),
        ("glove", ["route 66", "route_66"], 1, "would be one"),
        ("projector", ["a\tb", "a_b"], 1, "would be one"),
        ("npy", ["a\rb", "a_b"], 1, "would be one"),
    ],
)
def test_no_file_is_written_that_would_read_back_wrong(format, words, value, message):
    with pytest.raises(W2VError, match=message):
        save_vectors(Output("out", format), Vectors(words, np.float32([[value], [1]])))
    assert files_here() == []


def test_the_formats_suggested_for_white_space_keep_every_word():
    words = ["a\rb", "a b", "a\tb", "a_b"]
    trained = w2vcli.train([words] * 50, **KEYWORDS)
    with pytest.raises(W2VError, match=r"or write a \.w2v or \.parquet file instead$"):
        trained.save("v.npy")
    for path in ("v.w2v", "v.parquet"):
        trained.save(path)
        assert set(words) <= set(w2vcli.load(path).words)


def test_suffixes(vectors):
    assert Output.named("V.BIN.gz").format == "bin"
    with pytest.raises(SettingsError, match="two files"):
        Output("-", "npy").files()
    for name in ("v.csv", "v.faiss.gz"):
        assert "--format text" in refusal("export", vectors, "-o", name, status=2)
    assert ".txt" in refusal("cluster", vectors, "--classes", 2, "-o", "classes.csv", status=2)
    assert files_here() == []
    for options in ("v.vec", "v", "v.300d", "v.csv --format text", os.devnull):
        assert w2v("export", vectors, "-q", "-o", *options.split()).err == ""


def test_a_closed_pipe_does_not_hide_a_failure(model):
    reader, writer = os.pipe()
    outputs = [Output(f"/dev/fd/{writer}", "bin"), Output("missing/v.bin", "bin")]
    with subprocess.Popen(["head", "-c", "1"], stdin=reader, stdout=subprocess.DEVNULL):
        os.close(reader)
        whole = w2vcli.train([["a", "b"]] * 9, size=50_000, sample=0, optimizer="sgd")._vectors
        with pytest.raises(W2VError, match="missing"):
            save_all(outputs, whole)
    os.close(writer)


@pytest.mark.parametrize("piped", ["-o", "--scores"])
def test_a_closed_pipe_never_costs_another_output(piped):
    write("c.txt", "".join(f"a{n % 9000} b{n % 9000}\n" for n in range(180_000)))
    command = "phrases", "c.txt", "-q", "--threshold", "1", "--tokenize", "whitespace"
    w2v(*command, "-o", "text", "--scores", "scores")
    reader, writer = os.pipe()
    os.close(reader)
    other, expected = ("--scores", "scores") if piped == "-o" else ("-o", "text")
    done = subprocess.run([*W2V, *command, piped, "-", other, write("out", "old")], stdout=writer)
    os.close(writer)
    assert done.returncode == 0 and Path("out").read_bytes() == Path(expected).read_bytes()


def test_a_missing_temporary_folder_gets_one_warning(corpus):
    command = "phrases", corpus, "-o", "out", "--threshold", 9, "--threshold", 5
    assert w2v(*command, env={"TMPDIR": "missing"}).err.count("TMPDIR=missing") == 1
    assert "no such file" in (message := refusal("train", "missing", "-o", "out"))
    assert "split" not in message
