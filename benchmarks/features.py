"""Measures what features and the blend add on a log of `user,item` rows in time order."""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np
import pandas as pd

import w2vcli
from benchmarks.harness import THREADS, Bench, Row

HIDDEN_SHARE = 0.05
LOG: dict[str, Any] = {"field": "item", "group_by": "user", "preset": "items"}
FLAGS = "--field", "item", "--group-by", "user", "--preset", "items", "--threads", THREADS


def features(bench: Bench) -> Iterator[Row]:
    """The features are in NAME-features.csv, beside the log NAME.csv. Runs take turns."""
    if not bench.events or not (table := _table_beside(bench.events)):
        return
    rows: dict[str, list[Row]] = {"without": [], "with": []}
    for seed in bench.seeds:
        for name, more in (("without", ()), ("with", ("--features", table))):
            how = *FLAGS, *more, "--hold-out-last", "--seed", seed, "-o", bench.model
            seconds = bench.w2v("train", bench.events, *how).seconds
            score = bench.w2v("evaluate", bench.model, bench.events).json
            scores = {"model": score, "blend": score["blend"], **score["baselines"]}
            rates = {f"{who} %": 100 * one["hit_rate"] for who, one in scores.items()}
            rows[name].append({"seconds": seconds, **rates, "NDCG": score["ndcg"]})
    for name, runs in rows.items():
        ratios = (a["seconds"] / b["seconds"] for a, b in zip(runs, rows["without"], strict=True))
        means = {key: mean(run[key] for run in runs) for key in runs[0]}
        yield {"features": name, **means, "x without": median(ratios)}
    log = pd.read_csv(bench.events, dtype=str)
    rates_of_new = [new_items(log, table, seed) for seed in bench.seeds]
    yield {"new items among themselves %": rates_of_new, "mean": mean(rates_of_new)}


def _table_beside(log: str) -> str | None:
    table = log.replace(".csv", "-features.csv")
    return table if Path(table).exists() else None


def new_items(log: pd.DataFrame, table: str | pd.DataFrame, seed: int) -> float:
    """Hides some items from training, and asks for those that are a user's last, among them."""
    items = log["item"].unique()
    hidden = np.random.default_rng(seed).choice(items, int(HIDDEN_SHARE * len(items)), False)
    is_last, is_hidden = ~log.duplicated("user", keep="last"), log["item"].isin(hidden)
    past, answers = log[~is_last & ~is_hidden], log[is_last & is_hidden].set_index("user")["item"]
    model = w2vcli.train(past, features=table, seed=seed, threads=THREADS, **LOG)
    asked = past[past["user"].isin(answers.index)]
    found = model.prediction_table(asked, candidates=[item for item in hidden if item in model])
    return 100 * sum(answers[one.id] in dict(one.results) for one in found) / len(answers)


def features_types(bench: Bench) -> Iterator[Row]:
    """Measures what titles and prices add for cold-start items, in a catalogue that is made up."""
    if not bench.events or not (table := _table_beside(bench.events)):
        return
    log, catalogue = pd.read_csv(bench.events, dtype=str), as_catalogue(pd.read_csv(table))
    for more in ([], ["price"], ["title"], ["price", "title"]):
        columns = ["category", *more]
        rates = [new_items(log, catalogue[["item", *columns]], seed) for seed in bench.seeds]
        yield {"columns": ", ".join(columns), "new items among themselves %": mean(rates)}


def as_catalogue(attributes: pd.DataFrame) -> pd.DataFrame:
    """Rewrites rows of `item,attribute` as a shop's catalogue, with one row for each item.

    The category is the item's most common attribute. The title has a word for each attribute, two
    random words and a model number. Each attribute raises or lowers the price, and so does chance.
    """
    random, ids = np.random.default_rng(0), attributes["attribute"]
    rows = attributes.assign(
        uses=ids.map(ids.value_counts()),
        word="word" + ids.astype(str),
        markup=random.normal(size=ids.max() + 1)[ids],
    )
    items = rows.sort_values("uses", kind="stable").groupby("item")
    table = items.agg(category=("word", "last"), title=("word", " ".join), markup=("markup", "sum"))
    fillers = random.zipf(1.3, (len(table), 2)) % 1000
    table["title"] += [f", filler{a} filler{b} (No. X{n})" for n, (a, b) in enumerate(fillers)]
    prices = 20 * np.exp(table.pop("markup") / 2 + random.normal(0, 0.1, len(table)))
    table["price"] = [f"${price:,.2f}" for price in prices]
    # Items with equal features tie, and the order of the rows must not break such ties well.
    return table.sample(frac=1, random_state=0).reset_index()


def features_scale(bench: Bench) -> Iterator[Row]:
    """Each made-up item has ten features, and a tenth of the items have no events."""
    log, table = bench.folder / "made-up.csv", bench.folder / "made-up-features.csv"
    random = np.random.default_rng(0)
    for items in (bench.scaled(100_000), bench.scaled(1_000_000)):
        sold = random.permutation(5 * items) % (items * 9 // 10)
        pd.DataFrame({"user": np.arange(len(sold)) // 10, "item": sold}).to_csv(log, index=False)
        values = {
            f"f{n}": random.integers(min(3 ** (n + 2), items // 5), size=items) for n in range(10)
        }
        pd.DataFrame({"item": np.arange(items), **values}).to_csv(table, index=False)
        how = *FLAGS, "--features", table, "--iter", 1, "--next-epochs", 1, "-o", bench.model
        run = bench.w2v("train", log, *how)
        yield {"items": items, "seconds": run.seconds, "peak MB": run.megabytes}
