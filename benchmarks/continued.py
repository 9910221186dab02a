"""Scores models after continued training: on text in parts, on another kind of text, on logs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import w2vcli
from benchmarks.harness import THREADS, Bench, Row

NIGHTS = 30
FIRST_TOKENS, ADDED_TOKENS = 1_000_000, 1_600_000
TEXT_OPTIONS: dict[str, Any] = {"size": 48, "iter": 3, "threads": THREADS}
TEXT_MODELS: dict[str, dict[str, Any]] = {"skip-gram": {"skip_gram": True}, "CBOW": {}}
RECIPE: dict[str, Any] = {"preset": "items", "iter": 2}


def text_nights(bench: Bench) -> Iterator[Row]:
    """Adds the same text at once and in nights. Analogies are scored on the first model's words."""
    lines = bench.corpus.read_text().splitlines()
    ends = np.cumsum([len(line.split()) for line in lines])
    tokens = np.linspace(0, bench.scaled(ADDED_TOKENS), NIGHTS + 1) + bench.scaled(FIRST_TOKENS)
    cuts = np.searchsorted(ends, tokens).tolist()

    def trained(start: int, stop: int, **options: Any) -> w2vcli.TrainedModel:
        return w2vcli.train([line.split() for line in lines[start:stop]], **TEXT_OPTIONS, **options)

    for name, options in TEXT_MODELS.items():
        scores = []
        for seed in bench.seeds:
            nightly = first = trained(0, cuts[0], seed=seed, **options)
            at_once = trained(cuts[0], cuts[-1], from_=first, seed=seed)
            for night in range(NIGHTS):
                nightly = trained(cuts[night], cuts[night + 1], from_=nightly, seed=seed)
            scores.append([_analogy(bench, one, first.words) for one in (first, at_once, nightly)])
        before, once, nights = np.mean(scores, axis=0).tolist()
        gain = 100 * (nights - before) / (once - before) if once > before else None
        yield {"model": name, "first %": before, "once %": once, "nights %": nights, "gain %": gain}


def _analogy(bench: Bench, model: w2vcli.WordVectors, words: list[str]) -> float:
    model.select(words).save(bench.vectors)
    return bench.analogy()


def drift(bench: Bench) -> Iterator[Row]:
    """Continues training a model of the corpus on a small text of another kind."""
    if not bench.speeches:
        return
    recent = bench.folder / "recent.jsonl"
    speeches = pd.read_json(bench.speeches, lines=True).query("year >= 1950")
    speeches.to_json(recent, orient="records", lines=True)
    reading = "--field text --tokenize words --lowercase"
    for seed in bench.seeds:
        bench.train(f"--skip-gram --seed {seed} -o {bench.model}")
        row = {"before %": bench.analogy()}
        for options in ("", "--alpha 0.025", "--optimizer sgd"):
            run = bench.train(f"--from {bench.model} --seed {seed} {reading} {options}", recent)
            row[f"after {options} %"] = bench.analogy()
        yield row | {"tokens": run.json["tokens"]}


def unchanged_log(bench: Bench) -> Iterator[Row]:
    """Follows the guide's nightly recipe on a log that gets no new events."""
    if not bench.events:
        return
    log = pd.read_csv(bench.events, dtype=str)
    for seed in bench.seeds:
        how: dict[str, Any] = {"hold_out_last": True, "seed": seed}
        model = w2vcli.train(log, field="item", group_by="user", preset="items", **how)
        row = {"first %": 100 * w2vcli.evaluate(model, log).hit_rate}
        for night in range(1, NIGHTS + 1):
            model = w2vcli.train(log, from_=model, **RECIPE, **how)
            if night in (1, 10, NIGHTS):
                row[f"night {night} %"] = 100 * w2vcli.evaluate(model, log).hit_rate
        yield row
