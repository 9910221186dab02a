"""Times training as whole processes, beside the original and gensim."""

import json
import sys
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median

from benchmarks.harness import THREADS, W2V, Bench, Row
from w2vcli._native.train import kernel

ARCHITECTURES = {"skip-gram": ("--skip-gram", "-cbow 0"), "CBOW": ("--cbow", "-cbow 1")}
# This reaches the original's accuracy soonest, with no use of spelling.
QUICKEST = "--preset fast --no-morphology --subwords 0 --window 5 --negative 5 --sample 4e-5"
DEMO = "-size 200 -window 8 -negative 25 -iter 1"
VARIANTS = {
    "skip-gram, hs": ("--skip-gram --objective hs", "-cbow 0 -hs 1 -negative 0"),
    # The original needs minutes an epoch for these, so both sides get one.
    "demo, 1 epoch": (DEMO.replace("-", "--"), DEMO),
    "skip-gram, size 300, 1 epoch": (
        "--skip-gram --size 300 --iter 1",
        "-cbow 0 -size 300 -iter 1",
    ),
}


def headline(bench: Bench) -> Iterator[Row]:
    for work, (options, flags) in ARCHITECTURES.items():
        gensim = sys.executable, "-m", "benchmarks.gensim_peer", "train"
        peers: dict[str, list[object]] = {
            "original": _original(bench, flags),
            "gensim": [*gensim, bench.corpus, bench.vectors, work, THREADS],
        }
        yield from _beside(bench, work, options, peers, quickest=work == "skip-gram")


def kernels(bench: Bench) -> Iterator[Row]:
    for name in kernel.available():
        run = bench.run(*bench.training("--skip-gram"), W2V_KERNEL=name)
        yield {"kernel": name, "seconds": run.seconds, "analogy %": bench.analogy()}


def variants(bench: Bench) -> Iterator[Row]:
    for work, (options, flags) in VARIANTS.items():
        yield from _beside(bench, work, options, {"original": _original(bench, flags)})


def lists(bench: Bench) -> Iterator[Row]:
    """Times the library on lists of tokens and on their file, taking turns."""
    for work in ARCHITECTURES:
        seconds: dict[str, list[float]] = {"file": [], "lists": []}
        accuracies: dict[str, list[float]] = {"file": [], "lists": []}
        for _, kind in product(bench.seeds, seconds):
            arguments = bench.corpus, kind, work, THREADS, bench.vectors
            seconds[kind].append(
                bench.run(sys.executable, "-m", "benchmarks.from_lists", *arguments).json
            )
            accuracies[kind].append(bench.analogy())
        for kind in seconds:
            ratio = min(seconds[kind]) / min(seconds["file"])  # a run has a fast and a slow mode
            figures = {"seconds": seconds[kind], "x the file": ratio, "analogy %": accuracies[kind]}
            yield {"work": work, "corpus": kind, **figures}


def _original(bench: Bench, flags: str) -> list[object]:
    files = "-train", bench.corpus, "-output", bench.vectors, "-binary", 1
    return [
        bench.original("word2vec"),
        *files,
        "-sample",
        1e-4,
        "-threads",
        THREADS,
        *flags.split(),
    ]


def _beside(
    bench: Bench, work: str, options: str, peers: dict[str, list[object]], quickest: bool = False
) -> Iterator[Row]:
    """w2v runs before and after each peer, so that both meet the same machine."""
    runs: dict[str, list[Row]] = {}

    def measure(command: list[object]) -> Row:
        run = bench.run(*command)
        return {"seconds": run.seconds, "peak MB": run.megabytes} | bench.analogies()

    def note(program: str, row: Row) -> None:
        runs.setdefault(program, []).append(row)

    note("w2v", measure(bench.training(options)))
    for peer, command in peers.items():
        note(peer, bench.peer(f"{peer}, {work}", partial(measure, command)))
        note("w2v", measure(bench.training(options)))
        if quickest:
            note("w2v, quickest", measure(bench.training(QUICKEST)))
    for program, results in runs.items():
        figures = {key: [row[key] for row in results] for key in results[0]}
        ratio = runs["original"][0]["seconds"] / median(figures["seconds"])
        peak = max(figures["peak MB"])
        yield {"work": work, "program": program, **figures, "x original": ratio, "peak MB": peak}


def machine(bench: Bench) -> Iterator[Row]:
    """Measures two threads against one, the share of the arithmetic peak, and the serial share."""
    flags = "-O2", "-march=native", "-ffp-contract=fast", "-pthread"
    bench.run("cc", *flags, Path(__file__).with_name("peak.c"), "-o", bench.folder / "peak")
    peak = max(float(bench.run(bench.folder / "peak", THREADS).output) for _ in range(3))
    for (work, (options, _)), seed in product(ARCHITECTURES.items(), bench.seeds):
        one = bench.train(f"{options} --seed {seed} --threads 1")
        accuracy = bench.analogy()
        arguments = bench.training(f"{options} --seed {seed}")[len(W2V) :]
        two = bench.run(sys.executable, "-m", "benchmarks.serial_share", *arguments)
        trained, (serial_seconds, scores) = map(json.loads, two.output.splitlines())
        yield {
            "work": work,
            "1 thread s": one.seconds,
            "2 threads s": two.seconds,
            "ratio": one.seconds / two.seconds,
            "analogy %": [accuracy, bench.analogy()],
            "serial s": serial_seconds,
            "serial %": 100 * serial_seconds / two.seconds,
            "peak G multiply-adds/s": peak / 1e9,
            "% of peak": 100 * 3 * 100 * scores / trained["seconds"] / peak,  # 3 products of 100
        }
