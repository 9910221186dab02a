"""Times and scores `train --graph` beside its peers, on links and on new nodes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle, islice, pairwise
from pathlib import Path
from statistics import mean, median

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

import w2vcli
from benchmarks.harness import THREADS, W2V, Bench, Row, Run
from w2vcli.model.vectors import normalize

SPLITS = 5
NEW_NODES, ASKED_EDGES = 50, 5000
GRAPH_WORDS, GRAPH_TOKENS = 5000, 1_000_000
ENDINGS = ("ing", "ed", "ly", "ion", "al", "er", "ic", "s")
SHORTEST_LABELLED = 5  # In shorter words, such as `red` and `was`, an ending is seldom a suffix.
PEERS = ("PecanPy", "fastnode2vec", "ProNE")
VARIANTS = {
    "w2v, not smoothed": "--smooth 0",
    "w2v, as the walkers": "--smooth 0 --window 10 --negative 5",
}


def graphs(bench: Bench) -> Iterator[Row]:
    """w2v runs before and after each peer, so that both meet the same machine."""
    if not bench.graph:
        return
    plain = bench.folder / Path(bench.graph).with_suffix(".edg").name
    pd.read_csv(bench.graph).to_csv(plain, sep="\t", header=False, index=False)
    labels = bench.graph.replace("edges", "labels")
    ours, before, theirs = [], [], {}
    for seed, peer in zip(cycle(bench.seeds), PEERS):
        ours.append(_ours(bench, W2V, plain, labels, "--seed", seed))
        before.append(_ours(bench, [bench.release()], plain, labels, "--seed", seed))
        theirs[peer] = bench.peer(
            f"{peer}, {plain.stem}", partial(_peer, bench, peer, plain, labels)
        )
    rows = {"w2v": _means(ours), "the last release": _means(before), **theirs}
    for name, options in VARIANTS.items():
        rows[name] = _ours(bench, W2V, plain, labels, *options.split())
    for name, row in rows.items():
        yield {"program": name, **row, "x w2v": row["seconds"] / rows["w2v"]["seconds"]}


def word_graph(bench: Bench) -> Iterator[Row]:
    """Classifies English words by their endings, in a graph of the words that stand side by side.

    Linked words are mostly different parts of speech, so the graph is heterophilous.
    """
    with open(bench.corpus, encoding="utf-8") as lines:
        tokens = list(islice((word for line in lines for word in line.split()), GRAPH_TOKENS))
    words = {word for word, _ in Counter(tokens).most_common(GRAPH_WORDS)}
    pairs = {(min(a, b), max(a, b)) for a, b in pairwise(tokens) if a != b and {a, b} <= words}
    edges, labels = bench.folder / "words.edg", str(bench.folder / "words-labels.csv")
    table = pd.DataFrame(sorted(pairs))
    table.to_csv(edges, sep="\t", header=False, index=False)
    nodes = pd.Series(np.unique(table))
    nodes = nodes[nodes.str.len() >= SHORTEST_LABELLED]
    endings = nodes.str.extract(f"({'|'.join(ENDINGS)})$", expand=False)
    pd.DataFrame({"node": nodes, "label": endings}).dropna().to_csv(labels, index=False)
    for name, options in {"w2v": "", **VARIANTS}.items():
        how = *options.split(), "--ends", "1,2", "--seed"
        rows = [_ours(bench, W2V, edges, labels, *how, seed) for seed in bench.seeds]
        yield {"program": name, **_means(rows)}
    peer = bench.peer("PecanPy, words", partial(_peer, bench, "PecanPy", edges, labels))
    yield {"program": "PecanPy", **peer}


def links(bench: Bench) -> Iterator[Row]:
    """Hides a tenth of the edges of the graph, and of the log taken as two sides."""
    for edges, options in ((bench.graph, ()), (bench.events, ("--bipartite",))):
        results = []
        for seed in bench.seeds if edges else ():
            how = *options, "--hold-out-edges", 0.1, "--seed", seed, "--threads", THREADS
            bench.w2v("train", edges, "--graph", *how, "-o", bench.model)
            found = bench.w2v("evaluate", bench.model, edges).json
            results.append({"model": found, "blend": found["blend"], **found["baselines"]})
        for name in results[0] if results else ():
            means = {key: mean(one[name][key] for one in results) for key in ("hit_rate", "auc")}
            yield {
                "edges": edges,
                "by": name,
                "hit rate %": 100 * means["hit_rate"],
                "AUC": means["auc"],
            }


def cosine_links(bench: Bench) -> Iterator[Row]:
    """Asks for a log's hidden edges by the cosine of user and item, as `neighbors` would."""
    if not bench.events:
        return
    log = pd.read_csv(bench.events, dtype=str).drop_duplicates()
    log = log.assign(user="user:" + log["user"], item="item:" + log["item"])
    for seed in bench.seeds:
        hidden = log.sample(frac=0.1, random_state=seed)
        kept = log.drop(hidden.index)
        model = w2vcli.train(kept.to_numpy(), graph=True, seed=seed, threads=THREADS)
        own, items = kept.groupby("user")["item"].agg(set), model.select(kept["item"].unique())
        asked, hits = hidden.sample(min(len(hidden), ASKED_EDGES), random_state=seed), 0
        for user, item in asked[asked["user"].isin(own.index)].to_numpy():
            near = model.neighbors(user, 10 + len(own[user]), candidates=items)
            hits += item in [word for word, _ in near if word not in own[user]][:10]
        yield {"by": "neighbors", "hit rate %": 100 * hits / len(asked)}


def new_nodes(bench: Bench) -> Iterator[Row]:
    """Leaves nodes out, and adds each alone. Does its nearest old node share a label with it?"""
    if not bench.graph:
        return
    edges = pd.read_csv(bench.graph, dtype=str)
    table = pd.read_csv(bench.graph.replace("edges", "labels"), dtype=str)
    labels = table.groupby(table.columns[0])[table.columns[1]].agg(set)
    for seed in bench.seeds:
        new = np.random.default_rng(seed).choice(labels.index, NEW_NODES, replace=False)
        is_new = edges.isin(new)
        old = w2vcli.train(edges[~is_new.any(axis=1)].to_numpy(), graph=True, seed=seed)
        models = {"with all edges": w2vcli.train(edges.to_numpy(), from_=old, seed=seed)}
        hits: Counter[str] = Counter()
        for node in new:
            own = edges[(edges == node).any(axis=1) & ~is_new.all(axis=1)].to_numpy().tolist()
            if not own:
                continue
            models["alone"] = w2vcli.train(own, from_=old, seed=seed)
            for name, model in models.items():
                [(nearest, _)] = old.neighbors(model[node], n=1)
                hits[name] += bool(labels[node] & labels[nearest])
        cosines = normalize(old.matrix.copy()) * normalize(models["with all edges"][old.words])
        shares = {f"{name} %": 100 * count / NEW_NODES for name, count in hits.items()}
        yield shares | {"old nodes' cosine, with all edges": float(cosines.sum(axis=1).mean())}


def _means(rows: list[Row]) -> Row:
    means = {key: mean(row[key] for row in rows) for key in rows[0]}
    return means | {"seconds": median(row["seconds"] for row in rows)}


def _ours(bench: Bench, w2v: Sequence[object], edges: Path, labels: str, *options: object) -> Row:
    how = *options, "--threads", THREADS, "-q", "-o", bench.vectors
    return _scored(bench.run(*w2v, "train", edges, "--graph", *how), bench.vectors, labels)


def _peer(bench: Bench, peer: str, edges: Path, labels: str) -> Row:
    packages = ["nodevectors"] if peer == "ProNE" else ["pecanpy", "fastnode2vec"]
    python = bench.environment(packages[0], *packages) / "python"
    script, output = Path(__file__).with_name("graph_peers.py"), bench.folder / "peer.txt"
    return _scored(bench.run(python, script, peer, edges, output, THREADS), output, labels)


def _scored(run: Run, vectors: Path, labels: str) -> Row:
    return {"seconds": run.seconds, "micro-F1": micro_f1(vectors, labels), "peak MB": run.megabytes}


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
