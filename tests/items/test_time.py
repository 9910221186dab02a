"""--session-gap, --before and --since."""

import datetime
import random
import warnings
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import w2vcli
from tests.support import (
    KEYWORDS,
    leak_outcome,
    refusal,
    sentences_of,
    sessions,
    w2v,
    w2v_json,
    write,
)
from w2vcli.analysis.recommend.scores import Score, _verdict

LOG = {"field": "item", "group_by": "user", "order_by": "time"}
FLAGS = "--field", "item", "--group-by", "user", "--order-by", "time"
START = pd.Timestamp("2024-01-13")
SPELLINGS = {
    "seconds": lambda time: int(time.timestamp()),
    "iso": lambda time: time.isoformat(),
    "zoned": lambda time: time.tz_localize("UTC").tz_convert("Asia/Tokyo").isoformat(),
    "day first": lambda time: time.strftime("%d/%m/%Y %H:%M"),
    "typed": lambda time: time,
}
pytestmark = pytest.mark.filterwarnings("ignore:skipped")


def timed_events(users=400, seed=0):
    """Each is a user, an item and a time. The gaps are minutes, hours or days."""
    chance, events = random.Random(seed), []
    for user, items in enumerate(sessions(users, seed=seed)):
        time = START + pd.Timedelta(days=chance.randrange(20))
        for item in items:
            time += pd.Timedelta(minutes=chance.choice([1, 30, 31, 120, 3000]))
            events.append((f"u{user}", item, time))
    return events


def table(events, spelling="typed"):
    rows = [(user, item, SPELLINGS[spelling](time)) for user, item, time in events]
    return pd.DataFrame(rows, columns=["user", "item", "time"])


def saved(events, spelling, name="log"):
    if spelling == "typed":
        table(events).to_parquet(path := f"{name}.parquet")
    else:
        table(events, spelling).to_csv(path := f"{name}.csv", index=False)
    return path


def by_hand(events, gap=pd.Timedelta.max):
    users = {}
    for user, item, time in events:
        users.setdefault(user, []).append((time, item))
    lines = []
    for own in map(sorted, users.values()):
        lines.append([own[0]])
        for (before, _), event in pairwise(own):
            if event[0] - before > gap:
                lines.append([])
            lines[-1].append(event)
    return lines


EVENTS = timed_events()
CUT = START + pd.Timedelta(days=15)
PAST = [event for event in EVENTS if event[2] < CUT]
LATER = [event for event in EVENTS if event[2] >= CUT]


def items_of(lines):
    return [[item for _, item in line] for line in lines]


def leak_warnings(*arguments, **options):
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        w2vcli.evaluate(*arguments, **options)
    return [str(one.message) for one in heard if "may have seen" in str(one.message)]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_longer_pause_starts_a_sentence_and_later_events_are_left_out(spelling):
    events = random.Random(0).sample(EVENTS, len(EVENTS))
    path, last = saved(events, spelling), EVENTS[500][2]
    for gap in ("30m", "0.5h", "1800s", datetime.timedelta(minutes=30)):
        expected = by_hand(events, pd.Timedelta(minutes=30))
        assert sentences_of(path, **LOG, session_gap=gap) == items_of(expected)
    expected = by_hand([event for event in events if event[2] < last], pd.Timedelta(days=1))
    for before in {SPELLINGS[spelling](last), last if spelling != "seconds" else last.timestamp()}:
        assert sentences_of(path, **LOG, before=before, session_gap="1d") == items_of(expected)


def test_numbers_need_no_unit_and_zero_is_a_value():
    log = pd.DataFrame({"user": 1, "item": list("abcde"), "time": [-2.5, -2.5, -1, 0, 7]})
    assert sentences_of(log, **LOG, session_gap=0) == [["a", "b"], ["c"], ["d"], ["e"]]
    assert sentences_of(log, **LOG, session_gap=1.25) == [["a", "b"], ["c", "d"], ["e"]]
    assert sentences_of(log, **LOG, before=0) == [["a", "b", "c"]]
    large = pd.DataFrame({"user": 1, "item": ["a", "b"], "time": [2**60, 2**60 + 1]})
    assert sentences_of(large, **LOG, before=2**60 + 1) == [["a"]]
    with pytest.raises(w2vcli.W2VError, match="nanoseconds, `session_gap=60000000000`"):
        sentences_of(large, **LOG, session_gap="1m")


@pytest.mark.parametrize(
    ("spelling", "options", "complaint"),
    [
        ("iso", ["--session-gap", "30"], "needs a unit, as in 30m"),
        ("iso", ["--before", "soon"], "give a time such as 2024-12-31"),
        ("iso", ["--before", "01/02/2024"], "give a time such as 2024-12-31"),
        ("iso", ["--before", "2020-01-01"], "runs from 2024-01-13"),
        ("iso", ["--order-format", "text", "--session-gap", "1h"], "needs numbers or times"),
    ],
)
def test_a_value_that_does_not_suit_the_column_is_refused(spelling, options, complaint):
    assert complaint in refusal("train", saved(EVENTS, spelling), *FLAGS, *options, "-o", "m.w2v")


def test_bad_usage(corpus, model):
    for options in (["--session-gap", "1h"], ["--before", "3"], [*FLAGS, "--session-gap", "-1"]):
        assert options[-2] in refusal("train", corpus, *options, "-o", "m.w2v", status=2)
    assert "--since needs --order-by" in refusal("evaluate", model, corpus, "--since", 3, status=2)


def test_dates_that_only_sort_alike_in_both_readings_cannot_be_measured():
    write("log.csv", "user,item,time\n1,a,01/01/2024\n1,b,02/01/2024\n")
    assert sentences_of("log.csv", **LOG) == [["a", "b"]]
    with pytest.raises(w2vcli.W2VError, match="its day or its month"):
        sentences_of("log.csv", **LOG, session_gap="7d")


def test_sessions_are_named_and_the_gap_can_be_switched_off():
    model = w2vcli.train(
        path := saved(EVENTS, "iso"), **LOG, **KEYWORDS, session_gap="1d", min_count=1
    )
    rows = list(model.prediction_table(path))
    assert [row.history for row in rows] == items_of(by_hand(EVENTS, pd.Timedelta(days=1)))
    assert rows[0].id == "u0/1" and len({row.id for row in rows}) == len(rows) > 400
    assert len(list(model.prediction_table(path, session_gap="none"))) == 400


@pytest.mark.parametrize("gap", ["none", "1d"])
def test_since_asks_for_each_later_event_and_the_baselines_count_the_past(gap):
    path, cut = saved(EVENTS, "iso"), CUT.date()
    options = *FLAGS, "--session-gap", gap, "--before", cut, "--sample", 0, "--skip-gram"
    w2v("train", path, *options, "-o", "m.w2v")
    assert "may have seen" not in w2v("evaluate", "m.w2v", path, "--since", cut).err
    result, model = (
        w2v_json("evaluate", "m.w2v", path, "--since", cut, "-n", 3),
        w2vcli.load("m.w2v"),
    )

    lines = by_hand(EVENTS, pd.Timedelta.max if gap == "none" else pd.Timedelta(days=1))
    asked = [
        ([item for _, item in line[:at]], line[at][1])
        for line in lines
        for at in range(1, len(line))
        if line[at][0] >= CUT
    ]
    known = [(history, answer) for history, answer in asked if any(w in model for w in history)]
    hits = sum(answer in dict(model.predict(history, n=3)) for history, answer in known)
    assert (result["total"], result["hit_rate"]) == (len(asked), pytest.approx(hits / len(asked)))
    first = list(dict.fromkeys(item for line in lines for _, item in line))
    popular = sorted(first, key=lambda item: -sum(event[1] == item for event in PAST))
    hits = sum(a in [item for item in popular if item not in history][:3] for history, a in asked)
    assert result["baselines"]["popularity"]["hit_rate"] == pytest.approx(hits / len(asked))


def test_only_a_model_that_is_older_than_the_answers_is_known_to_be_clean():
    old, whole = (w2vcli.train(table(events), **LOG, **KEYWORDS) for events in (PAST, EVENTS))
    assert leak_outcome(old, saved(LATER, "iso")) == "clean"
    assert leak_outcome(old, table(PAST)) == leak_outcome(whole, table(LATER)) == "refused"
    renamed = table(LATER).rename(columns={"time": "day"})
    assert leak_outcome(old, renamed, order_by="day") == "unknown"
    with pytest.raises(w2vcli.W2VError, match="`before='2024-01-28'`"):
        w2vcli.evaluate(whole, table(EVENTS), since="2024-01-28")
    for earlier, outcome in ((old, "clean"), (whole, "refused")):
        again = w2vcli.train(table(PAST), **LOG, from_=earlier, sample=0)
        assert leak_outcome(again, table(EVENTS), since=CUT) == outcome


def test_the_verdict_says_when_ndcg_tells_another_story():
    own, other = np.repeat([0.3, 0.0], [600, 400]), np.repeat([1.0, 0.0], [500, 500])
    verdict = _verdict("the model", own, {"popularity": other}, np.arange(1000), 10)
    assert verdict.startswith("The model wins in the hit rate at 10")
    assert verdict.endswith("In NDCG, popularity is ahead.")


def log_of(*times):
    rows = "".join(f'u,{item},"{time}"\n' for item, time in zip("abcd", times, strict=False))
    return write("log.csv", "user,item,time\n" + rows)


@pytest.mark.parametrize("clock", ["", "12", "1200", "120000"])
def test_numbers_that_spell_dates_are_dates(clock):
    log = log_of(*(f"{day}{clock}" for day in (20240531, 20240601, 20240901)))
    assert sentences_of(log, **LOG, before="2024-06-01") == [["a"]]
    assert sentences_of(log, **LOG, before="2024-06-01T18:00") == [["a", "b"]]
    assert sentences_of(log, **LOG, before=f"20240901{clock}") == [["a", "b"]]
    assert sentences_of(log, **LOG, session_gap="7d") == [["a", "b"], ["c"]]


@pytest.mark.parametrize("unit", [1, 10**3, 10**6, 10**9])
def test_a_date_cuts_a_column_of_unix_times(unit):
    midnight = 1705276800 * unit
    log = log_of(midnight - 1, midnight, midnight + 86400 * unit)
    assert sentences_of(log, **LOG, before="2024-01-15") == [["a"]]
    assert sentences_of(log, **LOG, before=datetime.datetime(2024, 1, 15, 18)) == [["a", "b"]]


@pytest.mark.parametrize(
    ("times", "options", "message"),
    [
        ((20240531, 20240901), {"before": 1717200000}, "column's own unit"),
        ((1717100000, 1717300000), {"before": 1717200000000}, "column's own unit"),
        ((1, 5000), {"before": "2024-06-01"}, "give a number"),
        ((1717100000000, 1717300000000), {"session_gap": "30m"}, "`session_gap=1800000`"),
        ((1, 5000), {"session_gap": "30m"}, "do not look like Unix times.*`session_gap=1800`"),
        ((20240531, 20240901), {"session_gap": 7}, "needs a unit"),
    ],
)
def test_a_bound_or_a_gap_in_a_doubtful_unit_is_refused(times, options, message):
    with pytest.raises(w2vcli.W2VError, match=message):
        sentences_of(log_of(*times), **LOG, **options)


def test_a_lead_within_its_interval_is_a_tie_and_one_sentence_counts_once():
    own, other = np.repeat([1.0, 0, 0], [60, 50, 90]), np.repeat([0, 1.0, 0], [60, 50, 90])
    assert _verdict("the model", own, {"popularity": other}, np.arange(200), 10).startswith("A tie")
    own, other = own.repeat(20), other.repeat(20)
    assert _verdict("the model", own, {"popularity": other}, np.arange(4000), 10).startswith(
        "The model wins"
    )
    assert _verdict(
        "the model", own, {"popularity": other}, np.arange(200).repeat(20), 10
    ).startswith("A tie")
    once, repeated = Score.of(own[::20]), Score.of(own, np.arange(200).repeat(20))
    assert repeated.hit_rate_interval == pytest.approx(once.hit_rate_interval)
