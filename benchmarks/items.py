"""Measures how well items are predicted on a log."""

from collections.abc import Iterator
from statistics import mean
from typing import Any

import faiss
import numpy as np
import pandas as pd

import w2vcli
from benchmarks.harness import THREADS, Bench, Row

TRAINED_SHARE = 0.85
TIMED: dict[str, Any] = {"field": "item", "group_by": "user", "order_by": "time"}


def items(bench: Bench) -> Iterator[Row]:
    if not bench.events:
        return
    log = bench.events, "--field", "item", "--group-by", "user", "--threads", THREADS
    for options in ("--skip-gram --sample 0", "--preset items --next-epochs 0", "--preset items"):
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
            "blend %": mean(100 * run.json["blend"]["hit_rate"] for run in results),
            "NDCG": mean(run.json["ndcg"] for run in results),
            "blend's NDCG": mean(run.json["blend"]["ndcg"] for run in results),
            "evaluate s": results[0].seconds,
        }
    for name, score in results[0].json["baselines"].items():
        yield {"baseline": name, "hit rate %": 100 * score["hit_rate"], "NDCG": score["ndcg"]}
    yield {"recall of HNSW": _recall(bench)}


def _recall(bench: Bench) -> float:
    """Returns the share of the exact ten answers to users' histories that faiss's index finds."""
    history, following = (w2vcli.export(bench.model, matrix=name) for name in ("history", "next"))
    users = pd.read_csv(str(bench.events), dtype=str).groupby("user")["item"].agg(list)[:2000]
    decay = w2vcli.info(bench.model)["decay"]
    known = ([item for item in items[::-1] if item in history] for items in users)
    sums = [decay ** np.arange(len(some)) @ history[some] for some in known if some]
    queries = np.array(sums, np.float32)
    index = faiss.IndexHNSWFlat(following.size, 16, faiss.METRIC_INNER_PRODUCT)
    index.add(following.matrix)
    index.hnsw.efSearch = 40
    exact = np.argpartition(-queries @ following.matrix.T, 10)[:, :10]
    found = index.search(queries, 10)[1]
    return mean(len(set(a) & set(b)) / 10 for a, b in zip(exact, found, strict=True))


def orders(bench: Bench) -> Iterator[Row]:
    """Predicts the later orders of a log with a `time`, in which users buy the same items again."""
    if not bench.events or "time" not in (log := pd.read_csv(bench.events)):
        return
    cut = bench.since or time_at(log, TRAINED_SHARE)
    models = (w2vcli.train(log, preset="items", before=cut, seed=n, **TIMED) for n in bench.seeds)
    results = [w2vcli.evaluate(model, log, since=cut, keep_seen=True).rows for model in models]
    for name in results[0]:
        yield {
            "by": name,
            "hit rate %": [100 * rows[name].hit_rate for rows in results],
            "NDCG %": mean(100 * rows[name].ndcg for rows in results),
        }


def time_at(log: pd.DataFrame, share: float) -> str:
    """Returns the time before which this share of the log's events lie."""
    return str(log["time"].sort_values().iloc[int(share * len(log))])
