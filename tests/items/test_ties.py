"""Events with the same time, such as the lines of an order."""

import random

import numpy as np
import pandas as pd
import pytest

import w2vcli
from tests.support import KEYWORDS, sentences_of, write
from w2vcli.corpus.sources import in_memory

GROUPED = {"field": "item", "group_by": "user"}
LOG = GROUPED | {"order_by": "time"}
pytestmark = pytest.mark.filterwarnings("ignore:skipped")


def log_of(rows):
    return pd.DataFrame(rows, columns=["user", "item", "time"])


@pytest.fixture(scope="module")
def random_orders():
    """Each order has 10 random items of 200, written in the order of their ids."""
    chance = random.Random(0)
    orders = [(user, day) for user in range(300) for day in range(1, 5)]
    return log_of([(u, i, d) for u, d in orders for i in sorted(chance.sample(range(200), 10))])


@pytest.mark.parametrize(
    ("trained", "asked"),
    [
        (LOG | {"before": 4}, {"since": 4}),
        (LOG | {"hold_out_last": True}, {}),
        (GROUPED | {"hold_out_last": True}, {}),
    ],
)
def test_random_orders_are_predicted_only_by_chance(random_orders, trained, asked):
    model = w2vcli.train(random_orders, **trained, **KEYWORDS, skip_gram=True)
    result = w2vcli.evaluate(model, random_orders, keep_seen=True, **asked)
    assert result.total == 3000 and "cannot tell" not in result.verdict
    for score in result.rows.values():
        assert score.hit_rate == pytest.approx(10 / 200, abs=0.015)


def test_the_file_order_is_trusted_only_on_request(random_orders):
    options = GROUPED | {"order_by": "none", "hold_out_last": True}
    model = w2vcli.train(random_orders, **options, **KEYWORDS)
    result = w2vcli.evaluate(model, random_orders, keep_seen=True)
    assert result.total == 300 and result.baselines["cooccurrence"].hit_rate > 0.2


def test_an_order_is_several_answers_to_the_earlier_orders(random_orders):
    model = w2vcli.train(random_orders, **LOG, **KEYWORDS, before=3)
    hits = repeats = 0
    for _, own in random_orders.groupby("user"):
        for day in (3, 4):
            history, order = own.item[own.time < day], own.item[own.time == day]
            hits += order.astype(str).isin(dict(model.predict(history, keep_seen=True))).sum()
            repeats += order.isin(history).sum()
    result = w2vcli.evaluate(model, random_orders, since=3, keep_seen=True)
    assert (result.total, result.repeats) == (6000, repeats)
    assert result.hit_rate == pytest.approx(hits / 6000)


@pytest.mark.parametrize("seed", range(4))
def test_the_whole_last_moment_is_held_out(seed, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setattr(in_memory, "BATCH_BYTES", chance.choice([3, 20, 1000]))
    rows, expected = [], []
    for user in range(150):
        times = sorted(chance.choices(range(4), k=chance.randrange(1, 7)))
        items = chance.choices(["a", "猫", "pad"], [3, 3, 1], k=len(times))
        rows += [(user, item, time) for item, time in zip(items, times, strict=True)]
        kept = [(i, t) for i, t in zip(items, times, strict=True) if i != "pad"]
        if len(set(times)) == len(times):
            kept = kept[:-1]
        elif times[0] != times[-1]:  # A user's only order cannot be asked for, and so is trained.
            kept = [(item, time) for item, time in kept if time < times[-1]]
        expected += [[item for item, _ in kept]] if kept else []
    assert sentences_of(log_of(rows), **LOG, hold_out_last=True, exclude=("pad",)) == expected


def test_a_row_with_a_list_of_items_is_one_moment():
    log = log_of([("u", ["a", "b"], 1), ("u", ["c", "d"], 2)])
    assert sentences_of(log, **LOG, hold_out_last=True) == [["a", "b"]]


def test_baskets_have_no_earlier_events(random_orders):
    baskets = random_orders.assign(user=np.arange(len(random_orders)) // 10)
    with pytest.raises(w2vcli.W2VError, match=r"nothing to hide.*`order_by='none'`"):
        w2vcli.train(baskets, **LOG, hold_out_last=True)
    with pytest.raises(w2vcli.W2VError, match=r"nothing to predict.*`order_by='none'`"):
        w2vcli.evaluate(w2vcli.train(baskets, **LOG, **KEYWORDS), baskets)
    path = write("baskets.csv", baskets.to_csv(index=False))
    model = w2vcli.train(path, **GROUPED, **KEYWORDS, hold_out_last=True)
    assert w2vcli.evaluate(model, path).total == 1200


def test_a_blend_shows_the_histories_as_they_are(random_orders):
    model = w2vcli.train(random_orders, **LOG, **KEYWORDS)
    first = next(model.prediction_table(random_orders, n=999, blend=0.5, keep_seen=True))
    assert first.history == random_orders.item[:40].astype(str).tolist()
    assert sorted(item for item, _ in first.results) == sorted(model)
