"""Times JSON Lines beside plain text, and a long log of events."""

import json
from collections.abc import Iterator
from itertools import product
from statistics import median

import duckdb

from benchmarks.harness import THREADS, Bench, Row

TURNS = 5
EVENTS, EVENTS_PER_USER, ITEMS = 30_000_000, 20, 100_000


def tables(bench: Bench) -> Iterator[Row]:
    records, counted = bench.folder / "records.jsonl", bench.folder / "vocab.txt"
    with open(bench.corpus, encoding="utf-8") as lines, open(records, "w") as file:
        file.writelines(json.dumps({"id": n, "text": t}) + "\n" for n, t in enumerate(lines))
    corpora: dict[str, list[object]] = {
        "text": [bench.corpus],
        "JSON Lines": [records, "--field", "text"],
    }
    seconds: dict[str, list[float]] = {kind: [] for kind in corpora}
    for _, kind in product(range(TURNS), corpora):
        run = bench.w2v("build-vocab", *corpora[kind], "--threads", THREADS, "-o", counted)
        seconds[kind].append(run.seconds)
    for kind, times in seconds.items():
        ratio = median(times) / median(seconds["text"])
        yield {"build-vocab": kind, "seconds": times, "x the text": ratio}
    records.unlink()

    events = bench.scaled(EVENTS)
    log = duckdb.sql(
        f"""SELECT 'user' || hash(n, 1) % {events // EVENTS_PER_USER} AS user,
            'item' || floor(pow({ITEMS}, hash(n, 2) / pow(2, 64)))::INT AS item,
            make_timestamp((1.7e15 + hash(n, 3) % 30000000000000)::BIGINT) AS time
        FROM range({events}) AS numbers(n)"""
    )
    assert log is not None
    for suffix, write in ((".parquet", log.write_parquet), (".csv", log.write_csv)):
        write(str(path := bench.folder / f"events{suffix}"))
        run = bench.train("--field item --group-by user --order-by time --iter 1 --sample 0", path)
        figures = {"events": run.json["tokens"], "seconds": run.seconds, "peak MB": run.megabytes}
        yield {"log": path.name, **figures}
        path.unlink()
