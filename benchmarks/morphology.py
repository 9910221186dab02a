"""Measures `--morphology`: its neighbours, the presets beside the last release's, and its cost."""

import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from statistics import mean, median

import numpy as np

import w2vcli
from benchmarks.harness import THREADS, W2V, Bench, Row

QUERIES = slice(1000, 20_000, 10)  # by rank
SHARED_LETTERS = 4
UNRELATED = 0.2  # This is a cosine in the reference model.
STEP_ALONE = """
import sys, time, w2vcli
vectors = w2vcli.load(sys.argv[1])
w2vcli.export(vectors, top=1)
started = time.perf_counter()
w2vcli.export(vectors, morphology=True, threads=int(sys.argv[2]))
print(time.perf_counter() - started)
"""


class LookAlikes:
    """Counts the neighbours that are spelled like their query, and are not related to it.

    The reference says what is related. It is a model of the same corpus with no use of spelling.
    """

    def __init__(self, bench: Bench, corpus: Path) -> None:
        path = bench.folder / f"reference for {corpus.name}.bin"
        if not path.exists() or bench.quick:
            options = "--preset", "best", "--no-morphology", "--subwords", 0, "--seed", 99
            bench.w2v("train", corpus, *options, "-o", path)
        self._reference = w2vcli.load(path)

    def of(self, path: Path) -> Row:
        vectors = w2vcli.load(path)
        table = vectors.neighbor_table(vectors.words[QUERIES], n=10)
        found = [self._is_one(query, word) for query, nearest in table for word, _ in nearest]
        return {"look-alikes %": 100 * mean(found or [0.0])}

    def _is_one(self, query: str, word: str) -> bool:
        starts = range(len(query) - SHARED_LETTERS + 1)
        is_alike = any(query[start : start + SHARED_LETTERS] in word for start in starts)
        return is_alike and self._reference.similarity(query, word) < UNRELATED


def beside_the_release(bench: Bench) -> Iterator[Row]:
    """Scores `fast` and `best` of this build and of the release, taking turns."""
    look_alikes = LookAlikes(bench, bench.corpus)
    programs: dict[str, list[object]] = {"the release": [bench.release()], "w2v": [*W2V]}
    for preset in ("fast", "best"):
        results: dict[str, list[Row]] = {name: [] for name in programs}
        for seed, name in product(bench.seeds, programs):
            options = "--preset", preset, "--seed", seed, "--threads", THREADS, "--quiet"
            run = bench.run(*programs[name], "train", bench.corpus, *options, "-o", bench.vectors)
            cost = {"seconds": run.seconds, "MB": run.megabytes}
            results[name].append(cost | bench.scores() | look_alikes.of(bench.vectors))
        for name, rows in results.items():
            pairs = zip(rows, results["the release"], strict=True)
            ratio = median(own["seconds"] / theirs["seconds"] for own, theirs in pairs)
            means = {key: mean(row[key] for row in rows) for key in rows[0]}
            yield {"preset": preset, "program": name, "time ratio": ratio, **means}


def scale(bench: Bench) -> Iterator[Row]:
    """Times the step alone, on the corpus's vocabulary and on copies of it in other alphabets."""
    options = "--preset", "fast", "--no-morphology", "--subwords", 0
    bench.w2v("train", bench.corpus, *options, "-o", bench.model)
    trained, path = w2vcli.load(bench.model), bench.folder / "copies.parquet"
    for copies in (1, 4, 14):
        # Hangul has enough letters for many alphabets.
        alphabets = [{ord("a") + n: 0xAC00 + 26 * c + n for n in range(26)} for c in range(copies)]
        spellings = (
            (word.translate(alphabet) if number else word, row)
            for row, word in enumerate(trained.words)
            for number, alphabet in enumerate(alphabets)
        )
        rows = dict(spellings)
        order = np.array(list(rows.values()))
        assert trained.counts is not None
        w2vcli.from_arrays(list(rows), trained.matrix[order], trained.counts[order]).save(path)
        runs = [bench.run(sys.executable, "-c", STEP_ALONE, path, THREADS) for _ in range(5)]
        seconds = median(run.json for run in runs)
        yield {"words": len(rows), "seconds": seconds, "peak MB": runs[0].megabytes}
