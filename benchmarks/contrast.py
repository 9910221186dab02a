"""Holds `contrast` to shuffled labels, to real eras, and to planted changes."""

from collections.abc import Iterator
from statistics import mean

import numpy as np
import pandas as pd

import w2vcli
from benchmarks.compare import DRAWS, LISTED, planted
from benchmarks.harness import THREADS, Bench, Row

SHUFFLES = 20
READING = "--field text --tokenize words --lowercase"


def contrast(bench: Bench) -> Iterator[Row]:
    if not bench.speeches:
        return
    speeches, table = pd.read_json(bench.speeches, lines=True), bench.folder / "slices.jsonl"
    bench.train(f"{READING} --skip-gram --window 15 --iter 10 -o {bench.model}", bench.speeches)
    shares, discoveries = [], 0
    for seed in range(bench.scaled(SHUFFLES)):
        labels = np.random.default_rng(seed).permutation(speeches.year < 1900)
        shuffled = speeches.assign(label=labels.astype(int))
        result = w2vcli.contrast(bench.model, shuffled, by="label", n=10**6)
        shares.append(100 * mean(word.p < 0.05 for word in result.words))
        discoveries += result.significant > 0
    yield {"% under 0.05": shares, "mean": mean(shares), "runs with a discovery": discoveries}

    for name, documents, by in (
        ("eras", speeches.query("1800 <= year < 1900 or year >= 1950"), "year --cuts 1900"),
        ("parties", speeches.query("year >= 1950"), "party"),
    ):
        documents.to_json(table, orient="records", lines=True)
        command = "contrast", bench.model, table, "--by", *by.split(), "--threads", THREADS
        runs = [bench.w2v(*command) for _ in bench.seeds]
        figures = {key: runs[0].json[key] for key in ("tested", "significant")}
        costs = {"seconds": [run.seconds for run in runs], "peak MB": runs[0].megabytes}
        yield {"slices": name} | figures | costs


def contrast_planted(bench: Bench) -> Iterator[Row]:
    """Plants the changes of the `compare` suite. A line is a document, and a half is a slice."""
    lines = bench.corpus.read_text("utf-8").splitlines()
    words, table = w2vcli.build_vocab(map(str.split, lines[::2])).words, bench.folder / "t.jsonl"
    for draw in range(1 if bench.quick else DRAWS):
        changed, second = planted(lines[1::2], words, draw)
        halves = [1] * len(lines[::2]) + [2] * len(second)
        documents = pd.DataFrame({"text": lines[::2] + second, "half": halves})
        documents.to_json(table, orient="records", lines=True)
        bench.train(f"--field text --skip-gram -o {bench.model}", table)
        options = "--by", "half", "-n", LISTED, "--threads", THREADS
        run = bench.w2v("contrast", bench.model, table, *options)
        found = [word for word in run.json["words"] if word["word"] in changed]
        right = sum(word["q"] <= 0.05 for word in found)
        yield {
            f"planted in the top {LISTED}": len(found),
            "of them significant": right,
            "others significant": run.json["significant"] - right,
            "tested": run.json["tested"],
            "seconds": run.seconds,
            "peak MB": run.megabytes,
        }
