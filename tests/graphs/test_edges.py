"""Lists of edges as people have them."""

import gzip
import json
import sys
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest

import w2vcli
from tests.support import as_text, communities, planted_text, refusal, walks_of, write
from w2vcli.files import inputs as reading

EDGES = [("007", "7", 2), ("7", "1e5", 0.5), ("猫", "NA", 1), ("NA", "007", 3), ("</s>", "7", 1)]
FRAME = pd.DataFrame(EDGES, columns=["from", "to", "strength"])
TABLE = {"ends": "from,to", "weight": "strength"}
pytestmark = pytest.mark.filterwarnings("error::w2vcli.W2VWarning")


def lines(pattern):
    return "".join(pattern.format(*edge) for edge in EDGES)


PLAIN = {
    "spaces": lines("{} {} {}\n"),
    "snap": "# Nodes: 6\n# FromNodeId\tToNodeId\n" + lines("{}\t{}\t{}\n"),
    "konect": "% sym weighted\n" + lines("{} {}  {} 1234567\n"),
    "commas": lines("{},{},{}\n").rstrip(),
    "excel": "\ufeff" + lines("{}, {} , {:.2E}\r\n\r\n"),
    "quoted": lines('  "{}","{}",{}\n'),
}


@pytest.mark.parametrize("chunk", [5, 1 << 20])
@pytest.mark.parametrize("name", PLAIN)
def test_plain_lists_need_no_extra(name, chunk, monkeypatch):
    monkeypatch.setattr(reading, "CHUNK_BYTES", chunk)
    monkeypatch.setitem(sys.modules, "duckdb", None)
    write("e.txt.gz", gzip.compress(PLAIN[name].encode()))
    assert walks_of("e.txt.gz", weight=3) == walks_of(EDGES, weight=3)


def test_tables_give_the_same_walks():
    FRAME.to_csv("e.csv.gz")
    FRAME.to_csv("e.tsv", sep="\t", index=False)
    FRAME.to_parquet("e.parquet")
    FRAME.to_json("e.jsonl", orient="records", lines=True)
    expected = walks_of(EDGES, weight=3)
    assert {node for walk in expected for node in walk} == {"007", "7", "1e5", "猫", "NA", "</s>"}
    for table in ("e.csv.gz", "e.tsv", "e.parquet", "e.jsonl", FRAME, pl.from_pandas(FRAME)):
        assert walks_of(table, **TABLE) == expected
    numbers = np.array([[1, 2], [2, 3]])
    assert walks_of(numbers) == walks_of(write("n.txt", "1 2\n2 3\n"))
    assert walks_of(numbers) == walks_of(pd.DataFrame(numbers * 1.0), ends=("0", "1"))


def test_names_may_hold_spaces():
    expected = walks_of([("New York", 'The "Hub", MA'), ("New York", "Rio")])
    write("quoted.csv", '"New York","The ""Hub"", MA"\n"New York",Rio\n')
    write("tabs.tsv", 'New York\tThe "Hub", MA\nNew York \t Rio\n')
    assert walks_of("quoted.csv") == walks_of("tabs.tsv", reading={"separator": "\t"}) == expected
    with pytest.warns(w2vcli.W2VWarning, match="line 1: .* hold spaces, use `separator`"):
        walks_of("tabs.tsv")


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ("c,d,-1", "not a number from 0"),
        ("c,d,heavy", "not a number from 0"),
        ("c,d,nan", "not a number from 0"),
        ("c,d,1e99", "not a number from 0"),
        ("c,d,", "has no weight"),
        ("c,,1", "does not name two nodes"),
        (f"c,{'d' * 1001},1", "more than 1,000 bytes"),
    ],
)
def test_a_bad_edge_is_an_error_with_its_line(row, complaint):
    write("plain.txt", f"# edges\n\na,b,1\n\n{row}\n")
    write("table.csv", f'from,to,strength\n"a\nb",b,1\n\n{row}\n')
    cells = dict(zip(FRAME.columns, row.split(","), strict=True))
    write("table.jsonl", FRAME[:3].to_json(orient="records", lines=True) + f"\n{json.dumps(cells)}")
    for path, options in (
        ("plain.txt", {"weight": 3}),
        ("table.csv", TABLE),
        ("table.jsonl", TABLE),
    ):
        with pytest.raises(w2vcli.W2VError, match=f"{path}, line 5: .*{complaint}"):
            walks_of(path, **options)
    with pytest.raises(w2vcli.W2VError, match=f"row 6: .*{complaint}"):
        walks_of(pd.concat([FRAME.astype(str), pd.DataFrame([cells])]), **TABLE)


def test_other_bad_lists():
    for text, complaint in (
        ("a b\nc\n", "line 2: 'c'"),
        ("# none\n", "no edge"),
        ("a a\n", "no edge"),
    ):
        assert complaint in refusal("train", write("e.txt", text), "--graph", "-o", "v.bin")
    with pytest.raises(w2vcli.W2VError, match="edge 2 is"):
        w2vcli.train([("a", "b"), ("a", "c", {"weight": 1})], graph=True)
    with pytest.raises(w2vcli.SettingsError, match=r"needs `ends`.*'strength'"):
        w2vcli.train(FRAME, graph=True)


@pytest.mark.parametrize("header", ["source,target", "FromNodeId\tToNodeId", "u v"])
def test_a_header_is_named_and_left_out(header):
    with pytest.warns(w2vcli.W2VWarning, match="looks like a header.*`ends="):
        assert walks_of(write("e.csv", f"{header}\n1,2\n2,3\n")) == walks_of([(1, 2), (2, 3)])


def test_a_header_above_names_is_known_by_its_words():
    with pytest.warns(w2vcli.W2VWarning, match="looks like a header"):
        walks_of(write("e.csv", "Source,Target\nann,bob\nbob,cy\n"))
    for text in (
        "ann bob\ncy di\n",
        "a b\nc d\n",
        "node_a node_b\nnode_1 node_2\n",
        "to from\nto x\n",
    ):
        assert len(walks_of(write("e.txt", text), walks=1)) == len(set(text.split()))


def test_an_unused_column_gets_a_warning():
    with pytest.warns(w2vcli.W2VWarning, match="line 1: .*third field.*`weight=3`"):
        walks_of(write("e.txt", PLAIN["spaces"]))
    with pytest.warns(w2vcli.W2VWarning, match="'strength' is not used.*`weight`"):
        walks_of(FRAME, ends="from,to")


@pytest.mark.parametrize(
    "text",
    [as_text(communities()), "# SNAP\n" + "1\t2\n" * 9, "a,b\n" + "1,2\n" * 9, "ann bob 0.5\n" * 9],
)
def test_edges_that_are_given_as_text_are_refused(text):
    assert "use --graph" in refusal("build-vocab", write("e.txt", text), "-o", "v.txt")


def test_sentences_do_not_look_like_edges():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert len(w2vcli.build_vocab(write("c.txt", "a b\n" * 9 + planted_text(9)), min_count=1))


@pytest.mark.parametrize(
    "options",
    [
        ["--p", 2],
        ["--walks", 10],
        ["--directed"],
        ["--graph", "--q", 0],
        ["--graph", "--walk-length", 1],
        ["--graph", "--ends", "a"],
        ["--graph", "--weight", "strength"],
        ["--graph", "--field", "a"],
        ["--graph", "--tokenize", "words"],
        ["--graph", "--hold-out-last"],
        ["--graph", "--validate", "e.txt"],
    ],
)
def test_bad_usage_names_the_option(options):
    flag = next(option for option in options if option != "--graph")
    assert flag in refusal("train", write("e.txt", "a b\n"), "-o", "v.bin", *options, status=2)
