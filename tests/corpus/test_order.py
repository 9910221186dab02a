"""The order of events: by a column's type, by the spelling of its text, or by a pattern."""

import datetime
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import w2vcli
from tests.support import refusal, sentences_of, write

pytestmark = pytest.mark.filterwarnings("error::w2vcli.W2VWarning")
LOG = {"field": "item", "group_by": "user", "order_by": "time"}
SHUFFLED = [2, 1, 0, 1]  # With the items d, b, a and c, this has a tie.
IN_ORDER = [list("abcd")]


def frame_of(rising):
    times = pd.Series(rising, dtype=object if isinstance(rising, tuple) else None)
    return pd.DataFrame({"user": "u", "item": list("dbac"), "time": times[SHUFFLED].array})


def csv_of(rising):
    return write("l.csv", frame_of(rising).to_csv(index=False))


@pytest.mark.parametrize(
    "rising",
    [
        "9|10|100",
        "1700000000000000001|1700000000000000002|1700000000000000010",
        "-1|9.5|1e1",
        "9,5|10|10,25",
        "0,750|1,250|2,000",
        "2024-11-03 11:30:00 Asia/Tokyo|2024-11-03 03:10:00|2024-11-04",
        "2024-11-03 01:10:00|2024-11-03 11:30:00 Asia/Tokyo|2024-11-03 03:00:00+00",
        "Mon, 1 Jul 2024 12:00:00 PST|Mon, 1 Jul 2024 13:30:00 -0700 (PDT)|1 Jul 2024 21:00 GMT",
        "999|1,000|10,000.5",
        "2024-1-9|2024-01-10 9:00|2024-01-10T10:00:00",
        "0001-01-01|2024-01-10|9999-12-31",
        "2024-01-01T12:00:00+05:00|2024-01-01T08:00:00Z|2024-01-01 04:00:00-05:00",
        "2024-06-01T12:00:00-04:00|2024-06-01T10:00:00-07:00|2024-06-01T14:00:00-04:00",
        "2024-12-31T09:00+01:00|2024-12-31T08:30Z|2024-12-31T07:00-03",
        "2024-06-01 12:00:00 -0400|2024-06-01 16:30:00 UTC|2024-06-01 10:00:00 -0700",
        "2024-06-01 12:00:00 EDT|2024-06-01 10:00:00 PDT|2024-06-01 12:30:00 CDT",
        "2024-06-01 12:00:00 Europe/Berlin|2024-06-01 07:00 America/New_York|2024-06-02",
        "2024-01-01 00:00:00.000000001|2024-01-01 00:00:00.000000002|2024-01-02",
        "2024-01-01 01:00:00.000000001+01|2024-01-01 00:00:00.000000002Z|2024-01-02",
        "2024-01-01 9:00:00,25|2024-01-01 9:00:00,5|2024-01-01 10:00:00,000",
        "2020-01-01 12:30 AM|2020-01-01 9:00 AM|2020-01-01 1:00:00 PM",
        "Tue Apr 3 18:00:00 +0000 2012|Wed Apr 04 9:00:00 +0000 2012|Fri Apr 6 1:00:00 +0000 2012",
        "31/Dec/2023:08:00:00 +0000|31/Dec/2023:07:00:00 -0500|01/Jan/2024:00:00:00 +0000",
        "Tue, 3 Apr 2012 18:00:00 GMT|Wed, 04 Apr 2012 09:00:00 +0200|Fri, 6 Apr 2012 01:00:00 GMT",
        "31.12.2023|1.2.2024 9:00|01.02.2024 10:00",
        "2023.12.31|2024.2.1 9:00|2024.02.01 10:00",
        "12/31/23|2/1/2024 9:00 AM|2/1/2024 1:00 PM",
        "31/12/2023|02/01/2024|01/02/2024",
        "31/12/23|02/01/24|01/02/24",
        "Dec 31, 2023|April 1, 2024|Feb 2, 2025",
        "9:05|10:00|10:00:01",
        "12:10 AM|9:05 AM|1:00 pm",
    ],
    ids=lambda values: values.partition("|")[0],
)
def test_text_sorts_as_what_it_says(rising):
    assert sentences_of(csv_of(rising.split("|")), **LOG) == IN_ORDER


@pytest.mark.parametrize(
    ("rising", "message", "pattern"),
    [
        (
            "2024年9月1日|2024年9月10日|2024年10月2日",
            "cannot read as numbers or times",
            "%Y年%m月%d日",
        ),
        (
            "Feb 9 09:00:00|Feb 10 08:00:00|Apr 1 07:00:00",
            "cannot read as numbers or times",
            "%b %d %H:%M:%S",
        ),
        ("01/02/2024|03/02/2024|02/03/2024", "its day or its month", "%d/%m/%Y"),
        ("12.2023|01.2024|02.2024", "may be dates", "%m.%Y"),
        ("2023.9|2023.10|2024.1", "may be dates", "%Y.%m"),
        ("31122023|01012024|15012024", "may be dates", "%d%m%Y"),
        ("09:59|30:00|59:30", "times, but also|cannot read as numbers or times", "%M:%S"),
        ("on 2024-01-09 09:00:00|on 2024-01-10 08:00:00|on 2024-02-01 07:00:00", "", "on %F %T"),
        ("Feb  9 09:00|Feb 10 08:00|Apr  1 07:00", "cannot read as numbers or times", "%b %e %R"),
        ("23/12/30|24/01/02|24/02/01", "its day or its year", "%y/%m/%d"),
    ],
)
def test_other_times_need_their_pattern(rising, message, pattern):
    log = csv_of(rising.split("|"))
    with pytest.raises(w2vcli.W2VError, match=f"({message}).*`order_format"):
        sentences_of(log, **LOG)
    assert sentences_of(log, order_format=pattern, **LOG) == IN_ORDER


@pytest.mark.parametrize(
    "rising", ["step10|step11|step9", "2024年09月01日|2024年09月10日|2024年10月02日"]
)
def test_text_order_is_refused_unless_it_is_asked_for(rising):
    log = csv_of(values := rising.split("|"))
    with pytest.raises(w2vcli.W2VError, match=f"as text.*{values[0]}.*{values[2]}"):
        sentences_of(log, **LOG)
    assert sentences_of(log, order_format="text", **LOG) == IN_ORDER


def test_a_format_applies_to_numbers_too():
    assert sentences_of(frame_of([10, 11, 9]), order_format="text", **LOG) == IN_ORDER
    days = frame_of([31122023, 15012024, 10022024])
    assert sentences_of(days, order_format="%d%m%Y", **LOG) == IN_ORDER


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ([], 1, "numbers, but also 'n/a'"),
        (["--order-format", "%S"], 1, "'n/a', which does not fit --order-format '%S'"),
        (["--order-format", "%Q"], 2, "not a strptime pattern"),
        (["--order-format", "YYYY-MM-DD"], 2, "strptime pattern such as"),
    ],
)
def test_a_value_or_a_pattern_that_does_not_fit_is_named(options, status, message):
    flags = "--field", "item", "--group-by", "user", "--order-by", "time", *options
    log = csv_of(["9", "10", "n/a"])
    assert message in refusal("build-vocab", log, "-o", "v", *flags, status=status)


TYPED = {
    "days": pd.to_timedelta([9, 10, 40], "D"),
    "nanoseconds": pd.to_timedelta([1, 2, 3], "ns"),
    "categories": pd.Categorical(["low", "mid", "high"], ["low", "mid", "high"], ordered=True),
    "zoned": pd.to_datetime([1, 2, 3], utc=True).tz_convert("America/New_York"),
    "dates": [datetime.date(year, 1, 1) for year in (999, 2024, 9999)],
    "clock": [datetime.time(hour) for hour in (9, 10, 23)],
    "large": [2**63 + step for step in (1, 2, 10)],
    "floats": [-1e300, 1e-300, 2e-300],
    "decimals": list(map(Decimal, ("9.5", "10.0", "10.5"))),
}


@pytest.mark.parametrize("name", TYPED)
@pytest.mark.parametrize("library", ["pandas", "arrow in pandas", "pyarrow", "polars", "chunks"])
def test_a_typed_column_sorts_by_its_type(name, library):
    frame = frame_of(TYPED[name])
    table = pa.Table.from_pandas(frame)
    polars = pl.from_arrow(table)
    if name == "categories":
        polars = polars.cast({"time": pl.Enum(["low", "mid", "high"])})
    corpus = {
        "pandas": frame,
        "arrow in pandas": table.to_pandas(types_mapper=pd.ArrowDtype),
        "pyarrow": table,
        "polars": polars.lazy(),
        "chunks": (frame[at : at + 1] for at in range(4)),
    }[library]
    assert sentences_of(corpus, **LOG) == IN_ORDER


@pytest.mark.parametrize("name", sorted(TYPED.keys() - {"categories"}))
def test_parquet_sorts_by_its_type(name):
    rising = TYPED[name]
    if name == "zoned" and duckdb.__version__ < "2":  # It reads only microseconds.
        rising = rising + pd.to_timedelta([0, 1, 2], "us")
    frame_of(rising).to_parquet("l.parquet")
    assert sentences_of("l.parquet", **LOG) == IN_ORDER


def test_periods_and_objects_sort_by_their_values():
    zones = [datetime.timezone(datetime.timedelta(hours=hours)) for hours in (5, 0, -5)]
    for rising in (
        pd.period_range("2023-12", periods=3, freq="W"),
        tuple(datetime.datetime(2024, 1, 1, tzinfo=zone) for zone in zones),
        tuple(datetime.timedelta(days) for days in (9, 10, 40)),
        (9, 10.5, "11"),
        pd.Categorical([9, 10, 11]),
    ):
        assert sentences_of(frame_of(rising), **LOG) == IN_ORDER


def test_tables_of_several_kinds_sort_together_if_they_mean_the_same():
    times = frame_of(pd.to_datetime(["2024-01-09", "2024-01-10", "2024-02-01"]))
    times[:2].to_parquet("a.parquet")
    times[2:].to_csv("b.csv")
    assert sentences_of(["a.parquet", "b.csv"], **LOG) == IN_ORDER
    numbers = frame_of([9, 10, 11])
    assert sentences_of([numbers[:2], numbers[2:].astype({"time": float})], **LOG) == IN_ORDER
    with pytest.raises(w2vcli.W2VError, match="times in one table and numbers in another"):
        sentences_of([times, numbers], **LOG)


@pytest.mark.parametrize(
    ("rising", "options", "message"),
    [
        ("10:30|19:30|1:00:10", {}, "hours or minutes"),
        ("50:00|59:30|1:00:10", {}, "order_format"),
        ("999|1,000|1,250", {}, "thousands separator"),
        ("999|1.000|1.250", {}, "thousands separator"),
        ("09:00 UTC|12:00 BST|13:00 GMT", {"order_format": "%H:%M %Z"}, "several meanings"),
    ],
)
def test_values_with_two_readings_are_refused(rising, options, message):
    with pytest.raises(w2vcli.W2VError, match=message):
        sentences_of(csv_of(rising.split("|")), **LOG, **options)


@pytest.mark.parametrize("kind", ["csv", "jsonl", "parquet", "pandas", "polars", "arrow"])
@pytest.mark.parametrize(
    ("name", "rising"),
    [
        ("time", [9, 10, 11]),
        ("unixReviewTime", [1700000000, 1700000001, 1700000002]),
        ("Zeitpunkt", pd.to_datetime(["2024-01-09", "2024-01-10", "2024-02-01"])),
        ("created_at", ["9.1.2024", "10.1.2024", "1.2.2024"]),
    ],
)
def test_a_log_whose_times_are_out_of_order_needs_order_by(kind, name, rising):
    def saved(frame):
        frame = frame.rename(columns={"time": name})
        frame.to_csv("l.csv")
        frame.to_json("l.jsonl", orient="records", lines=True, date_format="iso")
        frame.to_parquet("l.parquet")
        frames = {"pandas": frame, "polars": pl.from_pandas(frame), "arrow": pa.table(frame)}
        return frames.get(kind, f"l.{kind}")

    how = {"field": "item", "group_by": "user"}
    with pytest.raises(w2vcli.W2VError, match=f"`order_by='{name}'`, or `order_by='none'`"):
        sentences_of(saved(frame_of(rising)), **how)
    assert sentences_of(saved(frame_of(rising)), **how, order_by="none") == [list("dbac")]
    assert sentences_of(saved(frame_of(rising).sort_values("item")), **how) == IN_ORDER


@pytest.mark.parametrize("name", ["rating", "dwell_time", "release_date"])
def test_other_columns_may_be_in_any_order(name):
    rising = pd.to_datetime(["1999", "2001", "2024"]) if "date" in name else [9, 10, 11]
    frame = frame_of(rising).rename(columns={"time": name})
    assert sentences_of(frame, field="item", group_by="user") == [list("dbac")]
