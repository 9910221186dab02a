"""A word that training has learned nothing about has a row of zeros, and is never an answer."""

import numpy as np
import pandas as pd
import pytest

import w2vcli
from tests.support import communities, refusal, w2v, write

RANDOM = np.random.default_rng(0)
USERS = [[f"{'ab'[user % 2]}{item}" for item in RANDOM.choice(8, 4, False)] for user in range(300)]
LONE = {"lone1", "lone2", "lone3"}
TABLE = pd.DataFrame(
    [(f"{brand}{item}", brand) for brand in "ab" for item in range(9)]
    + [("lone1", "c"), ("lone2", "c"), ("lone3", None)],
    columns=["item", "brand"],
)
OPTIONS = {"preset": "items", "size": 8, "iter": 2, "next_epochs": 1, "threads": 1}
EDGES = [*communities(), ("lone1", "lone1")]
GRAPH = {"graph": True, "size": 16, "walks": 3, "threads": 1}
ALL = 1000

pytestmark = pytest.mark.filterwarnings("ignore::w2vcli.W2VWarning")


@pytest.fixture
def model():
    return w2vcli.train(USERS, "m.w2v", features=TABLE, **OPTIONS)


def words(ranking):
    return {word for word, _ in ranking}


def zeros(vectors):
    return {word for word in vectors if not vectors[word].any()}


@pytest.mark.parametrize("table", [TABLE, TABLE.assign(shop="ours")], ids=["plain", "a constant"])
def test_an_item_with_no_telling_feature_is_untrained(table):
    with pytest.warns(w2vcli.W2VWarning, match="3 token.*untrained.*'lone1'"):
        model = w2vcli.train(USERS, features=table, **OPTIONS)
    assert zeros(model) == LONE and model.summary["from_features"] == 2
    assert w2vcli.info(model)["zero_rows"] == 3


@pytest.mark.parametrize(
    ("path", "options"),
    [
        ("copy.w2v", {}),
        ("v.bin", {}),
        ("v.txt", {"center": True}),
        ("v.npy", {"whiten": True, "normalize": True}),
        ("v.parquet", {"matrix": "sum"}),
        ("small.w2v", {"dtype": "int8", "size": 4}),
    ],
)
def test_an_untrained_word_is_no_neighbour_in_any_file(model, path, options):
    w2vcli.export("m.w2v", path, **options)
    vectors = w2vcli.load(path)
    others = set(model.words) - LONE - {"a0"}
    assert words(vectors.neighbors("a0", ALL)) == others
    assert words(vectors.neighbors("a0", candidates=["lone1", "b0"])) == {"b0"}
    table = dict(vectors.neighbor_table(n=ALL))
    assert words(table["a0"]) == others and table["lone1"] == []
    for method in ("add", "mul"):
        assert words(vectors.analogy("a0", "a1", "b0", ALL, method=method)) == others - {"a1", "b0"}
    for query in (
        lambda: vectors.neighbors("lone1"),
        lambda: vectors.analogy("a0", "lone1", "b0"),
        lambda: vectors.similarity("a0", "lone1"),
    ):
        with pytest.raises(w2vcli.W2VError, match="'lone1' is untrained"):
            query()


def test_an_untrained_item_is_never_predicted(model):
    trained = set(model.words) - LONE
    assert words(model.predict("a0", n=ALL, keep_seen=True)) == trained
    assert words(model.predict("unknown", n=ALL, fallback=True)) == trained
    for ranking in model.paraphrase("a0", "a1", n=ALL):
        assert words(ranking) == trained - {"a0", "a1"}
    for blend in (None, 0.5, 1):
        table = model.prediction_table([*USERS, ["a0", "lone1"]], ALL, blend=blend)
        assert {word for one in table for word in words(one.results)} == trained
    assert {one.id for one in model.prediction_table()} == trained
    assert set(w2vcli.export(model, matrix="next")) == trained


def test_an_untrained_item_is_no_history(model):
    for command in ("predict", "neighbors"):
        assert "'lone1' is untrained" in refusal(command, "m.w2v", "lone1")
    assert "3 untrained" in w2v("neighbors", "m.w2v", "--all").err
    with pytest.warns(w2vcli.W2VWarning, match="untrained.*'lone1'"):
        assert model.predict("a0", "lone1") == model.predict("a0")
    assert next(model.prediction_table([["lone1"]])).results == []


def test_test_sets_count_an_untrained_word_as_unknown(model):
    questions = write("q.txt", ": all\na0 a1 b0 b1\na0 a1 b0 lone1\n")
    assert model.score_analogies(questions).answered == 1
    pairs = write("p.txt", "a0 a1 9\na0 b0 1\na1 a2 8\na0 lone1 5\n")
    assert model.score_pairs(pairs).answered == 3


@pytest.mark.parametrize("start", ["m.w2v", "m.bin"])
def test_continued_training_trains_an_item_once_it_has_events_or_features(model, start):
    model.save("m.bin")
    users = USERS + [["a0", "lone1", "a1"]] * 20
    table = TABLE.assign(brand=[*TABLE.brand[:-3], None, "b", None])
    new = w2vcli.train(users, from_=start, features=table, **OPTIONS)
    assert zeros(new) == {"lone3"}
    assert [new.neighbors(item)[0][0][0] for item in ("lone1", "lone2")] == ["a", "b"]
    # Plain vectors have no counts, so every row that is not zeros passes for trained.
    assert new.summary["from_features"] == {"m.w2v": 3, "m.bin": 1}[start]
    assert zeros(w2vcli.train(USERS, from_=start, **OPTIONS)) == LONE


@pytest.mark.parametrize("options", [{}, {"smooth": 0}, {"objective": "hs"}])
def test_a_node_that_no_walk_reaches_is_untrained(options):
    graph = w2vcli.train(EDGES, "g.bin", **GRAPH | options)
    assert zeros(graph) == zeros(w2vcli.load("g.bin")) == {"lone1"}
    for blend in (None, 0.5):
        assert "lone1" not in words(graph.link_predictor(EDGES, ALL, blend=blend)("g0_1"))
    with pytest.raises(w2vcli.W2VError, match="'lone1' is untrained"):
        graph.predict("lone1", edges=EDGES)


def test_a_node_stays_untrained_until_it_has_an_edge():
    old = w2vcli.train(EDGES, **GRAPH)
    again = w2vcli.train(EDGES, from_=old, threads=1)
    assert zeros(again) == {"lone1"} and again.summary["nodes_untrained"] == 1
    linked = w2vcli.train([*EDGES, ("lone1", "g2_1"), ("lone1", "g2_2")], from_=old, threads=1)
    assert not zeros(linked) and linked.neighbors("lone1")[0][0].startswith("g2")


def test_only_the_nodes_that_no_epoch_reaches_are_untrained():
    star = [("hub", f"leaf{leaf}") for leaf in range(30)]
    graph = w2vcli.train(star, graph=True, directed=True, iter=3, threads=1)
    assert len(zeros(graph)) == graph.summary["nodes_untrained"] < (graph.counts == 0).sum()


def test_features_train_a_node_that_no_walk_reaches():
    table = pd.DataFrame({"node": ["g0_1", "g1_1", "lone1"], "kind": ["a", "b", "a"]})
    for start in (None, w2vcli.train(EDGES, **GRAPH)):
        graph = w2vcli.train(EDGES, features=table, from_=start, **GRAPH)
        assert not zeros(graph) and graph.summary["nodes_untrained"] == 0
