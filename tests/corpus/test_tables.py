"""JSON Lines, CSV, TSV, Parquet and tables in memory, as records and as logs of events."""

import csv
import gzip
import io
import json
import lzma
import os
import random
import signal
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import w2vcli
from tests.support import (
    KEYWORDS,
    QUICK,
    SCRIPTS,
    W2V,
    planted_text,
    refusal,
    run,
    sentences_of,
    start,
    w2v,
    write,
)
from w2vcli.corpus.tables import sheets
from w2vcli.files import database
from w2vcli.files import inputs as reading

LINES = planted_text(400).splitlines()
IDS = ["007", "1e5", "NA", "1234567890123456789", "1.10", "null", "whole milk", "7"]
LOG = {"field": "item", "group_by": "user"}


@pytest.fixture
def small_sheets(monkeypatch):
    monkeypatch.setattr(sheets, "SHEET_BYTES", 1500)
    monkeypatch.setattr(reading, "CHUNK_BYTES", 1000)


@pytest.fixture
def own_tmpdir(monkeypatch, tmp_path):
    (folder := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def as_json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def trained_bytes(corpus, **options):
    w2vcli.train(corpus, "v.bin", **KEYWORDS | options)
    return Path("v.bin").read_bytes()


ROWS = [["id", "text", "note"], *([at, line, "a, b; c"] for at, line in enumerate(LINES))]
WRAPPED = [ROWS[0], *([at, line.replace(" ", "\r\n", 2), 'a "b"\n'] for at, line, _ in ROWS[1:])]
FORMS = {
    "t.csv": as_csv(ROWS),
    "t.tsv": as_csv(ROWS, delimiter="\t"),
    "loose quotes.tsv": "id\ttext\tnote\n" + "".join(f'1\t{line}\t"a" b\n' for line in LINES),
    "semicolons.csv": as_csv(ROWS, delimiter=";"),
    "excel.csv": "\ufeffsep=;\r\n" + as_csv(ROWS, delimiter=";", lineterminator="\r\n"),
    "quoted.csv": as_csv(ROWS, quoting=csv.QUOTE_ALL),
    "line breaks.csv": as_csv(WRAPPED),
    "title.csv": "Text,,\nExported on Monday, by hand\n\n" + as_csv(ROWS),
    "case.csv": as_csv([["ID", " TEXT", "Note"], *ROWS[1:]]),
    "blank rows.csv": as_csv(ROWS).replace("\n1", "\n\n,,\n  \n1"),
    "one column.csv": as_csv([row[1:2] for row in ROWS]),
    "index.csv": as_csv([["", "text"], *(row[:2] for row in ROWS[1:])]),
    "no end.csv": as_csv(ROWS).rstrip(),
    "t.csv.xz": lzma.compress(as_csv(ROWS).encode()),
    "x'); DROP [a]*.csv": as_csv(ROWS),
    "t.jsonl": as_json_lines({"id": 1, "text": line} for line in LINES),
    "windows.jsonl": "\ufeff" + "".join(f' {{"Text": "{line}"}}\r\n\r\n' for line in LINES),
    "lists.jsonl.gz": gzip.compress(as_json_lines({"text": x.split()} for x in LINES).encode()),
    "mixed.jsonl": as_json_lines({"text": x.split() if "0" in x[:2] else x} for x in LINES),
    "t.parquet": pd.DataFrame({"text": LINES}).to_parquet(),
    "lists[1].parquet": pd.DataFrame({"id": 1, "Text": map(str.split, LINES)}).to_parquet(),
    "t.parquet.gz": gzip.compress(pd.DataFrame({"text": LINES}).to_parquet()),
}


@pytest.mark.filterwarnings("error::w2vcli.W2VWarning")
@pytest.mark.parametrize("name", FORMS)
def test_each_form_trains_as_its_plain_text(name, small_sheets):
    plain = trained_bytes(write("plain.txt", "\n".join(LINES)))
    assert trained_bytes(write(name, FORMS[name]), field="text") == plain


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl", "t.parquet"])
def test_a_table_may_come_on_standard_input(name):
    w2v("train", "-", "--field", "text", "-o", "piped.bin", *QUICK, stdin=FORMS[name])
    assert Path("piped.bin").read_bytes() == trained_bytes(write("plain.txt", "\n".join(LINES)))


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_table_in_memory_is_a_corpus(kind):
    table = kind({"user": [2, 1, 2], "item": [7, None, 8], "Bag": [["a b", "c"], [], ["d"]]})
    with pytest.warns(w2vcli.W2VWarning, match="skipped 1 row"):
        assert sentences_of(table, **LOG) == [["7", "8"]]
    with pytest.warns(w2vcli.W2VWarning, match="skipped 1 record"):
        assert sentences_of(table, field="bag") == [["a b", "c"], ["d"]]
    with pytest.raises(w2vcli.SettingsError, match=r"`field`.*user.*item.*Bag"):
        w2vcli.train(table)


def test_a_column_of_lists_is_still_an_iterable():
    assert sentences_of(pd.Series([["a", "b"], ["c"]])) == [["a", "b"], ["c"]]


def test_a_folder_may_hold_every_kind_and_groups_span_its_files():
    os.mkdir("logs")
    write("logs/1.csv", "item;user\né;2\nb;1\n".encode("cp1252"))
    write("logs/2.jsonl", '{"user": 1, "item": "c"}\n')
    pd.DataFrame({"user": [3, 2], "item": ["d", "e"]}).to_parquet("logs/3.parquet")
    write("logs/_SUCCESS", "")
    assert sentences_of("logs", encoding="cp1252", **LOG) == [["é", "e"], ["b", "c"], ["d"]]


def test_ids_stay_as_written():
    write("l.csv", as_csv([["user", "item"], *(["01", id] for id in IDS), ["1", "x"]]))
    assert sentences_of("l.csv", **LOG) == [IDS, ["x"]]
    numbers = ["1e5", "1234567890123456789", "1.10", "-0.50", "123456789012345678901234"]
    write("l.jsonl", "".join(f'{{"user": "a \\"1", "item": {n}, "z": "2"}}\n' for n in numbers))
    assert sentences_of("l.jsonl", **LOG) == [numbers]
    write("l.jsonl", f'{{"item": [{", ".join(numbers)}, null, "1.0"]}}\n{{"item": "[1] {{x"}}')
    assert sentences_of("l.jsonl", field="item") == [[*numbers, "1.0"], ["[1]", "{x"]]


@pytest.mark.parametrize("field", ['a"; DROP TABLE log; --', "a.b", "$.a[0]/~*", "größe"])
def test_any_name_is_a_field(field):
    write("t.csv", as_csv([["u", field], [1, "x"]]))
    write("t.jsonl", as_json_lines([{"u": 1, field: "x"}]))
    pd.DataFrame({"u": [1], field: ["x"]}).to_parquet("t.parquet")
    assert sentences_of(["t.csv", "t.jsonl", "t.parquet"], field=field, group_by="u") == [["x"] * 3]


def test_a_dot_reaches_into_an_object():
    write("t.jsonl", as_json_lines([{"review": {"text": "a b"}}]))
    assert sentences_of("t.jsonl", field="review.text") == [["a", "b"]]


def random_log(events):
    chance = random.Random(0)
    return [[chance.randrange(n) for n in (events // 20, 500, 9)] for _ in range(events)]


@pytest.mark.parametrize("threads", [1, 3])
def test_groups_come_as_they_appear_and_ties_stay_in_order(threads):
    log, expected = random_log(300_000), {}
    for user, item, moment in log:
        expected.setdefault(user, []).append((moment, str(item)))
    write("l.csv", as_csv([["user", "item", "time"], *log]))
    ordered = [[item for _, item in sorted(own, key=lambda e: e[0])] for own in expected.values()]
    assert sentences_of("l.csv", threads, order_by="time", **LOG) == ordered


@pytest.mark.parametrize(
    ("name", "good", "broken", "message"),
    [
        ("t.csv", '1,"a\nb"\n\n', "2\n", "line 902: '2' has 1 field"),
        ("t.csv", '1,"a\nb"\n\n', "2,c,d\n", "line 902: .* has 3 field"),
        ("t.csv", "1,a\n1,b\n\n", '2,"c\n', "line 902: .* quote"),
        ("t.jsonl", '{"text": "a"}\n\n\n', '{"text": "b\n', "line 902: .* not JSON"),
        ("t.jsonl", '{"text": "a"}\n\n\n', '["b"]\n', "line 902: .* not a JSON object"),
        ("t.jsonl", '{"text": "a"}\n\n\n', '{"text": {"a": 1}}\n', "line 902: 'text' is neither"),
        ("t.jsonl", '{"text": "a"}\n\n\n', '{"text": "\\ud83d"}\n', "line 902: .* half"),
    ],
)
def test_a_broken_record_is_named_by_its_line(name, good, broken, message, small_sheets):
    write(name, ("id,text\n" if name == "t.csv" else "\n") + good * 300 + broken + good)
    with pytest.raises(w2vcli.W2VError, match=f"{name}, {message}"):
        sentences_of(name, field="text")


def test_a_comment_above_json_lines_is_named():
    with pytest.raises(w2vcli.W2VError, match=r"line 1: '# exported' is not JSON"):
        sentences_of(write("t.jsonl", '# exported\n{"text": "a"}\n'), field="text")


@pytest.mark.parametrize("name", ["title.csv", "semicolons.csv", "t.jsonl", "lists[1].parquet"])
def test_a_wrong_field_lists_the_fields(name):
    with pytest.raises(w2vcli.W2VError, match=r"no field named 'body'.*are: id, [tT]ext"):
        sentences_of(write(name, FORMS[name]), field="body")


def test_a_cut_parquet_file_is_refused():
    with pytest.raises(w2vcli.W2VError, match=r"t\.parquet"):
        sentences_of(write("t.parquet", FORMS["t.parquet"][:-20]), field="text")


def test_a_model_remembers_its_fields_for_tables_alone():
    write("l.csv", as_csv([["user", "item", "time"], *random_log(2000)]))
    w2vcli.train("l.csv", "m.w2v", order_by="time", min_count=1, **LOG, **KEYWORDS)
    options = {"from_": "m.w2v", "min_count": 1}
    assert trained_bytes("l.csv", **options) == trained_bytes(
        sentences_of("l.csv", order_by="time", **LOG), **options
    )
    assert "new" in w2vcli.train(write("more.txt", "new 7\n"), **options)
    assert w2vcli.info("m.w2v")["settings"]["order_by"] == "time"


def test_without_the_extra_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "duckdb", None)
    with pytest.raises(w2vcli.W2VError, match=r"pip install '.\[tables\]'"):
        sentences_of(write("t.csv", FORMS["t.csv"]), field="text")


def test_no_extension_is_ever_fetched():
    with database.database(1) as db:
        settings = db.run("SELECT name, value FROM duckdb_settings() WHERE name LIKE 'auto%known%'")
    assert len(settings) == 2 and {value for _, value in settings} == {"false"}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_sort_that_is_stopped_leaves_nothing(stop, own_tmpdir):
    """After a kill, the next run sweeps up."""
    os.mkfifo("l.csv")
    process = start("build-vocab", "l.csv", "--field", "item", "--group-by", "user", "-o", "v")
    with open("l.csv", "w"):
        assert os.listdir(own_tmpdir)
        process.send_signal(stop)
        assert process.wait() == (130 if stop == signal.SIGINT else -stop)
    if stop == signal.SIGKILL:
        time.sleep(0.15)
        sentences_of(write("t.csv", FORMS["t.csv"]), field="text")
    assert os.listdir(own_tmpdir) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--group-by u", "--group-by needs --field"),
        ("--field a --order-by t", "--order-by needs --group-by"),
        ("--field a --group-by u --tokenize words", "an event is one token"),
    ],
)
def test_options_that_mean_nothing_together(options, message, corpus):
    assert message in refusal("train", corpus, "-o", "v.bin", *options.split(), status=2)


def events_of(lines):
    return [(user, item) for user, line in enumerate(lines) for item in line.split()]


def test_a_checkpoint_of_a_log_resumes_and_knows_its_fields():
    write("log.csv", as_csv([("user", "item"), *events_of(LINES)]))

    def stop(epoch):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trained_bytes("log.csv", **LOG, checkpoint="c.w2v", callback=stop)
    assert w2vcli.info("c.w2v")["checkpoint"] == {"epochs_done": 1}
    with pytest.raises(w2vcli.W2VError, match="`field` was item, is now user"):
        trained_bytes("log.csv", field="user", group_by="item", checkpoint="c.w2v")
    assert trained_bytes("log.csv", **LOG, checkpoint="c.w2v") == trained_bytes("log.csv", **LOG)


@pytest.mark.parametrize("kind", ["log", "archive"])
def test_ranks_share_tables(kind):
    write("a.csv", as_csv([("user", "item"), *events_of(LINES)[::2]]))
    write("b.csv", as_csv([("user", "item"), *events_of(LINES)[1::2]]))
    with zipfile.ZipFile("t.zip", "w") as archive:
        archive.writestr("t.jsonl", FORMS["t.jsonl"])
    corpus = {
        "log": ("a.csv", "b.csv", "--field", "item", "--group-by", "user"),
        "archive": ("t.zip", "--field", "text"),
    }[kind]
    run([SCRIPTS / "mpiexec", "-n", "2", *W2V], "train", *corpus, "--mpi", "-o", "m.w2v", *QUICK)
    model, plain = w2vcli.load("m.w2v"), w2vcli.build_vocab(map(str.split, LINES))
    assert dict(zip(model.words, model.counts, strict=True)) == dict(
        zip(plain.words, plain.counts, strict=True)
    )
    assert model._model.vocabulary.lines == len(LINES) and model.losses[1] < model.losses[0]


def test_a_failure_to_create_the_temporary_folder_is_named(monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(write("not-a-folder", "")))
    with pytest.raises(w2vcli.W2VError) as caught, database.database(1, spills=False):
        pass
    assert str(caught.value).startswith(
        "cannot create DuckDB's temporary folder in not-a-folder: Not a directory; set TMPDIR"
    )


def test_the_error_for_a_missing_field_ends_with_the_fields():
    with pytest.raises(w2vcli.W2VError) as caught:
        trained_bytes(write("t.csv", "id,text\n1,a b\n2,b c\n"), field="body")
    assert str(caught.value) == "t.csv has no field named 'body'; its fields are: id, text"
