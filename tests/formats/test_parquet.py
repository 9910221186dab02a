"""Vectors as a Parquet table."""

from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest

import w2vcli
from tests.support import w2v, w2v_json
from w2vcli.formats import parquet


def test_pandas_duckdb_and_w2v_read_it(model, monkeypatch):
    assert w2v_json("export", model, "-o", "v.parquet")["format"] == "parquet"
    loaded, table = w2vcli.load(model), pd.read_parquet("v.parquet")
    assert list(table) == ["word", "vector", "count"] and list(table["word"]) == loaded.words
    assert (np.stack(table["vector"]) == loaded.matrix).all()
    assert duckdb.sql("SELECT sum(count) FROM 'v.parquet'").fetchall() == [(60_000,)]
    monkeypatch.setattr(parquet, "GROUP_VALUES", 200)
    loaded.save("v.parquet.gz")
    for back in map(w2vcli.load, ("v.parquet", "v.parquet.gz")):
        assert back.words == loaded.words and (back.matrix == loaded.matrix).all()
        assert (back.counts == loaded.counts).all()
    assert w2v("export", model, "--format", "parquet", "-o", "-").stdout[:4] == b"PAR1"


def test_words_stay_text_and_counts_may_be_missing():
    words = ["007", "NA", 'a "b"\t', "1e5", "北京"]
    w2vcli.from_arrays(words, np.eye(5)).save("v.parquet")
    assert list(pd.read_parquet("v.parquet")) == ["word", "vector"]
    assert (back := w2vcli.load("v.parquet")).words == words and back.counts is None


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"text": ["a"]}, "without vectors.*it has text"),
        ({"word": ["a", "b"], "vector": [[1.0, 2], [3.0]]}, "row 2: 'b' has no vector of size 2"),
        ({"word": ["a", "b"], "vector": [[1.0, 2], [3, None]]}, "row 2.*NaN"),
        ({"word": ["a\nb"], "vector": [[1.0]]}, "row 1.*line feed"),
    ],
)
def test_a_table_that_is_not_vectors(columns, message):
    pd.DataFrame(columns).to_parquet("v.parquet")
    with pytest.raises(w2vcli.W2VError, match=message):
        w2vcli.load("v.parquet")


def test_a_folder_of_parts_is_one_table(model):
    whole = w2vcli.export(model, "all.parquet")
    table, folder = pd.read_parquet("all.parquet"), Path("spark")
    (folder / "_temporary").mkdir(parents=True), (folder / "_SUCCESS").touch()
    for name, rows in {"0": table[:40], "1": table[40:], "_temporary/2": table[:9]}.items():
        rows.to_parquet(folder / f"{name}.snappy.parquet")
    duckdb.sql("COPY (FROM 'all.parquet' LIMIT 0) TO 'spark/3.parquet'")
    parts = w2vcli.load(folder)
    assert parts.words == whole.words and np.array_equal(parts.matrix, whole.matrix)
