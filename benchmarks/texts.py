"""Scores `compare` on planted changes, and `embed` on halves of paragraphs."""

import random
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from gensim.test.utils import datapath
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

import w2vcli
from benchmarks.harness import THREADS, Bench, Row
from w2vcli.analysis.statistics import spearman
from w2vcli.basics.arrays import Floats

DRAWS, PLANTED, RANKS, LISTED = 5, 20, slice(500, 6000), 50
PARAGRAPHS, SHORTEST = 5000, 20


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


def embed(bench: Bench) -> Iterator[Row]:
    lines = bench.corpus.read_text("utf-8").splitlines()
    long = [words for line in lines if len(words := line.split()) >= SHORTEST]
    long = random.Random(0).sample(long, min(PARAGRAPHS, len(long)))
    halves = [p[: len(p) // 2] for p in long] + [p[len(p) // 2 :] for p in long]
    # Fifty news stories, with people's scores for each pair (Lee, Pincombe and Welsh 2005).
    stories = Path(datapath("lee.cor")).read_text("latin-1").lower().splitlines()
    told = ["".join(c if c.isalnum() else " " for c in story).split() for story in stories]
    pairs = np.triu_indices(len(told), 1)
    scores = np.loadtxt(datapath("similarities0-1.txt"))[pairs]

    def scored(of_halves: Any, of_stories: Any) -> Row:
        cosines = cosine_similarity(of_halves[: len(long)], of_halves[len(long) :])
        hits = cosines.argmax(axis=1) == np.arange(len(long))
        rho = spearman(cosine_similarity(of_stories)[pairs], scores)
        return {"other half %": 100 * hits.mean(), "stories": rho}

    for work in ("--cbow", "--skip-gram"):
        bench.train(f"{work} -o {bench.model}")
        model = w2vcli.load(bench.model)
        for way in (_plain_means, _embedded):
            figures = scored(way(model, halves), way(model, told))
            yield {"model": work, "way": way.__name__[1:]} | figures
    firsts, seconds = (model.embed(part) for part in (halves[: len(long)], halves[len(long) :]))
    bm25, cosines = (
        _bm25(halves[: len(long)], halves[len(long) :]),
        cosine_similarity(firsts, seconds),
    )
    searches = {"inner product, not normalised": firsts @ seconds.T, "BM25": bm25}
    searches["BM25 + cosine"] = _standardized(bm25) + _standardized(cosines)
    for name, table in searches.items():
        yield {
            "search": name,
            "other half %": 100 * np.mean(table.argmax(axis=1) == range(len(long))),
        }
    tf_idf = TfidfVectorizer(analyzer=list, sublinear_tf=True).fit_transform
    yield {"model": "none", "way": "TF-IDF"} | scored(tf_idf(halves), tf_idf(told))
    for _ in bench.seeds:
        training = bench.train("--iter 2").seconds
        output = "-o", bench.folder / "texts.npy", "--threads", THREADS
        run = bench.w2v("embed", bench.model, bench.corpus, *output)
        yield {"embed s": run.seconds, "two epochs of CBOW s": training, "peak MB": run.megabytes}


def _bm25(queries: list[list[str]], documents: list[list[str]]) -> Any:
    """Scores each document for each query, with the usual k1 = 1.2 and b = 0.75."""
    counter = CountVectorizer(analyzer=list)
    counts = counter.fit_transform(documents).astype(float)
    lengths, having = np.array(list(map(len, documents))), counts.getnnz(axis=0)
    rarity = np.log(1 + (len(documents) - having + 0.5) / (having + 0.5))
    damping = np.repeat(1.2 * (0.25 + 0.75 * lengths / lengths.mean()), counts.getnnz(axis=1))
    counts.data *= rarity[counts.indices] * 2.2 / (counts.data + damping)
    return (counter.transform(queries) @ counts.T).toarray()


def _standardized(scores: Any) -> Any:
    return (scores - scores.mean(axis=1, keepdims=True)) / (
        scores.std(axis=1, keepdims=True) + 1e-9
    )


def _plain_means(model: w2vcli.WordVectors, texts: list[list[str]]) -> Floats:
    return np.array([model[[w for w in text if w in model]].sum(axis=0) for text in texts])


def _embedded(model: w2vcli.WordVectors, texts: list[list[str]]) -> Floats:
    return w2vcli.embed(model, texts).matrix.copy()
