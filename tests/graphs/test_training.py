"""train --graph."""

from pathlib import Path

import pandas as pd
import pytest

import w2vcli
from tests.support import SCRIPTS, W2V, as_text, communities, refusal, run, w2v, w2v_json, write
from w2vcli.config.presets import GRAPH_DEFAULTS

EDGES = communities()
SMALL = {"graph": True, "size": 16, "walks": 4, "walk_length": 30}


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
    one, many = (w2vcli.train(EDGES, threads=threads, **options) for threads in (1, 3))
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
    assert w2vcli.train(EDGES, from_=old).settings.ends is None
    assert not w2vcli.train([list(EDGES[0]) * 9] * 9, from_=old, graph=False).settings.graph


def test_ranks_share_the_walks():
    write("e.txt", as_text(EDGES))
    command = "train", "e.txt", "--graph", "--mpi", "--iter", 2, "--size", 16, "-o", "m.w2v"
    run([SCRIPTS / "mpiexec", "-n", "2", *W2V], *command)
    model = w2vcli.load("m.w2v")
    assert purity(model) > 0.95
    assert (model.counts == w2vcli.train(EDGES, graph=True, size=1).counts).all()


def test_walks_that_no_disk_can_hold_are_refused_at_once():
    options = "--graph", "--walks", 10**6, "--walk-length", 10**6, "-o", "v.bin"
    assert "lower --walks" in refusal("train", write("e.txt", as_text(EDGES)), *options)
