"""Scores `compare` on planted changes."""

import random
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import w2vcli
from benchmarks.harness import THREADS, Bench, Row

DRAWS, PLANTED, RANKS, LISTED = 5, 20, slice(500, 6000), 50


def planted(lines: list[str], vocabulary: list[str], draw: int) -> tuple[list[str], list[str]]:
    """Renames some words to others, which so gain a meaning. Returns those, and the new lines."""
    words = random.Random(draw).sample(vocabulary[RANKS], 2 * PLANTED)
    renamed = dict(zip(words[:PLANTED], words[PLANTED:], strict=True))
    return words[PLANTED:], [" ".join(renamed.get(w, w) for w in line.split()) for line in lines]


def compare(bench: Bench) -> Iterator[Row]:
    """The lines are dealt into two halves. In the second, some words are renamed to others."""
    lines = bench.corpus.read_text("utf-8").splitlines()

    def trained(name: str, text: list[str], seed: int) -> Path:
        (half := bench.folder / "half.txt").write_text("\n".join(text), "utf-8")
        bench.train(f"--skip-gram --seed {seed} -o {bench.folder / name}", half)
        return bench.folder / name

    a, control, third = (trained(f"a{seed}.w2v", lines[::2], seed) for seed in (1, 2, 3))
    rows = []
    for draw in range(1 if bench.quick else DRAWS):
        changed, text = planted(lines[1::2], w2vcli.load(a).words, draw)
        run = bench.w2v("compare", a, trained("b.w2v", text, 4 + draw), "-n", LISTED)
        found = [change for change in run.json["changed"] if change["word"] in changed]
        right = sum(change["beyond_noise"] for change in found)
        rows.append((len(found), right, run.json["beyond_noise"] - right, run.json["overlap"]))
    found_in_each, *others = zip(*rows, strict=True)
    names = "planted, beyond noise", "others beyond noise", "overlap"
    means = dict(zip(names, map(mean, others), strict=True))
    yield {
        f"planted in the top {LISTED}": list(found_in_each),
        "mean": mean(found_in_each),
        **means,
    }
    for options in ((), ("--control", control)):
        result = bench.w2v("compare", a, third, *options).json
        yield {
            "two seeds, control": bool(options),
            **{k: result[k] for k in ("beyond_noise", "overlap")},
        }
    bench.train(f"--skip-gram -o {bench.model}")
    bench.train("--skip-gram --seed 2")
    runs = [
        bench.w2v("compare", bench.model, bench.vectors, "--threads", THREADS) for _ in bench.seeds
    ]
    yield {"whole models, s": [run.seconds for run in runs], "peak MB": runs[0].megabytes}
