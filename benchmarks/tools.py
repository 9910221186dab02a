"""Times the other commands beside their peers."""

import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.harness import QUESTIONS, Bench, Row, Run
from w2vcli.formats.save import Output, save_vectors
from w2vcli.model.vectors import Vectors

REPEATS = 5
SIZE = 300


def tools(bench: Bench) -> Iterator[Row]:
    bench.train("--iter 1")
    corpus, ours, theirs = bench.corpus, bench.folder / "ours.txt", bench.folder / "theirs.txt"
    comparisons: list[tuple[list[object], str, list[object]]] = [
        (
            ["build-vocab", corpus, "-o", ours],
            "word2vec",
            ["-train", corpus, "-save-vocab", theirs],
        ),
        (["phrases", corpus, "-o", ours], "word2phrase", ["-train", corpus, "-output", theirs]),
        (
            ["analogy", bench.vectors, "--questions", QUESTIONS],
            "word2vec-compute-accuracy",
            [bench.vectors, 30_000],
        ),
    ]
    for arguments, program, flags in comparisons:
        peer = bench.run(bench.original(program), *flags, stdin=QUESTIONS)
        runs = [bench.w2v(*arguments) for _ in range(REPEATS)]
        seconds = median(run.seconds for run in runs)
        if arguments[0] == "analogy":
            same = f"Total accuracy: {100 * runs[0].json['accuracy']:.2f}" in peer.output[-200:]
        else:
            same = _tokens(ours) == _tokens(theirs)
        yield {
            "command": arguments[0],
            "w2v s": seconds,
            "original s": peer.seconds,
            "x original": peer.seconds / seconds,
            "w2v MB": runs[0].megabytes,
            "original MB": peer.megabytes,
            "same result": same,
        }


def _tokens(path: Path) -> list[bytes]:
    """Returns the tokens cut short, because the original cuts long tokens."""
    return [token[:58] for token in path.read_bytes().split()]


def files(bench: Bench) -> Iterator[Row]:
    """Times reading and writing inside the process, without imports.

    gensim takes minutes over text, so it gets a fifth of the rows, and its time is scaled up."""
    source, copy = bench.folder / "large", bench.folder / "copy"
    rows = bench.scaled(1_000_000)

    def timed_copy(format: str, count: int, module: str, *task: str) -> Run:
        matrix = np.random.default_rng(0).standard_normal((count, SIZE), np.float32)
        matrix /= 4
        save_vectors(Output(str(source), format), Vectors([f"w{n}" for n in range(count)], matrix))
        del matrix
        run = bench.run(sys.executable, "-m", f"benchmarks.{module}", *task, source, copy, format)
        copy.unlink()
        return run

    for format, scale in (("bin", 1), ("text", 5)):
        ours = timed_copy(format, rows, "timed_copy")
        disk_seconds = _seconds_to_store(source.read_bytes(), copy)
        theirs = timed_copy(format, rows // scale, "gensim_peer", "copy")
        source.unlink()
        for step, name in enumerate(("read", "write")):
            yield {
                "work": f"{name} {format}, {rows:,} rows",
                "w2v s": ours.json[step],
                "gensim s": scale * theirs.json[step],
                "x gensim": scale * theirs.json[step] / ours.json[step],
                "w2v memory / matrix": ours.megabytes / (4e-6 * rows * SIZE),
                "the disk alone s": disk_seconds if name == "write" else "",
            }


def _seconds_to_store(data: bytes, path: Path) -> float:
    """Returns the least time that a writer needs, if it waits until the file is on disk."""
    started = time.perf_counter()
    with open(path, "wb") as file:
        file.write(data)
        os.fsync(file.fileno())
    seconds = time.perf_counter() - started
    path.unlink()
    return seconds
