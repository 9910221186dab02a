import random
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest

from tests.support import files_here, w2v, w2v_json, write
from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus import cache
from w2vcli.corpus.phrases import pair_counts
from w2vcli.corpus.phrases import passes as phrases
from w2vcli.corpus.sources.files import Source


def by_the_book(text, threshold, min_count, line_start=""):
    tokens = text.split()
    counts = Counter(tokens) + Counter(f"{a}_{b}" for a, b in pairwise(tokens))
    lines = []
    for line in text.split("\n"):
        joined, last = "", None
        for word in line.split():
            frequent = last and min(counts[last], counts[word]) >= min_count
            excess = (counts[f"{last}_{word}"] - min_count) * len(tokens)
            if frequent and excess > threshold * counts[last] * counts[word]:
                joined, last = f"{joined}_{word}", None
            else:
                joined, last = joined + (" " if joined else line_start) + word, word
        lines.append(joined)
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(30))
def test_joins_are_those_of_the_formula_at_any_block_size(seed, monkeypatch):
    chance = random.Random(seed)
    block = chance.choice([1, 2, 5, 64, 10_000])
    for module in (cache, pair_counts, phrases):
        monkeypatch.setattr(module, "SPAN_IDS", block)
    parts = [*"abcdefgh", "a b", "a b c", "x x x", "\n", "\n\n"] + ["a_b", "b_c"] * (seed % 2)
    text = " ".join(chance.choices(parts, k=300)) + "\n"
    threshold, least, start = chance.choice([0, 1, 2]), chance.choice([1, 3]), " " * (seed % 3 > 0)
    found = phrases.PhrasePass([Source(str(write("c", text)))], ReadingJob(), threshold, least, 2)
    joined = b"".join(found.text(leading_space=bool(start))).decode()
    assert joined == by_the_book(text, threshold, least, start) != by_the_book(text, 1e9, 1, start)
    assert sum(phrase.joined for phrase in found.phrases()) == joined.count("_") - text.count("_")


def test_each_threshold_is_a_pass_and_scores_lists_the_joins():
    text = "".join(f"a{n} new york times b{n}\n" for n in range(30))
    write("c.txt", text)
    options = ["--threshold", 2, "--threshold", 1, "--scores", "scores.tsv"]
    passes = w2v_json("phrases", "c.txt", "-o", "out.txt", *options)["passes"]
    assert Path("out.txt").read_text() == text.replace("new york times", "new_york_times")
    assert [each["joined"] for each in passes] == [30, 30]
    assert Path("scores.tsv").read_text().splitlines() == [
        "phrase\tscore\tcount\tjoined\tpass",
        f"new_york\t{25 * 150 / 900:.2f}\t30\t30\t1",
        f"new_york_times\t{25 * 120 / 900:.2f}\t30\t30\t2",
    ]
    assert files_here() == ["c.txt", "out.txt", "scores.tsv"]
    assert w2v_json("phrases", "c.txt", *options[:-1], "alone.tsv")["passes"] == passes
    assert Path("alone.tsv").read_text() == Path("scores.tsv").read_text()
    assert "--scores" in w2v("phrases", "c.txt", status=2).err


def test_text_with_no_phrases_passes_through():
    assert w2v("phrases", "-", "-o", "-", stdin="one\n\ntwo  three\n").out == "one\n\ntwo three\n"
    assert w2v("phrases", "-", "-o", "-", stdin="alone\n").out == "alone\n"
