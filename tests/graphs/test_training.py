"""train --graph."""

import resource
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import w2vcli
from tests.support import SCRIPTS, W2V, as_text, communities, refusal, run, w2v, w2v_json, write
from w2vcli.config.presets import GRAPH_DEFAULTS

EDGES = communities()
SMALL = {"graph": True, "size": 16, "walks": 4, "walk_length": 30, "threads": 1}


def purity(model):
    """The share of nodes whose nearest neighbour is in their own group."""
    return sum(near[0][0][:2] == node[:2] for node, near in model.neighbor_table(n=1)) / len(model)


@pytest.mark.parametrize("options", [{}, {"q": 0.5, "threads": 3}, {"cbow": True, "iter": 3}])
def test_nodes_lie_among_their_community(options):
    model = w2vcli.train(EDGES, **SMALL | options)
    assert len(model) == 120 and purity(model) > 0.95


def test_the_command_has_defaults_for_graphs_and_given_options_win():
    write("e.txt", as_text([*EDGES, EDGES[0], ("lonely", "lonely")]))
    done = w2v("train", "e.txt", "--graph", "--window", 3, "-o", "m.w2v")
    assert f"{len(EDGES)} edges; 2 more row(s)" in done.err and "--preset" not in done.err
    assert "no walk came to 1 node(s)" in done.err and "'lonely'" in done.err
    facts = w2v_json("info", "m.w2v")
    expected = GRAPH_DEFAULTS.options | {"window": 3, "graph": True}
    assert expected.items() <= (facts["settings"] | {"min_count": facts["min_count"]}).items()
    assert (facts["vocab_size"], facts["tokens"]) == (121, 120 * 10 * 80)
    summary = w2v_json("train", "-", "--graph", "-o", "v.bin", stdin=Path("e.txt").read_bytes())
    assert (summary["edges"], summary["nodes_untrained"]) == (len(EDGES), 1)


@pytest.mark.filterwarnings("ignore:no walk came")
def test_untrained_nodes_are_those_whose_rows_never_moved():
    options = SMALL | {"directed": True, "iter": 3, "threads": 1, "checkpoint": "c.w2v"}
    star = [("hub", leaf) for leaf in range(30)]
    model = w2vcli.train(star, **options)
    untrained = (~model._model.outputs.any(axis=1)).sum()
    assert 15 < model.summary["nodes_untrained"] == untrained < 26 and len(model) == 31
    assert w2vcli.train(star, **options).summary["nodes_untrained"] == untrained


def test_reproducible_runs_agree_on_any_number_of_threads():
    options = SMALL | {"reproducible": True, "iter": 2, "p": 0.5, "walks": 40}
    one, many = (w2vcli.train(EDGES, **options | {"threads": n}) for n in (1, 3))
    assert one.matrix.tobytes() == many.matrix.tobytes()


def test_a_checkpoint_resumes_with_the_walks_of_its_epoch():
    def interrupt(record):
        if record.epoch == 2:
            raise KeyboardInterrupt

    options = SMALL | {"iter": 4, "threads": 1, "q": 2}
    unbroken = w2vcli.train(EDGES, **options)
    with pytest.raises(KeyboardInterrupt):
        w2vcli.train(EDGES, checkpoint="c.w2v", callback=interrupt, **options)
    for other, complaint in (((EDGES[:-1], 2), "another corpus"), ((EDGES, 3), "`q` was")):
        with pytest.raises(w2vcli.W2VError, match=complaint):
            w2vcli.train(other[0], checkpoint="c.w2v", **options | {"q": other[1]})
    resumed = w2vcli.train(EDGES, checkpoint="c.w2v", **options)
    assert resumed.matrix.tobytes() == unbroken.matrix.tobytes()


def test_going_on_inherits_the_walks_and_a_tables_columns():
    table = pd.DataFrame([(*edge, 2) for edge in EDGES], columns=["a", "b", "w"])
    old = w2vcli.train(table, ends="a,b", weight="w", p=0.5, **SMALL)
    table.loc[len(table)] = "new", "g0_1", 1
    new = w2vcli.train(table, from_=old)
    assert new.settings == old.settings and new.words == [*old.words, "new"]
    assert w2vcli.train(EDGES, from_=old).summary["edges"] == len(EDGES)
    assert not w2vcli.train([list(EDGES[0]) * 9] * 9, from_=old, graph=False).settings.graph


def test_ranks_share_the_walks():
    write("e.txt", as_text(EDGES))
    command = "train", "e.txt", "--graph", "--mpi", "--iter", 2, "--size", 16, "-o", "m.w2v"
    run([SCRIPTS / "mpiexec", "-n", "2", *W2V], *command, "--threads", 1)
    model = w2vcli.load("m.w2v")
    assert purity(model) > 0.95
    assert (model.counts == w2vcli.train(EDGES, graph=True, size=1).counts).all()


def test_walks_that_no_disk_can_hold_are_refused_at_once():
    options = "--graph", "--walks", 10**6, "--walk-length", 10**6, "-o", "v.bin"
    assert "lower --walks" in refusal("train", write("e.txt", as_text(EDGES)), *options)


def test_a_model_that_no_memory_can_hold_is_refused_before_the_walks():
    write("e.txt", "".join(f"{n} {n + 1}\n" for n in range(20_000)))
    options = "--graph", "--size", 50_000, "--walks", 10**6, "-o", "v.bin"
    assert "lower --size" in refusal("train", "e.txt", *options, limit=(resource.RLIMIT_AS, 2**31))


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.mark.parametrize("share", [0.5, 1])
def test_smoothing_mixes_in_two_steps_and_leaves_predictions_alone(share):
    edges = [(a, b, 1 + len(a + b) % 3) for a, b in EDGES]
    plain, smooth = (w2vcli.train(edges, weight=3, smooth=s, **SMALL) for s in (0, share))
    links = np.zeros((120, 120))
    for a, b, weight in edges:
        links[plain.index[a], plain.index[b]] = links[plain.index[b], plain.index[a]] = weight
    own = unit(plain.matrix - plain.matrix.mean(axis=0))
    step = links / np.cbrt(plain.counts)
    expected = (1 - share) * own + share * unit(step @ unit(step @ own))
    expected -= expected.mean(axis=0)
    smooth.save(["m.w2v", "v.bin"])
    for vectors in (smooth, w2vcli.load("m.w2v"), w2vcli.load("v.bin"), w2vcli.export("m.w2v")):
        assert vectors.matrix == pytest.approx(2 * expected, abs=1e-4)
    assert w2vcli.load("m.w2v").predict("g0_1", edges=EDGES) == plain.predict("g0_1", edges=EDGES)


CLIQUES = [(f"{g}{a}", f"{g}{b}") for g in "abc" for a in range(8) for b in range(a)]
ADDED = [("new", "a1"), ("new", "a2"), ("new", "a3"), ("newer", "new")]


@pytest.mark.parametrize("start", ["old.w2v", "old.bin"])
@pytest.mark.parametrize("smooth", [0, 0.5])
@pytest.mark.parametrize("freeze", [False, True])
@pytest.mark.parametrize("edges", [ADDED, CLIQUES + ADDED], ids=["new edges", "all edges"])
def test_a_new_node_ends_among_its_neighbours(edges, freeze, smooth, start):
    old = w2vcli.train(CLIQUES, ["old.w2v", "old.bin"], graph=True, smooth=smooth, threads=1)
    new = w2vcli.train(edges, graph=True, from_=start, freeze=freeze, threads=1)
    for node in ("new", "newer"):
        assert {word[0] for word, _ in old.neighbors(new[node], n=8)} == {"a"}
    assert new.similarity("new", "a1") > 0.5
    if freeze or edges is ADDED:
        assert (new.matrix[: len(old)] == old.matrix).all()
    assert (unit(new[old.words]) * unit(old.matrix)).sum(axis=1).min() > 0.8
    if start == "old.w2v":
        assert {word[0] for word, _ in new.predict("b1", n=8, keep_seen=True)} == {"b"}


def test_a_few_edges_between_earlier_nodes_are_refused():
    old = w2vcli.train(CLIQUES, graph=True, threads=1)
    with pytest.raises(w2vcli.W2VError, match=r"give all edges.*`alpha`"):
        w2vcli.train([("a1", "b1")], from_=old)
    assert w2vcli.train([("a1", "b1")], from_=old, alpha=0.01, threads=1).similarity("a1", "b1") > 0
    with pytest.raises(w2vcli.SettingsError, match="another `smooth`"):
        w2vcli.train(ADDED, from_=old, smooth=0)


def test_going_on_inherits_min_count_and_the_sides():
    write("r.csv", "user,item\n" + "".join(f"{n % 7},{n % 5}\n" for n in range(20)))
    w2v("train", "r.csv", "--graph", "--bipartite", "--min-count", 3, "-o", "old.w2v")
    w2v("train", write("add.txt", "9 1\n9 2\n"), "--from", "old.w2v", "-o", "new.w2v")
    facts = w2v_json("info", "new.w2v")
    assert (facts["min_count"], facts["sides"], facts["edges"]) == (3, ["user", "item"], 22)
    assert w2vcli.load("new.w2v").words[12:] == ["user:9"]
    assert "is bipartite" in refusal(
        "train", "r.csv", "--from", "old.w2v", "--no-bipartite", "-o", "-"
    )


@pytest.mark.parametrize("size", [20, 60])
def test_a_directed_model_predicts_forward(size):
    ring = [(n, (n + 1) % size) for n in range(size)]
    model = w2vcli.train(ring, graph=True, directed=True, threads=1)
    answers = [node for node, _ in model.predict(10, keep_seen=True) if node != "10"]
    assert answers[0] == "11" and "9" not in answers


@pytest.mark.filterwarnings("ignore:no walk came")
def test_directed_walks_that_end_early_get_more_epochs():
    model = w2vcli.train(EDGES, graph=True, directed=True, threads=1)  # Edges lead to later nodes.
    assert model.settings.epochs > 5 and purity(model) > 0.9
    assert w2vcli.train(EDGES, graph=True, directed=True, iter=1).settings.epochs == 1


def test_messages_speak_of_nodes_and_edges():
    first = w2v("train", write("e.txt", as_text(EDGES)), "--graph", "-o", "old.w2v").err
    more = w2v("train", write("n.txt", "new g0_1\n"), "--from", "old.w2v", "-o", "new.w2v").err
    assert "120 nodes, 96,000 walk steps" in first and "added 1 new node(s)" in more
    assert "word" not in first + more and "token" not in first + more
