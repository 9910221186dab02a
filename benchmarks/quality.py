"""Scores the vectors by preset, by objective, after --from, and over MPI."""

import json
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from statistics import mean

import pandas as pd

from benchmarks.harness import THREADS, W2V, Bench, Row, Run
from benchmarks.morphology import LookAlikes
from benchmarks.speed import QUICKEST
from w2vcli.formats.load import load

SMALL_TOKENS = 1_000_000
OBJECTIVES = ("", "--objective nce", "--objective hs", "--tie", "--unit-input")
EXAMPLES = 8
SETTINGS = (
    "",
    "--sample 1e-4",
    "--sample 1e-4 --optimizer sgd",
    "--skip-gram --sample 1e-4",
    "--skip-gram --sample 1e-4 --optimizer sgd",
    "--skip-gram --sample 1e-4 --subwords 3-6",
    "--skip-gram --sample 1e-4 --morphology",
    QUICKEST,
)


def presets(bench: Bench) -> Iterator[Row]:
    """Scores the presets and the main settings, taking turns."""
    small = bench.folder / "small.txt"
    with open(bench.corpus, "rb") as lines, open(small, "wb") as file:
        left = bench.scaled(SMALL_TOKENS)
        while left > 0 and (tokens := lines.readline().split(maxsplit=left)[:left]):
            left -= len(tokens)
            file.write(b" ".join(tokens) + b"\n")
    for corpus, choices in (
        (bench.corpus, (*SETTINGS, "--preset fast", "--preset best")),
        (small, ("", "--preset fast", "--preset best", "--preset small")),
    ):
        results: dict[str, list[Row]] = {options: [] for options in choices}
        look_alikes = LookAlikes(bench, corpus)
        for seed, options in product(bench.seeds, choices):
            common = "--seed", seed, "--threads", THREADS, "-o", bench.vectors
            run = bench.w2v("train", corpus, *options.split(), *common)
            cost = {"seconds": run.seconds, "MB": run.megabytes}
            results[options].append(cost | bench.scores() | look_alikes.of(bench.vectors))
        for options, rows in results.items():
            means = {key: mean(row[key] for row in rows) for key in rows[0]}
            yield {"corpus": corpus.name, "options": options, **means}


def validation(bench: Bench) -> Iterator[Row]:
    """Measures the time that --validate adds, with the last twentieth of the text."""
    lines, other = bench.corpus.read_bytes().splitlines(True), bench.folder / "other.txt"
    other.write_bytes(b"".join(lines[-len(lines) // 20 :]))
    for work in ("--skip-gram", "--cbow"):
        run = bench.run(
            sys.executable,
            "-m",
            "benchmarks.validation_share",
            *bench.training(f"{work} --validate {other}")[len(W2V) :],
        )
        spent = json.loads(run.output.splitlines()[-1])
        yield {
            "work": work,
            "seconds": run.seconds,
            "validating s": spent,
            "% more": 100 * spent / (run.seconds - spent),
        }


def objectives(bench: Bench) -> Iterator[Row]:
    for options in OBJECTIVES:
        training = bench.train(f"--skip-gram {options} -o {bench.model}")
        run = bench.w2v("diagnose", bench.model, bench.corpus, "--report", bench.folder / "r.html")
        figures = {
            f"{check}.{name}": value
            for check, fields in run.json.items()
            for name, value in fields.items()
            if name not in ("reading", "note")
        }
        cost = {"diagnose s": run.seconds, "diagnose MB": run.megabytes}
        yield {"options": options, "seconds": training.seconds} | bench.scores() | figures | cost


def halves(bench: Bench) -> Iterator[Row]:
    """Trains on the first half, then goes on with the second. The old words stay the first rows."""
    lines = bench.corpus.read_bytes().splitlines(True)
    first, second = bench.folder / "first.txt", bench.folder / "second.txt"
    first.write_bytes(b"".join(lines[: len(lines) // 2]))
    second.write_bytes(b"".join(lines[len(lines) // 2 :]))
    bench.train(f"--skip-gram -o {bench.model}", first)
    plain = bench.vectors.rename(bench.folder / "first.bin")
    old = len(load(str(plain)))
    yield {"vectors": "first half", "analogy %": bench.analogy(plain)}
    for earlier, options in ((bench.model, ""), (bench.model, "--freeze"), (plain, "")):
        bench.train(f"--skip-gram --from {earlier} {options}", second)
        new = load(str(bench.vectors)).words[old:]
        answers = bench.w2v("neighbors", bench.vectors, *new[:EXAMPLES], "-n", 3).json
        yield {
            "vectors": f"--from {earlier.name} {options}",
            "analogy %": bench.analogy(),
            "new words": len(new),
            "the most frequent of them": [
                f"{answer['query'][0]} ({' '.join(near['word'] for near in answer['results'])})"
                for answer in answers
            ],
        }


def drift(bench: Bench) -> Iterator[Row]:
    """Goes on from a model of the corpus with a small text of another kind."""
    if not bench.speeches:
        return
    recent = bench.folder / "recent.jsonl"
    speeches = pd.read_json(bench.speeches, lines=True).query("year >= 1950")
    speeches.to_json(recent, orient="records", lines=True)
    bench.train(f"--skip-gram -o {bench.model}")
    yield {"options": "before", "tokens": 0} | bench.scores()
    for options in ("", "--alpha 0.025", "--optimizer sgd"):
        reading = "--field text --tokenize words --lowercase"
        run = bench.train(f"--from {bench.model} {reading} {options}", recent)
        yield {"options": options, "tokens": run.json["tokens"]} | bench.scores()


def ranks(bench: Bench) -> Iterator[Row]:
    """Runs ranks of one thread. With more ranks than cores, the times mean nothing."""
    mpiexec = Path(sys.executable).with_name("mpiexec")
    for architecture in ("--skip-gram", "--cbow"):
        results: dict[int, list[tuple[Run, float]]] = {1: [], 2: [], 4: [], 8: []}
        for seed, count in product(bench.seeds, results):
            if count < 8 or seed == 1:
                command = bench.training(f"{architecture} --mpi --threads 1 --seed {seed}")
                results[count].append((bench.run(mpiexec, "-n", count, *command), bench.analogy()))
        for count, scored in results.items():
            runs, accuracies = map(list, zip(*scored, strict=True))
            yield {
                "work": architecture,
                "ranks": count,
                "seconds": [run.seconds for run in runs],
                "analogy %": accuracies,
                "mean": mean(accuracies),
                "merges": runs[0].json["merges"],
                "MB a merge": runs[0].json["bytes_per_merge"] / 1e6,
            }
