"""Scores `--preset texts` beside TF-IDF, BM25 and gensim's Doc2Vec, and times it.

Each method gives a table of scores, with a row for each query and a column for each document.
"""

import csv
import json
import random
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean, mean, median
from typing import Any

import numpy as np
from gensim.models.doc2vec import Doc2Vec
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

import w2vcli
from benchmarks.harness import THREADS, Bench, Row, Run

LISTED = 10  # A search is scored on this many results, and this many texts vote.
VOTED_TEXTS = 5000
PARAGRAPHS, SHORTEST_PARAGRAPH = 5000, 20
DOC2VEC = Path(__file__).with_name("doc2vec_peer.py")

Scores = Any
Judge = Callable[[Scores], float]


def search(bench: Bench) -> Iterator[Row]:
    """The nDCG at 10 of a collection's queries."""
    if not bench.collection:
        return
    queries_path = bench.collection.with_stem(f"{bench.collection.stem}-queries")
    documents, queries = (
        [json.loads(line) for line in path.read_text("utf-8").splitlines()]
        for path in (bench.collection, queries_path)
    )
    ids = np.array([document["id"] for document in documents])
    discounts = 1 / np.log2(np.arange(2, LISTED + 2))

    def ndcg(scores: Scores) -> float:
        return fmean(
            np.isin(ids[best], query["relevant"])
            @ discounts
            / discounts[: len(query["relevant"])].sum()
            for best, query in zip(_best(scores), queries, strict=True)
        )

    texts = [document["text"] for document in documents]
    yield from _compared(bench, texts, [query["text"] for query in queries], ndcg, "nDCG at 10")


def vote(bench: Bench) -> Iterator[Row]:
    """The accuracy of a vote among each text's nearest other texts. The nearest breaks a tie."""
    if not bench.labelled:
        return
    with open(bench.labelled, encoding="utf-8", newline="") as file:
        texts, names = zip(*((r["text"], r["label"]) for r in csv.DictReader(file)), strict=True)
    labels = np.unique(names, return_inverse=True)[1]
    asked = random.Random(0).sample(range(len(texts)), min(VOTED_TEXTS, len(texts)))
    weights = 1 + np.arange(LISTED, 0, -1) / 1000

    def accuracy(scores: Scores) -> float:
        scores[range(len(asked)), asked] = -np.inf
        winners = [np.bincount(labels[best], weights).argmax() for best in _best(scores)]
        return float(100 * np.mean(winners == labels[asked]))

    queries = [texts[row] for row in asked]
    yield from _compared(bench, list(texts), queries, accuracy, "vote %", asked)


def halves(bench: Bench) -> Iterator[Row]:
    """Each first half of a held-out paragraph must find its second half. Also a test of scale."""
    lines = bench.corpus.read_text("utf-8").splitlines()
    long = [row for row, line in enumerate(lines) if len(line.split()) >= SHORTEST_PARAGRAPH]
    held_out = set(random.Random(0).sample(long, min(bench.scaled(PARAGRAPHS), len(long) // 2)))
    paragraphs = [lines[row].split() for row in sorted(held_out)]
    firsts = [" ".join(words[: len(words) // 2]) for words in paragraphs]
    seconds = [" ".join(words[len(words) // 2 :]) for words in paragraphs]
    rest = [line for row, line in enumerate(lines) if row not in held_out]

    def found(scores: Scores) -> float:
        return float(100 * np.mean(scores.argmax(axis=1) == np.arange(len(scores))))

    bm25 = _bm25(firsts, seconds)
    yield {"method": "TF-IDF", "other half %": found(_tf_idf(firsts, seconds))}
    yield {"method": "BM25", "other half %": found(bm25)}
    for options, step in ("--preset texts", 10), ("--preset texts", 1), ("--skip-gram", 1):
        corpus, runs = _written(bench, "lines.txt", rest[::step]), []
        for seed in bench.seeds:
            run = _train(bench, corpus, f"{options} --seed {seed}")
            cosines = _cosines(bench.model, firsts, seconds)
            both = found(_summed(cosines, bm25))
            runs.append((found(cosines), both, run.seconds, run.megabytes, run.json["vocab_size"]))
        names = "other half %", "with BM25", "s", "peak MB", "words"
        means = dict(zip(names, map(mean, zip(*runs, strict=True)), strict=True))
        yield {"method": options, "tokens": run.json["tokens"]} | means


def _compared(
    bench: Bench,
    texts: list[str],
    queries: list[str],
    judge: Judge,
    measure: str,
    asked: list[int] | None = None,
) -> Iterator[Row]:
    """Trains each method on the texts. `asked` has the rows of queries that are among them."""
    bm25 = _bm25(queries, texts)
    figures = {"TF-IDF": [judge(_tf_idf(queries, texts))], "BM25": [judge(bm25.copy())]}
    corpus = _written(bench, "lines.txt", [" ".join(text.split()) for text in texts])
    tokens = _written(bench, "tokens.txt", [" ".join(_words(text) or "_") for text in texts])
    times = []
    for seed in bench.seeds:
        training = _train(bench, corpus, f"--preset texts --seed {seed}").seconds
        output = "-o", bench.folder / "texts.npy", "--threads", THREADS
        embedding = bench.w2v("embed", bench.model, corpus, *output).seconds
        cosines = _cosines(bench.model, queries, texts)
        tables = {"texts + BM25": _summed(cosines, bm25), "--preset texts": cosines}
        peer = bench.run(sys.executable, DOC2VEC, tokens, bench.folder / "doc2vec", seed, THREADS)
        tables["Doc2Vec"] = _doc2vec(bench.folder / "doc2vec", queries, asked)
        _train(bench, corpus, f"--preset best --lowercase --tokenize prose --seed {seed}")
        tables["--preset best"] = _cosines(bench.model, queries, texts)
        for method, scores in tables.items():
            figures.setdefault(method, []).append(judge(scores))
        ratios = peer.seconds / training, peer.seconds / (training + embedding)
        times.append((training, embedding, peer.seconds, *ratios))
    for method, by_seed in figures.items():
        yield {"method": method, measure: mean(by_seed), "by seed": by_seed}
    names = "train s", "embed s", "Doc2Vec s", "× train", "× train and embed"
    yield dict(zip(names, map(median, zip(*times, strict=True)), strict=True))


def _written(bench: Bench, name: str, lines: list[str]) -> Path:
    (path := bench.folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return path


def _train(bench: Bench, corpus: Path, options: str) -> Run:
    return bench.w2v("train", corpus, *options.split(), "--threads", THREADS, "-o", bench.model)


def _best(scores: Scores) -> Iterator[Any]:
    for row in scores:
        best = np.argpartition(-row, LISTED)[:LISTED]
        yield best[np.argsort(-row[best])]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _cosines(path: Path, queries: list[str], texts: list[str]) -> Scores:
    model = w2vcli.load(path)
    return model.embed(queries, normalize=True) @ model.embed(texts, normalize=True).T


def _doc2vec(path: Path, queries: list[str], asked: list[int] | None) -> Scores:
    """The vectors are centred, which helps Doc2Vec."""
    model = Doc2Vec.load(str(path))
    rows, centre = model.dv.vectors, model.dv.vectors.mean(axis=0)
    own = rows[asked] if asked else np.array([model.infer_vector(_words(q)) for q in queries])
    return cosine_similarity(own - centre, rows - centre)


def _tf_idf(queries: list[str], texts: list[str]) -> Scores:
    weighting = TfidfVectorizer(analyzer=_words, sublinear_tf=True, dtype=np.float32)
    rows = weighting.fit_transform(texts)
    return (weighting.transform(queries) @ rows.T).toarray()


def _bm25(queries: list[str], texts: list[str]) -> Scores:
    """Scores each text for each query, with the usual k1 = 1.2 and b = 0.75."""
    counter = CountVectorizer(analyzer=_words, dtype=np.float32)
    counts = counter.fit_transform(texts)
    lengths, having = np.asarray(counts.sum(axis=1)).ravel(), counts.getnnz(axis=0)
    rarity = np.log(1 + (len(texts) - having + 0.5) / (having + 0.5))
    damping = np.repeat(1.2 * (0.25 + 0.75 * lengths / lengths.mean()), counts.getnnz(axis=1))
    counts.data *= rarity[counts.indices] * 2.2 / (counts.data + damping)
    return (counter.transform(queries) @ counts.T).toarray()


def _summed(*tables: Scores) -> Scores:
    """Adds the tables, after scaling each query's scores to mean 0 and standard deviation 1."""
    return sum(
        (table - table.mean(axis=1, keepdims=True)) / (table.std(axis=1, keepdims=True) + 1e-9)
        for table in tables
    )
