"""Scores the vectors by preset, by objective, and over MPI."""

import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from statistics import mean

from benchmarks.harness import THREADS, Bench, Row, Run
from benchmarks.morphology import LookAlikes
from benchmarks.speed import QUICKEST

SMALL_TOKENS = 1_000_000
OBJECTIVES = ("", "--objective nce", "--objective hs", "--tie", "--unit-input")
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
