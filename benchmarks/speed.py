"""Times training as whole processes, beside the original and gensim."""

import sys
from collections.abc import Iterator
from functools import partial
from statistics import median

from benchmarks.harness import THREADS, Bench, Row

ARCHITECTURES = {"skip-gram": ("--skip-gram", "-cbow 0"), "CBOW": ("--cbow", "-cbow 1")}
# This reaches the original's accuracy soonest, with no use of spelling.
QUICKEST = "--preset fast --no-morphology --subwords 0 --window 5 --negative 5 --sample 4e-5"


def headline(bench: Bench) -> Iterator[Row]:
    for work, (options, flags) in ARCHITECTURES.items():
        gensim = sys.executable, "-m", "benchmarks.gensim_peer"
        peers: dict[str, list[object]] = {
            "original": _original(bench, flags),
            "gensim": [*gensim, bench.corpus, bench.vectors, work, THREADS],
        }
        yield from _beside(bench, work, options, peers, quickest=work == "skip-gram")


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
