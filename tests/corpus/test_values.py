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
def test_text_files_that_spell_an_id_in_two_ways_get_a_warning(column):
    day = pd.DataFrame({"user": [7, 8], "item": [7, 8]})
    day.to_csv("a.csv")
    day.astype({column: float}).to_csv("b.csv")
    with pytest.warns(w2vcli.W2VWarning, match=rf"'{column}' has both '(\d)' and '\1.0'"):
        sentences_of(["a.csv", "b.csv"], **LOG)
    with pytest.warns(w2vcli.W2VWarning, match="both '7' and '7.0'"):
        sentences_of(write("baskets.csv", "7,8.0\n9,7.0\n"), separator=",")


@pytest.mark.parametrize("odd", ["007", 7.5, "85A"])
def test_each_value_in_a_column_of_objects_stays_what_it_was(odd):
    items = [*range(4321), odd, *range(700)]
    frame = pd.DataFrame({"user": 1, "item": pd.Series(items, dtype=object)})
    assert sentences_of(frame, **LOG) == [list(map(str, items))]


def test_cells_may_mix_lists_sets_and_texts():
    cells = [["red", "a b"], "", {"b", "a", 1}, ("c", None), np.array(["d"]), "e f", np.nan, pd.NA]
    expected = [["red", "a b"], ["1", "a", "b"], ["c"], ["d"], ["e", "f"]]
    frame = pd.DataFrame({"text": cells})
    for corpus, options in ((frame, {"field": "text"}), (frame.text, {})):
        with pytest.warns(w2vcli.W2VWarning, match="skipped 3 record"):
            assert sentences_of(corpus, **options) == expected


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
def test_lists_that_were_saved_as_text_get_a_warning(cell):
    pd.DataFrame({"basket": [cell] * 3}).to_csv("t.csv")
    with pytest.warns(w2vcli.W2VWarning, match="Parquet or JSON Lines"):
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
