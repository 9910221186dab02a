"""Measures how well items are predicted on a log, and how fast on made-up histories."""

import time
from collections.abc import Iterator
from statistics import mean

import numpy as np
from threadpoolctl import threadpool_limits

import w2vcli
from benchmarks.harness import THREADS, W2V, Bench, Row
from w2vcli.arrays import row_blocks

HISTORIES, ITEMS, SIZE, LENGTH = 100_000, 100_000, 128, 10


def items(bench: Bench) -> Iterator[Row]:
    if not bench.events:
        return
    log = bench.events, "--field", "item", "--group-by", "user", "--threads", THREADS
    for options in ("--preset items", "--skip-gram --sample 0"):
        seconds, results = [], []
        for seed in bench.seeds:
            chosen = *options.split(), "--hold-out-last", "--seed", seed
            seconds.append(bench.w2v("train", *log, *chosen, "-o", bench.model).seconds)
            results.append(bench.w2v("evaluate", bench.model, *log))
        rates = [100 * run.json["hit_rate"] for run in results]
        yield {
            "options": options,
            "seconds": seconds,
            "hit rate %": rates,
            "mean": mean(rates),
            "NDCG": mean(run.json["ndcg"] for run in results),
            "evaluate s": results[0].seconds,
        }
    for name, score in results[0].json["baselines"].items():
        yield {"baseline": name, "hit rate %": 100 * score["hit_rate"], "NDCG": score["ndcg"]}


def predict(bench: Bench) -> Iterator[Row]:
    """Times the whole command, in turns with the bare matrix product at several block sizes."""
    histories, words, text = bench.scaled(HISTORIES), bench.scaled(ITEMS), bench.folder / "h.txt"
    random = np.random.default_rng(0)
    np.savetxt(text, random.permutation(histories * LENGTH).reshape(-1, LENGTH) % words, "%d")
    w2vcli.train(text, bench.model, size=SIZE, min_count=1, sample=0, iter=2)
    queries, rows = (random.standard_normal((n, SIZE), np.float32) for n in (histories, words))
    for block in (500, 1000, 2000):
        scores, started = np.ones((block, words), np.float32), time.perf_counter()
        with threadpool_limits(THREADS):
            for some in row_blocks(histories, 1, block):
                np.matmul(queries[some], rows.T, out=scores[: some.stop - some.start])
        bare = time.perf_counter() - started
        run = bench.run(*W2V, "predict", bench.model, "--corpus", text, "--threads", THREADS, "-q")
        figures = {"predict s": run.seconds, "ratio": run.seconds / bare, "peak MB": run.megabytes}
        yield {"rows at a time": block, "product s": bare, **figures}
