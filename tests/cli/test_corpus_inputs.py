"""Awkward corpora, through every command that reads one."""

import gzip
import os
import shlex
from pathlib import Path

import pytest
from xopen import xopen

from tests.support import (
    QUICK,
    W2V,
    as_strings,
    files_here,
    model_in,
    planted_text,
    refusal,
    run,
    w2v,
    w2v_json,
    write,
    zipf_text,
)
from w2vcli.formats.load import load

CLEAN = planted_text(400).replace("w1", "猫")
SAME_TEXT = {
    "BOM, CRLF, tabs": ("\ufeff" + CLEAN.replace("\n", "\r\n").replace(" ", "\t"), []),
    "CR, no last line end": (CLEAN.replace("\n", "\r")[:-1], []),
    "odd spaces, blank lines": (
        CLEAN.replace(" r", "\xa0 r").replace(" ", "\u3000").replace("\n", " \n\n"),
        [],
    ),
    "GBK": (CLEAN.encode("gbk"), ["--encoding", "gbk"]),
    "UTF-16": (CLEAN.encode("utf-16"), ["--encoding", "utf-16"]),
    "capitals": (CLEAN.upper(), ["--lowercase"]),
}
BAD_TEXT = {
    "GBK": ("ok ok\n汉字 汉字\n".encode("gbk"), ["line 2", "byte 6", "--encoding"]),
    "UTF-16": (CLEAN.encode("utf-16"), ["line 1", "--encoding"]),
    "UTF-16 without a BOM": ("a b\n".encode("utf-16-le"), ["NUL", "--encoding"]),
    "NUL": (b"a b\n" * 300_000 + b"c\0", ["line 300001", "NUL"]),
    "cut inside a character": ("a 猫".encode()[:-1], ["byte 2"]),
    "cut-off gzip": (gzip.compress(CLEAN.encode())[:-40], ["cut off"]),
}


@pytest.fixture(scope="module")
def commands(shared):
    """Each command that reads a corpus, with its result on stdout; and the clean file's result."""
    clean = write(shared / "clean.txt", CLEAN)
    w2v("train", clean, "-o", shared / "clean.w2v", *QUICK)
    listed = [
        ["build-vocab", "-o", "-"],
        ["train", "-o", "-", "--binary", *QUICK, "--sample", "0.01"],
        ["phrases", "-o", "-", "--threshold", "3"],
        ["diagnose", shared / "clean.w2v", "--json"],
    ]
    return [(command, result(command, clean)) for command in listed]


def result(command, *arguments, **options):
    output = w2v(*command, *arguments, **options).stdout
    return list(filter(None, output.split(b"\n"))) if command[0] == "phrases" else output


@pytest.mark.parametrize("form", SAME_TEXT)
def test_text_as_people_save_it(commands, form):
    content, options = SAME_TEXT[form]
    for command, expected in commands:
        assert result(command, write("c.txt", content), *options) == expected


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_compressed_text(commands, suffix):
    with xopen(f"c.{suffix}", "wb") as file:
        file.write(CLEAN.encode())
    for command, expected in commands:
        assert result(command, f"c.{suffix}") == expected


def test_pipes_and_folders(commands):
    os.mkdir("parts")
    lines = CLEAN.splitlines(True)
    write("parts/1.txt", "".join(lines[:100]).rstrip())
    write("parts/2.txt", "")
    write("parts/3.gz", gzip.compress("".join(lines[100:]).encode()))
    for command, expected in commands:
        assert result(command, "parts") == result(command, "-", stdin=CLEAN) == expected
    command, expected = commands[1]
    line = shlex.join([*W2V, *as_strings(command)]) + f" <(cat {write('c.txt', CLEAN)})"
    assert run(["bash", "-c", line]).stdout == expected


@pytest.mark.parametrize("form", BAD_TEXT)
def test_what_is_not_text_is_refused_with_its_place(commands, form):
    content, words = BAD_TEXT[form]
    for command, _ in commands:
        message = refusal(*command, write("bad.txt", content))
        assert all(word in message for word in ["bad.txt", *words]), message


def test_errors_replace():
    found = w2v(
        "build-vocab", "-", "-o", "-", "--min-count", 1, "--errors", "replace", stdin=b"a \xff"
    )
    assert found.out == "</s> 1\na 1\n\ufffd 1\n"


def test_an_empty_corpus_is_refused(commands):
    for command, _ in commands:
        assert "empty" in refusal(*command, write("c.txt", " \n\n"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("each word once\n", "--min-count"),
        ("a\nb\n" * 10, "one token"),
        ("a a a a a a\n", "one word"),
        ("".join(f"a x{n} z{n}\nb y{n}\n" for n in range(9)), "nothing was trained"),
    ],
)
def test_a_corpus_that_teaches_nothing_is_refused(text, cause):
    assert cause in refusal("train", write("c.txt", text), "-o", "v.bin", "--sample", 0)
    assert files_here() == ["c.txt"]


def test_unsegmented_chinese_gets_a_warning():
    write(
        "c.txt", "我们今天下午一起去北京大学图书馆看书。\n他们明天上午不去上海参观博物馆。\n" * 200
    )
    assert "--tokenize chinese" in refusal("train", "c.txt", "-o", "v.bin")
    assert (
        "Warning" not in w2v("train", "c.txt", "-o", "v.bin", "--tokenize", "chinese", *QUICK).err
    )
    assert "博物馆" in load("v.bin").words


def test_the_vocabulary_file():
    assert w2v("build-vocab", "-", "-o", "-", "--min-count", 1, stdin="a a b").out == (
        "</s> 1\na 2\nb 1\n"
    )
    write("c.txt", " ".join(f"w{n} " * (1 + n % 3) for n in range(47_000)))
    w2v("build-vocab", "c.txt", "-o", "v.txt", "--min-count", 1, "--max-vocab", 10_000)
    assert Path("v.txt").read_text().splitlines()[1:] == [f"w{3 * n + 2} 3" for n in range(10_000)]


def test_a_vocabulary_file_is_used_as_it_is():
    write("c.txt", zipf_text(5000, 300))
    w2v("build-vocab", "c.txt", "-o", "vocab.txt")
    command = "train", "c.txt", "-o", "-", *QUICK, "--sample", 0.01
    assert w2v(*command, "--vocab", "vocab.txt").out == w2v(*command).out

    write("vocab.txt", "w1 5000000000\nw2 2000000000\nabsent 1\n")
    command = "train", "c.txt", "-o", "m.w2v", "--vocab", "vocab.txt", "--objective", "hs", *QUICK
    assert "misses 7" in w2v(*command).err
    assert model_in("m.w2v").words == ["w1", "w2", "absent"]
    assert w2v_json(*command, "--min-count", 2)["vocab_size"] == 2
    write("vocab.txt", "W1 5\nW2 5\n")
    assert "none of the corpus" in refusal(*command)


def test_the_end_of_a_huge_line_is_trained():
    write("c.txt", "a b c d e f g h " * 1_500_000 + "x y " * 40)
    options = "--size", 8, "--window", 1, "--negative", 1, "--sample", 1e-5, *QUICK, "--iter", 1
    assert w2v_json("train", "c.txt", "-o", "m.w2v", *options)["tokens"] == 12_000_080
    model = model_in("m.w2v")
    assert model.outputs[model.words.index("y")] @ model.inputs[model.words.index("x")] > 0
