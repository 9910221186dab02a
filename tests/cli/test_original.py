"""The drop-in programs. The expected text is what the original programs print."""

import re
from pathlib import Path

import numpy as np
import pytest

from tests.support import files_here, planted_text, script, w2v_json, write
from w2vcli.config.reading import RAW_BYTES
from w2vcli.formats.load import load
from w2vcli.formats.save import Output, save_vectors
from w2vcli.model.vectors import Vectors

QUICK = ["-size", 24, "-sample", 0, "-iter", 3, "-threads", 1]
RULE = "-" * 72


@pytest.fixture
def small():
    words = ["</s>", "man", "king", "woman", "queen", "King", "猫"]
    rows = [[-1, -1, 0], [1, 0, 0], [1, 0, 1], [0, 1, 0], [-0.1, 1, 1], [0, 2, 3], [3, 1, 0]]
    save_vectors(Output.named("v.bin"), Vectors(words, np.float32(rows)))


def rows(*ranking, filler):
    listed = [" " * (50 - len(word.encode())) + f"{word}\t\t{score}\n" for word, score in ranking]
    return "".join(listed) + f"{'':50}\t\t{filler}\n" * (40 - len(ranking))


def test_word2vec_has_the_originals_messages_and_layouts():
    write("c.txt", "b a a\n\nc b </s> a rare\r\nc\tc\n" * 5 + "once")
    flags = "-size", 2, "-size", 9, "-sample", -1, "-save-vocab", "vocab.txt"
    done = script("word2vec", "-output", "v.txt", "-train", "c.txt", *flags)
    assert done.out.startswith(
        "Starting training using file c.txt\nVocab size: 5\nWords in train file: 70\n\rAlpha: 0.0"
    )
    assert re.search(
        r"\rAlpha: 0\.\d{6}  Progress: 100\.00%  Words/thread/sec: \d+\.\d\dk  $", done.out
    )
    assert Path("vocab.txt").read_text() == "</s> 25\na 15\nc 15\nb 10\nrare 5\n"
    numbers = r" (-?\d\.\d{6} ){2}\n"
    assert re.fullmatch(
        "5 2\n" + numbers.join(["</s>", "a", "c", "b", "rare", ""]), Path("v.txt").read_text()
    )

    counted = script("word2vec", "-train", "c.txt", "-save-vocab", "again.txt", "-debug", 0)
    assert counted.out == "Starting training using file c.txt\n"
    assert Path("again.txt").read_text() == Path("vocab.txt").read_text()
    flags = "-read-vocab", "vocab.txt", "-min-count", 11, "-sample", 0, "-binary", 1, "-size", 2
    script("word2vec", "-train", "c.txt", "-output", "v.bin", *flags)
    assert re.fullmatch(b"3 2\n</s> .{8}\na .{8}\nc .{8}\n", Path("v.bin").read_bytes(), re.S)


@pytest.mark.parametrize(
    "flags", ["-cbow 0", "-cbow 0 -hs 1", "-cbow 0 -hs 1 -negative 0", "-window 2"]
)
def test_word2vec_learns(corpus, questions, flags):
    script("word2vec", "-train", corpus, "-output", "v.bin", "-binary", 1, *QUICK, *flags.split())
    assert w2v_json("analogy", "v.bin", "--questions", questions)["accuracy"] > 0.9


def test_bytes_in_any_encoding_pass_through():
    cat, spaced = "猫".encode("gbk"), "a\u3000b".encode()
    write("c.txt", planted_text(500).encode().replace(b"w0_0", cat).replace(b"w1_1", spaced))
    script("word2vec", "-train", "c.txt", "-output", "v.bin", "-binary", 1, *QUICK)
    assert all(b"\n" + word + b" " in Path("v.bin").read_bytes() for word in (cat, spaced))
    assert len(load("v.bin", RAW_BYTES)) > 90
    answer = script("distance", "v.bin", stdin=cat + b"\n").stdout
    assert b"Word: " + cat in answer and b"Out of" not in answer
    script("word2phrase", "-train", "c.txt", "-output", "p.txt", "-threshold", 1e9)
    assert Path("p.txt").read_bytes().replace(b"\n ", b"\n") == b" " + Path("c.txt").read_bytes()


def test_the_command_lines_of_the_demo_scripts(corpus, questions):
    script("word2phrase", "-train", corpus, "-output", "p0", "-threshold", 200, "-debug", 2)
    script("word2phrase", "-train", "p0", "-output", "p1", "-threshold", 100, "-debug", 2)
    demo = "-cbow 1 -size 200 -window 8 -negative 25 -hs 0 -sample 1e-4 -threads 20 -iter 15"
    script("word2vec", "-train", "p1", "-output", "v.bin", "-binary", 1, *demo.split())
    scored = script("compute-accuracy", "v.bin", 30000, stdin=questions.read_text())
    assert scored.out.endswith("Questions seen / total: 132 132   100.00 % \n")
    script("word2vec", "-train", "p1", "-output", "classes.txt", "-classes", 500, *demo.split())
    assert re.fullmatch(r"</s> \d+\n(\S+ \d+\n){96}", Path("classes.txt").read_text())


def test_word2phrase():
    write("c.txt", "".join(f"x{n} new york\n" for n in range(10)) + "\nnew\nyork")
    done = script("word2phrase", "-train", "c.txt", "-output", "p.txt", "-threshold", 1)
    assert done.out.endswith("Words in train file: 32\n")
    expected = "".join(f" x{n} new_york\n" for n in range(10)) + "\n new\n york"
    assert Path("p.txt").read_text() == expected


def test_distance(small):
    prompt = "Enter word or sentence (EXIT to break): "
    ranking = ("猫", "0.894427"), ("king", "0.500000"), ("queen", "0.448879"), ("King", "0.392232")
    shown = script("distance", "v.bin", stdin="man woman\nman nobody king\nEXIT\nman\n").out
    # </s> scores -1, which float rounding may or may not leave above the original's floor.
    assert shown.replace("</s>", "    ") == (
        f"{prompt}\nWord: man  Position in vocabulary: 1\n"
        "\nWord: woman  Position in vocabulary: 3\n"
        f"\n{' ' * 46}Word       Cosine distance\n{RULE}\n{rows(*ranking, filler='-1.000000')}"
        f"{prompt}\nWord: man  Position in vocabulary: 1\n"
        f"\nWord: nobody  Position in vocabulary: -1\nOut of dictionary word!\n{prompt}"
    )


def test_word_analogy(small):
    prompt = "Enter three words (EXIT to break): "
    ranking = ("queen", "0.972587"), ("King", "0.907700"), ("猫", "0.030466")
    assert script("word-analogy", "v.bin", stdin="man king woman\nman king\nx y z").out == (
        f"{prompt}\nWord: man  Position in vocabulary: 1\n\nWord: king  Position in vocabulary: 2\n"
        "\nWord: woman  Position in vocabulary: 3\n"
        f"\n{' ' * 46}Word              Distance\n{RULE}\n{rows(*ranking, filler='0.000000')}"
        f"{prompt}Only 2 words were entered.. three words are needed at the input to perform the "
        f"calculation\n{prompt}\nWord: x  Position in vocabulary: 0\n"
        f"Out of dictionary word!\n{prompt}"
    )


def test_compute_accuracy(small):
    # In the second question, another spelling of a query word wins.
    asked = ": one\nMAN king woman queen\nman king queen woman\n: two\na b c d\nEXIT\n"
    totals = "Total accuracy: 50.00 %   Semantic accuracy: 50.00 %   Syntactic accuracy: -nan % \n"
    assert script("compute-accuracy", "v.bin", stdin=asked).out == (
        f"one:\nACCURACY TOP1: 50.00 %  (1 / 2)\n{totals}two:\nACCURACY TOP1: 0.00 %  (0 / 1)\n"
        f"{totals}Questions seen / total: 2 3   66.67 % \n"
    )
    assert "(2 / 2)" in script("compute-accuracy", "v.bin", 5, stdin=asked).out


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        ("-threads 0", 2, "-threads"),
        ("-negative 0", 2, "-hs"),
        ("-size abc", 2, "abc"),
        ("-binary true", 2, "true"),
        ("-colour 1", 2, "unknown flag"),
        ("-size", 2, "missing"),
        ("-window 0", 2, " -window"),
        ("-iter 0", 2, " -iter"),
        ("-alpha 1000 -sample 0", 1, " -alpha"),
        ("-min-count 99999", 1, " -min-count"),
        ("-save-vocab missing/v", 1, "folder"),
        ("-save-vocab c.txt", 1, "both an input"),
    ],
)
def test_the_originals_faults_are_errors(flags, status, cause):
    write("c.txt", planted_text(300))
    done = script("word2vec", "-train", "c.txt", "-output", "v", *flags.split(), status=status)
    assert cause in done.err and files_here() == ["c.txt"]


@pytest.mark.parametrize(
    "name", ["word2vec", "word2phrase", "distance", "word-analogy", "compute-accuracy"]
)
def test_no_arguments_print_usage(name):
    assert re.search("Usage|Options", script(name).out)
