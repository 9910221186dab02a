"""One rule turns a value into a token, in frames, files, lists and tables of vectors."""

import json
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import w2vcli
from tests.support import sentences_of, write

pytestmark = pytest.mark.filterwarnings("error::w2vcli.W2VWarning")
LOG = {"field": "item", "group_by": "user"}


@pytest.mark.parametrize(
    ("values", "tokens"),
    [
        ([7.0, -3.0, 1e16], ["7", "-3", "10000000000000000"]),
        ([7.5, 7.0], ["7.5", "7"]),
        (list(np.float32([7, 0.5])), ["7", "0.5"]),
        ([Decimal("7.00"), Decimal("7.50")], ["7", "7.50"]),
        ([2**63 - 1, 0], ["9223372036854775807", "0"]),
        ([True, False], ["true", "false"]),
        (["東".encode(), b"7.0"], ["東", "7.0"]),
        (["007", "Heat [1995]"], ["007", "Heat [1995]"]),
    ],
)
def test_every_way_in_gives_the_same_tokens(values, tokens):
    table = pa.table({"user": [1] * len(values), "item": values})
    pq.write_table(table, "log.parquet")
    frames = [table.to_pandas().astype({"item": kind}) for kind in (object, "category")]
    for log in ("log.parquet", table, pl.from_arrow(table), table.to_pandas(), *frames):
        assert sentences_of(log, **LOG) == [tokens]
    pq.write_table(lists := pa.table({"item": [values]}), "lists.parquet")
    for records in ("lists.parquet", lists, pd.DataFrame({"item": [values]})):
        assert sentences_of(records, field="item") == [tokens]
    assert sentences_of(pd.Series([values])) == [tokens]
    pq.write_table(pa.table({"word": values, "vector": [[1.0]] * len(values)}), "v.parquet")
    assert w2vcli.load("v.parquet").words == tokens


def test_a_whole_number_is_its_digits_in_json_in_lists_and_in_queries():
    write("l.jsonl", '{"user": 1, "item": 7}\n{"user": 1.0, "item": 7.00}\n')
    assert sentences_of("l.jsonl", **LOG) == [["7", "7"]]
    write("l.jsonl", '{"item": [7.0, 7.05, 7.0e1, "7.0"]}')
    assert sentences_of("l.jsonl", field="item") == [["7", "7.05", "7.0e1", "7.0"]]
    assert sentences_of([[7, 7.0, np.float32(7), Decimal(7)]]) == [["7"] * 4]
    vectors = w2vcli.from_arrays([7, 8], np.eye(2))
    assert 7.0 in vectors and 7.5 not in vectors and vectors.similarity(7.0, "7") == 1


@pytest.mark.parametrize("column", ["item", "user"])
def test_an_id_that_text_files_spell_in_two_ways_is_one(column):
    day = pd.DataFrame({"user": [7, 8], "item": [7, 8]})
    day.to_csv("a.csv")
    day.astype({column: float}).to_csv("b.csv")
    assert sentences_of(["a.csv", "b.csv"], **LOG) == [["7", "7"], ["8", "8"]]
    baskets = write("baskets.csv", "7,8.0,1.5\n007,7.0,1.50\n")
    assert sentences_of(baskets, separator=",") == [["7", "8", "1.5"], ["007", "7", "1.50"]]
    versions = write("versions.csv", "1.0,1.1\n2.0,3\n")
    assert sentences_of(versions, separator=",") == [["1.0", "1.1"], ["2.0", "3"]]
    edges = write("edges.csv", "a,b\n7,8\n8.0,9.0\n")
    assert sorted(w2vcli.train(edges, graph=True, ends="a,b")) == ["7", "8", "9"]


@pytest.mark.parametrize(("old", "new"), [(int, float), (float, int)])
def test_a_later_log_may_spell_its_ids_in_the_other_way(old, new):
    day = pd.DataFrame({"user": [1, 1, 2, 2] * 9, "item": [7, 8, 8, 9] * 9})
    day.astype({"item": old}).to_csv("a.csv")
    day.astype({"item": new}).to_csv("b.csv")
    model = w2vcli.train("a.csv", **LOG, sample=0)
    assert w2vcli.train("b.csv", from_=model).words == model.words
    assert model.predict("7") == model.predict("7.0")
    assert list(model.prediction_table("b.csv")) == list(model.prediction_table("a.csv"))


@pytest.mark.parametrize("cell", [{"a": 1}, [["a"]], object(), b"\xff", "\ud83d"])
def test_a_cell_that_is_no_text_is_refused(cell):
    frame = pd.DataFrame({"text": pd.Series(["a", cell], dtype=object)})
    with pytest.raises(w2vcli.W2VError, match="the table"):
        sentences_of(frame, field="text")
    with pytest.raises(w2vcli.W2VError, match="row 2"):
        sentences_of(frame.text)


def test_only_the_named_column_is_read():
    frame = pd.DataFrame({"Item": ["A"], "item": ["a"], "half": np.float16([7])})
    frame["month"] = pd.period_range("2024-01", periods=1, freq="M")
    frame["nested"] = [{"a": {"item": 1}}]
    frame.to_parquet("t.parquet")
    table = pa.Table.from_pandas(frame)
    for corpus in ("t.parquet", frame, table, pl.from_arrow(table.drop("month")).lazy()):
        for field, token in (("item", "a"), ("Item", "A"), ("half", "7")):
            assert sentences_of(corpus, field=field) == [[token]]
    assert sentences_of(frame, field="month") == [["2024-01"]]


@pytest.mark.parametrize("cell", [["whole milk", "jam"], [7, 8], np.array(["a", "b"]), {"a", "b"}])
def test_lists_that_were_saved_as_text_are_refused(cell):
    pd.DataFrame({"basket": [cell] * 3}).to_csv("t.csv")
    with pytest.raises(w2vcli.W2VError, match="Parquet or JSON Lines"):
        sentences_of("t.csv", field="basket")


def test_half_a_character_matters_only_in_a_field_that_is_read():
    records = [{"text": "a 😀 \\ud83d", "note": "\ud83d"}, {"text": "b", "note": "c\ude00"}]
    write("t.jsonl", "".join(json.dumps(record) + "\n" for record in records))
    assert sentences_of("t.jsonl", field="text") == [["a", "😀", "\\ud83d"], ["b"]]
    with pytest.warns(w2vcli.W2VWarning, match="replaced 2"):
        assert sentences_of("t.jsonl", field="note", errors="replace") == [["\ufffd"], ["c\ufffd"]]


def test_spark_vectors_are_read_if_they_are_dense():
    dense = {"type": 1, "size": None, "indices": None, "values": [1.0, 2.0]}
    sparse = {"type": 0, "size": 3, "indices": [0, 2], "values": [1.0, 2.0]}
    pq.write_table(pa.table({"word": ["a"], "vector": [dense]}), "v.parquet")
    assert w2vcli.load("v.parquet")["a"].tolist() == [1, 2]
    pq.write_table(pa.table({"word": ["a"], "vector": [sparse]}), "v.parquet")
    with pytest.raises(w2vcli.W2VError, match="no dense vectors"):
        w2vcli.load("v.parquet")


@pytest.mark.parametrize("kind", ["str", "category", "Int64", object])
def test_cells_that_are_a_librarys_arrays_give_their_tokens(kind):
    log = pd.DataFrame({"user": [1, 1, 1, 2, 2], "item": [7, 8, 7, 9, 7]}).astype({"item": kind})
    baskets = log.groupby("user").item.unique()
    assert sentences_of(baskets.reset_index(), field="item") == [["7", "8"], ["9", "7"]]
    assert sentences_of(baskets) == [["7", "8"], ["9", "7"]]


@pytest.mark.parametrize("options", [{}, {"unicode": "nfc"}, {"tokenize": "words"}], ids=str)
@pytest.mark.parametrize("kind", ["jsonl", "parquet", "frame"])
def test_several_fields_are_read_in_order(kind, options):
    tags = [["x y", "z"], [], ["z"]]
    table = pd.DataFrame({"text": ["c d", "e\nf", None], "title": ["a b", None, "g"], "tags": tags})
    table.to_json("t.jsonl", orient="records", lines=True)
    table.to_parquet("t.parquet")
    corpus = table if kind == "frame" else f"t.{kind}"
    assert sentences_of(corpus, field=["title", "text"], **options) == [[*"abcd"], [*"ef"], ["g"]]
    mixed = sentences_of(corpus, field=["title", "tags", "text"], **options)
    assert mixed == [["a", "b", "x y", "z", "c", "d"], ["e", "f"], ["g", "z"]]
