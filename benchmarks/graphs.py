"""Times and scores `train --graph` beside PecanPy and fastnode2vec, and on made-up graphs."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import mean, median

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

import w2vcli
from benchmarks.harness import THREADS, Bench, Row

SPLITS = 5
# PecanPy's first mode is for plain walks alone. Its PreComp would need a table for each edge.
PEERS = {
    1: ("PecanPy FirstOrderUnweighted", "fastnode2vec"),
    0.25: ("PecanPy SparseOTF", "fastnode2vec"),
}
SETTINGS = "--walks", 10, "--walk-length", 80, "--size", 128, "--window", 10, "--iter", 1


def graphs(bench: Bench) -> Iterator[Row]:
    """w2v runs before and after each peer, so that both meet the same machine."""
    if not bench.graph:
        return
    plain = bench.folder / Path(bench.graph).with_suffix(".edg").name
    pd.read_csv(bench.graph).to_csv(plain, sep="\t", header=False, index=False)
    labels = bench.graph.replace("edges", "labels")
    for bias, peers in PEERS.items():
        biases = "--p", bias, "--q", bias
        ours = [_ours(bench, plain, labels, *SETTINGS, *biases, "--seed", 0)]
        theirs = {}
        for seed, peer in enumerate(peers, 1):
            measure = partial(_peer, bench, peer, plain, labels, bias)
            theirs[peer] = bench.peer(f"{peer}, {plain.stem}, {bias}", measure)
            ours.append(_ours(bench, plain, labels, *SETTINGS, *biases, "--seed", seed))
        seconds = [row["seconds"] for row in ours]
        yield {"p = q": bias, "program": "w2v"} | _means(ours)
        for peer, row in theirs.items():
            yield (
                {"p = q": bias, "program": peer} | row | {"x w2v": row["seconds"] / median(seconds)}
            )
    defaults = [_ours(bench, plain, labels, "--seed", seed) for seed in bench.seeds]
    yield {"p = q": 1, "program": "w2v, its defaults"} | _means(defaults)


def graph_scale(bench: Bench) -> Iterator[Row]:
    """Degrees follow a power law, so the largest hub has a tenth of the nodes as neighbours."""
    path, random = bench.folder / "made-up.txt", np.random.default_rng(0)
    for nodes in (bench.scaled(100_000), bench.scaled(1_000_000)):
        shares = np.arange(1, nodes + 1) ** -0.7
        ends = random.choice(nodes, (20 * nodes, 2), p=shares / shares.sum())
        pd.DataFrame(ends).to_csv(path, sep=" ", header=False, index=False)
        arguments = "train", path, "--graph", *SETTINGS, "--threads", THREADS, "-o", bench.vectors
        run = bench.w2v(*arguments)
        figures = {"seconds": run.seconds, "not training s": run.seconds - run.json["seconds"]}
        yield {"nodes": nodes, "edges": run.json["edges"], **figures, "peak MB": run.megabytes}
    path.unlink()


def _means(rows: list[Row]) -> Row:
    means = {key: mean(row[key] for row in rows) for key in rows[0]}
    return means | {"seconds": [row["seconds"] for row in rows]}


def _ours(bench: Bench, edges: Path, labels: str, *options: object) -> Row:
    run = bench.w2v("train", edges, "--graph", *options, "--threads", THREADS, "-o", bench.vectors)
    outside = 100 * (1 - run.json["seconds"] / run.seconds)
    scores = {"micro-F1": micro_f1(bench.vectors, labels), "peak MB": run.megabytes}
    return {"seconds": run.seconds, **scores, "% not training": outside}


def _peer(bench: Bench, peer: str, edges: Path, labels: str, bias: float) -> Row:
    python = bench.environment("graph-peers", "pecanpy", "fastnode2vec") / "python"
    script, output = Path(__file__).with_name("graph_peers.py"), bench.folder / "peer.txt"
    run = bench.run(python, script, peer, edges, output, bias, THREADS)
    return {"seconds": run.seconds, "micro-F1": micro_f1(output, labels), "peak MB": run.megabytes}


def micro_f1(vectors: Path, labels: str, first_split: int = 0) -> float:
    """Fits a classifier to half of the nodes. Each of the others gets as many labels as it has."""
    rows = pd.read_csv(labels, dtype=str)
    table = pd.crosstab(rows.iloc[:, 0], rows.iloc[:, 1])
    features, truth = w2vcli.load(vectors)[table.index], table.to_numpy() > 0
    scores = []
    for split in range(first_split, first_split + SPLITS):
        known, asked = np.array_split(np.random.default_rng(split).permutation(len(truth)), 2)
        classifier = OneVsRestClassifier(LogisticRegression(max_iter=500))
        guesses = classifier.fit(features[known], truth[known]).decision_function(features[asked])
        is_chosen = (-guesses).argsort().argsort() < truth[asked].sum(axis=1, keepdims=True)
        scores.append(100 * (is_chosen & truth[asked]).sum() / is_chosen.sum())
    return float(mean(scores))
