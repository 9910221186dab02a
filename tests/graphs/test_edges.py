"""Lists of edges as people have them."""

import gzip
import json
import sys
import warnings

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.io import mmwrite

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


def test_a_typed_table_needs_ends_and_is_not_an_adjacency_list():
    FRAME.to_parquet("e.parquet")
    FRAME.to_json("e.jsonl", orient="records", lines=True)
    for table in ("e.parquet", "e.jsonl", FRAME):
        with pytest.raises(w2vcli.SettingsError, match=r"^`adjacency` cannot read .*one edge in"):
            walks_of(table, adjacency=True)
        with pytest.raises(w2vcli.SettingsError, match="needs `ends` to name its source and"):
            walks_of(table)


def test_names_may_hold_spaces():
    expected = walks_of([("New York", 'The "Hub", MA'), ("New York", "Rio")])
    write("quoted.csv", '"New York","The ""Hub"", MA"\n"New York",Rio\n')
    write("tabs.tsv", 'New York\tThe "Hub", MA\nNew York \t Rio\n')
    assert walks_of("quoted.csv") == walks_of("tabs.tsv", reading={"separator": "\t"}) == expected
    assert walks_of("tabs.tsv") == expected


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


CITIES = [("New York", "Boston"), ("Boston", "Los Angeles")]
TAGS = [("#python", "#data"), ("#data", "#rust"), ("go", "#rust")]
GENES = [("TP53", "MDM2"), ("MDM2", "ATM")]
PATH, WEIGHED = [(1, 2), (2, 3)], [(1, 2, 0.5), (2, 3, 4)]
LISTED = [(1, 2), (1, 3), (1, 4), (2, 3), (3, 4)]
BANNER = "%%MatrixMarket matrix coordinate {} symmetric\n% by hand\n3 3 2\n"
READ = [
    *((f"New York{gap}Boston\nBoston{gap}Los Angeles\n", {}, CITIES) for gap in "\t,;|"),
    ("#python,#data\n#data,#rust\n# a comment\ngo,#rust\n", {}, TAGS),
    ("#python\tann\n#data\tbob\n", {}, [("#python", "ann"), ("#data", "bob")]),
    ("ann bob\n#x cy\n", {"ends": "1,2"}, [("ann", "bob"), ("#x", "cy")]),
    ("#made by hand\nTP53 MDM2\n#more to come\nMDM2 ATM\n", {}, GENES),
    ("#Nodes: 3\n1 2\n#1 3\n2 3\n", {}, PATH),
    ("geneA\tgeneB\nTP53\tMDM2\nMDM2\tATM\n", {}, GENES),
    ("#node1\tnode2\nTP53\tMDM2\nMDM2\tATM\n", {}, GENES),
    ("Source,Target\nTP53,MDM2\nMDM2,ATM\n", {}, GENES),
    ("geneA geneB\ngeneC geneD\n", {}, [("geneA", "geneB"), ("geneC", "geneD")]),
    ("user1 item1\nuser2 item2\n", {}, [("user1", "item1"), ("user2", "item2")]),
    (
        "user1 item1\nann bob\nann item1\n",
        {},
        [("user1", "item1"), ("ann", "bob"), ("ann", "item1")],
    ),
    ("a b\nc d\n", {}, [("a", "b"), ("c", "d")]),
    ("to from\nto x\n", {}, [("to", "from"), ("to", "x")]),
    ("sp|P1|X sp|P2|Y\nsp|P2|Y sp|P3|Z\n", {}, [("sp|P1|X", "sp|P2|Y"), ("sp|P2|Y", "sp|P3|Z")]),
    *((f"{top}\n1,2\n2,3\n", {}, PATH) for top in ("source,target", "id1,id2", "u,v", "sep=,")),
    ("FromNodeId\tToNodeId\n1\t2\t\n2\t3\t\n", {}, PATH),
    ("1\t\t2\n2\t\t3\n", {}, PATH),
    ("source,target\n1,2\nsource,target\n2,3\n", {}, PATH),
    ("source,target\nbow,target\n", {}, [("bow", "target")]),
    ("user,item\nuser1,item1\n", {}, [("user1", "item1")]),
    (
        "IP,MAC\n10.0.0.1,a1:b2\n10.0.0.2,c3:d4\n",
        {},
        [("10.0.0.1", "a1:b2"), ("10.0.0.2", "c3:d4")],
    ),
    ("1 2 3\n2 3 0.5\n", {"weight": 3}, [(1, 2, 3), (2, 3, 0.5)]),
    ("# edges, undirected\n1,2\n2,3\n", {}, PATH),
    ("# my graph\n1 2\n2 3\n", {}, PATH),
    ("1,2\n3,\ufeff2\n", {}, [(1, 2), (3, 2)]),
    ("1::2\n2::3\n", {}, PATH),
    ("1,2\n2.0,3\n,\n", {}, PATH),
    ("id,source,target\n0,1,2\n1,2,3\n", {"ends": "source,target"}, PATH),
    ('My edges\n\nsource,target,note\n1,2,"a,\nb"\n2,3,\n', {"ends": "source,target"}, PATH),
    ("# from to\n1 2\n2 3\n", {"ends": "from,to"}, PATH),
    ("1\tlikes\t2\n2\tis a\t3\n", {"ends": "1,3"}, PATH),
    ("c DIMACS\np edge 3 2\ne 1 2\nc more\ne 2 3\n", {"ends": "2,3"}, PATH),
    ("1 2 0.5\n2 3 4\n", {"weight": "none"}, PATH),
    ("source,target,weight\n1,2,0.5\n2,3,4\n", {"weight": "none"}, PATH),
    ("1 2 {}\n2 3 {}\n", {}, PATH),
    (BANNER.format("pattern") + "1 2\n2 3\n", {}, PATH),
    (BANNER.format("real") + "1 2 .5\n2 3 4\n", {}, WEIGHED),
    *((f"1{gap}2{gap}0,5\n2{gap}3{gap}4\n", {"weight": 3}, WEIGHED) for gap in "\t; "),
    ("1 2\t0.5\n2 3\t4\n", {"weight": 3}, WEIGHED),
    ("1 2 {'kind': 'a', 'weight': 0.5}\n2 3 {'weight': np.int64(4)}\n", {}, WEIGHED),
    ("Source,Target,Type,Weight\n1,2,x,0.5\n2,3,y,4\n", {}, WEIGHED),
    ("p1 p2 score\n1 2 0.5\n2 3 4\n", {"ends": "p1,p2", "weight": "score"}, WEIGHED),
    ("drug,disease,weight\n1,2,0.5\n2,3,4\n", {"bipartite": False}, WEIGHED),
    ("protein1 protein2 score\n1 2 0.5\n2 3 4\n", {"weight": 3}, WEIGHED),
    ('{"a": 1, "b": 2, "weight": 0.5}\n{"a": 2, "b": 3, "weight": 4}\n', {"ends": "a,b"}, WEIGHED),
    ("1 2 3 4\n2 1 3\n3 1 2 4\n4 1 3\n", {"adjacency": True}, LISTED),
    ("# lists\n1: [2, 3, 4]\n2: [3]\n3: [4]\n4: []\n", {"adjacency": True}, LISTED),
    ("a\tb,c\nb\tc\n", {"adjacency": True}, [("a", "b"), ("a", "c"), ("b", "c")]),
]


@pytest.mark.parametrize("chunk", [5, 1 << 20])
@pytest.mark.parametrize(("text", "options", "edges"), READ)
def test_a_published_list_gives_the_walks_of_its_edges(text, options, edges, chunk, monkeypatch):
    monkeypatch.setattr(reading, "CHUNK_BYTES", chunk if text[0] != "{" else 1 << 20)
    clean = {"weight": 3} if len(edges[0]) == 3 else {}
    assert walks_of(write("edges", text), **options) == walks_of(edges, **clean)


RING = "".join(f"{a} {b}\n" for a, b in zip("abcdefghijkl", "bcdefghijkla", strict=True))
REFUSED = [
    ("id,source,target\n0,1,2\n1,2,3\n", {}, "ends='source,target'"),
    (",source,target\n0,1,2\n1,2,3\n", {"weight": "none"}, "ends='source,target'"),
    ('{"a": 1, "b": 2}\n', {}, "needs `ends`"),
    ("1 2 3 4\n2 1 3\n3 1 2 4\n4 1 3\n", {"weight": "none"}, "line 2: .*`adjacency`"),
    ("1 2 3\n2 1 3\n3 1 2\n", {}, "`weight='3'`.*`weight='none'`.*`adjacency`"),
    ("a\tlikes\tb\nb\tlikes\tc\n", {}, "ends='1,3'"),
    ("e 1 2\ne 2 3\n", {"weight": "none"}, "ends='2,3'"),
    ("from,to,time\n1,2,9\n2,3,9\n", {"ends": "from,to"}, "`weight='time'`"),
    ("protein1 protein2 combined_score\nA B 5\n", {}, "`weight='combined_score'`"),
    ("1\t2\t1,000\n2\t3\t2,500\n", {"weight": 3}, "line 1: .*not a number"),
    ("1;2;0,5\n2;3;2.500\n", {"weight": 3}, "line 2: .*not a number"),
    ("1 2\n" * 30_000 + "2 3 4\n", {}, "line 30001: '2 3 4' does not have 2 fields"),
    ("a\tb\n" * 30_000 + "b c\n", {}, "line 30001: 'b c' does not have 2 fields"),
    ("a b NA\nc d 1\n", {"weight": 3}, "line 1: .*not a number"),
    ("1 2:0.5 3:0.7\n", {"adjacency": True}, "an adjacency list with weights"),
    ('a,b\nb,"c\nc,d\n', {}, "line 2: .*quote"),
    ("ann bob\n#x cy\nbob cy\n", {}, "line 2: .*a comment or an edge"),
    ("drug disease\n" + RING, {}, "`header`.*`header=False`"),
    ("起点,终点\n北京,上海\n上海,广州\n", {}, "`header`.*`header=False`"),
    ("ann likes bob\n" + RING.replace(" ", " is "), {"ends": "1,3"}, "`header=False`"),
    (BANNER.format("pattern") + "1 2\n", {}, "declares 2 entries, but has 1"),
    (BANNER.format("pattern") + "1 2\n", {"reading": {"skip_bad_rows": True}}, "cut short"),
    (BANNER.format("complex") + "1 2 1 1\n2 3 1 1\n", {}, "complex values"),
    ("% asym dynamic\n1 2 1 5\n1 2 -1 6\n", {}, "come and go"),
    ("% asym weighted\n1 2 5\n2 3 1\n", {}, "`weight='3'`"),
    ("#made by NetworkX\na 2\nb {}\nc {}\nb 1\nc {}\n", {}, "multiline"),
    ("a 2\nb {'weight': 4}\nc {}\nb 1\nc {}\n", {"adjacency": True}, "multiline"),
    ("(1, 2)\n(2, 3)\n", {}, "without brackets"),
    ("1 2\n2 3\n", {"ends": "from,to"}, "no field named 'from'; it has no header"),
    ("user,item\n1,1\n1,2\n2,3\n", {"ends": "user,item"}, "user 1 and item 1.*`bipartite`"),
    ("userId,movieId\n1,1\n1,2\n2,3\n", {}, "`bipartite`"),
    ("# user item\n1 1\n1 2\n2 3\n", {}, "`bipartite`"),
    ("%%MatrixMarket matrix array real general\n2 2\n1\n0\n0\n1\n", {}, "dense"),
]


@pytest.mark.parametrize(("text", "options", "cure"), REFUSED, ids=range(len(REFUSED)))
def test_a_doubtful_list_is_refused_with_its_cure(text, options, cure):
    with pytest.raises(w2vcli.W2VError, match=cure):
        walks_of(write("edges", text), **options)


def test_the_cures_for_a_doubtful_header_work():
    write("e.txt", "drug disease\n" + RING)
    assert walks_of("e.txt", ends="drug,disease") == walks_of(write("ring.txt", RING))
    assert walks_of("e.txt", reading={"header": True}) == walks_of("ring.txt")
    assert len(walks_of("e.txt", ends="1,2", walks=1)) == 14
    assert len(walks_of("e.txt", reading={"header": False}, walks=1)) == 14


def test_a_first_edge_may_have_its_names_again_only_far_below():
    chain = "".join(f"{'x' * n}a {'x' * n}b\n{'x' * n}b {'x' * n}c\n" for n in range(1, 400))
    assert "ann" in nodes_of(write("e.txt", f"ann bob\n{chain}bob xa\n"), walks=1, walk_length=2)


@pytest.mark.parametrize("symmetry", ["symmetric", "general"])
@pytest.mark.parametrize("directed", [True, False])
def test_matrix_market_gives_the_graph_of_the_matrix(symmetry, directed):
    matrix = sparse.coo_array(([2, 2, 5, 5], ([0, 1, 1, 2], [1, 0, 2, 1])), shape=(5, 5))
    mmwrite("m.mtx", matrix, symmetry=symmetry)
    walks = walks_of("m.mtx", directed=directed, walks=300, walk_length=2)
    with pytest.warns(w2vcli.W2VWarning, match="2 node.*'4', '5'"):
        w2vcli.train("m.mtx", graph=True, directed=directed, size=4)
    assert 0.6 < np.mean([walk[1] == "3" for walk in walks if walk[0] == "2"]) < 0.82


def test_konect_is_read_by_its_own_rules():
    write("out.a", "% bip positive\n% 3 77 77\n1 1 2\n1 2 1\n2 1 4\n")
    assert walks_of("out.a") == walks_of(
        [(1, 1, 2), (1, 2, 1), (2, 1, 4)], weight=3, bipartite=True
    )
    write("out.b", "% sym unweighted\n1 2\n")
    assert walks_of("out.b", directed=True) == walks_of([(1, 2), (2, 1)], directed=True)


def test_networkx_graphs_and_their_files():
    graph = nx.Graph([(1, 2, {"meta": {"weight": 99}, "weight": 0.5}), (2, 3, {"weight": 4})])
    nx.write_edgelist(graph, "e.txt", delimiter="|")
    assert walks_of("e.txt") == walks_of(graph) == walks_of(WEIGHED, weight=3)
    assert walks_of(graph.edges) == walks_of(nx.MultiGraph(graph).edges) == walks_of(PATH)
    graph.add_node(9)
    assert any(walk[:2] == ["3", "2"] for walk in walks_of(graph, directed=True))
    with pytest.warns(w2vcli.W2VWarning, match="1 node.*'9'"):
        w2vcli.train(graph, graph=True, size=4)


def nodes_of(edges, **options):
    return sorted({node for walk in walks_of(edges, **options) for node in walk})


def test_two_sides_stay_apart():
    write("r.csv", "user,item\n1,1\n1,2\n2,3\n")
    named, numbered = "item:1 item:2 item:3 user:1 user:2", "1:1 1:2 2:1 2:2 2:3"
    assert nodes_of("r.csv", bipartite=True) == named.split()
    assert nodes_of(pd.read_csv("r.csv"), ends="user,item", bipartite=True) == named.split()
    assert nodes_of("r.csv", bipartite=False) == ["1", "2", "3"]
    write("swapped.csv", "item,user\n3,2\n")
    assert nodes_of(["r.csv", "swapped.csv"], bipartite=True) == named.split()
    assert (
        nodes_of(write("out.r", "% bip unweighted\n% 3 2 3\n1 1\n1 2\n2 3\n")) == numbered.split()
    )
    assert nodes_of([[1, 1, 2], [2, 3]], adjacency=True, bipartite=True) == numbered.split()
    assert nodes_of(sparse.csr_array([[1, 1, 0], [0, 0, 1]])) == ["1:0", "1:1", "2:0", "2:1", "2:2"]


def test_arrays_and_sparse_matrices_are_edges():
    sources, targets = np.arange(20), (np.arange(20) + 1) % 20
    ring = walks_of(list(zip(sources, targets, strict=True)))
    assert walks_of(np.array([sources, targets])) == walks_of((sources, targets)) == ring
    assert walks_of(np.array([sources, targets, np.ones(20)]), weight="none") == ring
    with pytest.raises(w2vcli.W2VError, match="dense matrix"):
        walks_of(np.eye(20), weight="none")
    for kind in (sparse.coo_matrix, sparse.csr_array):
        assert walks_of(kind((np.ones(20), (sources, targets)))) == ring
    weighed = sparse.coo_array(([0.5, 4], ([1, 2], [2, 3])), shape=(4, 4))
    assert walks_of(weighed) == walks_of([*WEIGHED, (0, 0, 1)], weight=3)


def test_a_typed_tables_other_columns_follow_the_same_rules():
    with pytest.raises(w2vcli.W2VError, match="`weight='strength'`"):
        walks_of(FRAME, ends="from,to")
    named = FRAME.rename(columns={"strength": "weight"})
    assert walks_of(named, ends="from,to") == walks_of(EDGES, weight=3)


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
        ["--graph", "--adjacency", "--ends", "1,2"],
        ["--bipartite"],
        ["--graph", "--smooth", 2],
        ["--graph", "--field", "a"],
        ["--graph", "--tokenize", "words"],
        ["--graph", "--hold-out-last"],
        ["--graph", "--validate", "e.txt"],
    ],
)
def test_bad_usage_names_the_option(options):
    flag = next(option for option in options if option != "--graph")
    assert flag in refusal("train", write("e.txt", "a b\n"), "-o", "v.bin", *options, status=2)
