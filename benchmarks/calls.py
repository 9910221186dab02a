"""Times single calls in Python beside gensim's, on trained vectors and on a large random matrix."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from statistics import median
from typing import Any

import numpy as np

import w2vcli
from benchmarks.harness import Bench, Row

TURNS = 9
CALLS, SEARCHES = 2000, 40
SENTENCE_WORDS = 15
LARGE_WORDS, LARGE_SIZE = 1_000_000, 300


def calls(bench: Bench) -> Iterator[Row]:
    bench.train("--iter 1")
    with open(bench.corpus, encoding="utf-8") as lines:
        long_lines = (words for line in lines if len(words := line.split()) >= SENTENCE_WORDS)
        sentences = [" ".join(words[:SENTENCE_WORDS]) for words in islice(long_lines, CALLS)]
    yield from _beside_gensim(trained := w2vcli.load(bench.vectors), sentences)
    count = max(bench.scaled(LARGE_WORDS), len(trained))
    words = [*trained.words, *(f"word_{number}" for number in range(len(trained), count))]
    matrix = np.random.default_rng(0).standard_normal((count, LARGE_SIZE), np.float32)
    yield from _beside_gensim(w2vcli.from_arrays(words, matrix), sentences)


def _beside_gensim(vectors: w2vcli.WordVectors, sentences: list[str]) -> Iterator[Row]:
    keyed = vectors.to_gensim()
    words = [vectors.words[row] for row in np.random.default_rng(0).choice(len(vectors), CALLS)]
    other, asked = words[0], words[:SEARCHES]
    works: dict[str, tuple[Sequence[str], Callable[[str], Any], Callable[[str], Any]]] = {
        "vectors[word]": (words, lambda word: vectors[word], lambda word: keyed[word]),
        "similarity": (
            words,
            lambda w: vectors.similarity(w, other),
            lambda w: keyed.similarity(w, other),
        ),
        "neighbors": (asked, vectors.neighbors, keyed.most_similar),
        "embed": (sentences, vectors.embed, lambda text: keyed.get_mean_vector(text.split())),
    }
    for work, (inputs, *functions) in works.items():
        turns = [[_microseconds(function, inputs) for function in functions] for _ in range(TURNS)]
        yield {
            "words": len(vectors),
            "call": work,
            "w2v µs": median(ours for ours, _ in turns),
            "gensim µs": median(theirs for _, theirs in turns),
            "x gensim's speed": median(theirs / ours for ours, theirs in turns),
        }
    same = [dict(vectors.neighbors(w)).keys() == dict(keyed.most_similar(w)).keys() for w in asked]
    yield {"words": len(vectors), "share of queries with gensim's neighbours": np.mean(same)}


def _microseconds(function: Callable[[str], Any], inputs: Sequence[str]) -> float:
    started = time.perf_counter()
    for one in inputs:
        function(one)
    return 1e6 * (time.perf_counter() - started) / len(inputs)
