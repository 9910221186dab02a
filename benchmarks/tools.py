"""Times the other commands beside their peers."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.harness import QUESTIONS, Bench, Row

REPEATS = 5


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
