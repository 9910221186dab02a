"""predict and evaluate on a graph."""

import math
import re
from collections import defaultdict

import numpy as np
import pytest

import w2vcli
from tests.support import as_text, communities, refusal, w2v, w2v_json, write
from w2vcli.corpus.graphs.edges import EdgeList, Edges
from w2vcli.corpus.graphs.hold_out import hide_edges

EDGES = communities()
KINDS = {"plain": {}, "directed": {"directed": True}, "two sides": {"bipartite": True}}
pytestmark = pytest.mark.filterwarnings("ignore:no walk came")


def trained(edges=EDGES, **options):
    return w2vcli.train(edges, graph=True, threads=1, **{"hold_out_edges": 0.2} | options)


def hidden_from(model, edges):
    nodes = sorted({node for edge in edges for node in edge})
    ends = np.array([[nodes.index(node) for node in edge] for edge in edges], np.uint32)
    listed = EdgeList(nodes, [Edges(*ends.T, np.empty(0, np.float32))], model._model.sides)
    found = hide_edges(listed, model.settings.hold_out_edges, model.settings)
    return sorted((nodes[a], nodes[b]) for a, b in found)


def test_the_ends_and_the_seed_alone_choose_the_hidden_edges():
    model = trained()
    hidden = hidden_from(model, EDGES)
    assert len(hidden) == pytest.approx(0.2 * len(EDGES), rel=0.25)
    assert model.summary["edges"] == len(EDGES) - len(hidden)
    assert hidden_from(model, [edge[::-1] for edge in EDGES[::-1]] + EDGES) == hidden
    assert hidden_from(trained(seed=2), EDGES) != hidden


@pytest.mark.parametrize("kind", KINDS)
def test_evaluate_equals_a_count_over_predict_and_over_common_neighbours(kind):
    has_sides, is_directed = kind == "two sides", kind == "directed"
    model = trained(**KINDS[kind])
    named = {(f"1:{a}", f"2:{b}") if has_sides else (a, b): (a, b) for a, b in EDGES}
    hidden = hidden_from(model, list(named))
    kept = [edge for edge in named if edge not in hidden and edge[::-1] not in hidden]
    near, degree = defaultdict(set), defaultdict(int)
    for a, b in kept:
        near[a].add(b)
        near[b].update([] if is_directed else [a])
        degree[a], degree[b] = degree[a] + 1, degree[b] + 1

    def hit_rate(blend):
        table = model.prediction_table([named[edge] for edge in kept], blend=blend)
        lists = {one.id: [node for node, _ in one.results] for one in table}
        for node, found in lists.items():
            assert not {node, *near[node]} & set(found)
            assert not (has_sides and any(other[0] == node[0] for other in found))
        return np.mean([b in lists.get(a, ()) for a, b in hidden]), lists

    result = w2vcli.evaluate(model, EDGES, threads=3)
    half = w2vcli.evaluate(model, EDGES, blend=0.5)
    assert result.total == len(hidden) and result.hit_rate == pytest.approx(
        hit_rate(0)[0], abs=0.03
    )
    assert half.hit_rate == pytest.approx(hit_rate(0.5)[0], abs=0.03)
    counted, lists = hit_rate(1)
    assert result.baselines["cooccurrence"].hit_rate == pytest.approx(counted, abs=0.03)
    node = kept[0][0]
    paths = dict.fromkeys(near[node], 1)
    for _ in range(1 + has_sides):
        before, paths = paths, defaultdict(float)
        for via in before:
            for other in near[via]:
                paths[other] += before[via] / math.log(max(degree[via], 2))
    best = sorted((paths[n] for n in paths if n != node and n not in near[node]), reverse=True)
    assert [paths[other] for other in lists[node][:3]] == pytest.approx(best[:3])
    assert result.hit_rate > 1.5 * result.baselines["popularity"].hit_rate
    assert result.auc > 0.75 and (kind != "plain" or result.baselines["popularity"].auc < 0.6)


def test_the_commands_read_edges_in_any_layout():
    trained(output="m.w2v")
    write("e.txt", as_text(EDGES))
    write("e.csv", "id,a,b\n" + "".join(f"{n},{a},{b}\n" for n, (a, b) in enumerate(EDGES)))
    result = w2v_json("evaluate", "m.w2v", "e.txt")
    assert w2v_json("evaluate", "m.w2v", "e.csv", "--ends", "a,b")["auc"] == result["auc"]
    assert f"{result['auc']:.3f}" in w2v("evaluate", "m.w2v", "e.txt").out
    assert len(w2v("predict", "m.w2v", "--corpus", "e.txt", "-n", 2).out.splitlines()) == 240
    assert "use evaluate" in refusal("diagnose", "m.w2v", "e.txt")
    assert "--decay" in refusal("evaluate", "m.w2v", "e.txt", "--decay", 1, status=2)


def test_evaluate_says_that_its_count_of_edges_includes_untrained_nodes():
    # A leaf is untrained if its only edge is hidden.
    edges = EDGES + [(EDGES[n][0], f"leaf{n}") for n in range(40)]
    model = trained(edges, output="m.w2v")
    assert model.summary["nodes_untrained"] > 0
    command, hidden = ("evaluate", "m.w2v", "e.txt"), len(hidden_from(model, edges))
    write("e.txt", as_text(edges))
    result = w2v_json(*command)
    assert result["total"] == result["answered"] == hidden
    assert (
        f"{hidden} hidden edges; {hidden} of them have both nodes in the model's vocabulary, "
        "which includes any untrained nodes."
    ) in w2v(*command).out.splitlines()


def test_a_model_that_has_seen_the_edges_is_refused():
    whole, clean = trained(hold_out_edges=0), trained()
    for model in (whole, trained(from_=whole), trained(from_=clean, seed=2)):
        with pytest.raises(w2vcli.W2VError, match=r"`hold_out_edges=0\.1`.*`allow_leak`"):
            w2vcli.evaluate(model, EDGES)
    assert "too high" in w2vcli.evaluate(whole, EDGES, allow_leak=True).verdict
    assert "too high" not in w2vcli.evaluate(trained(from_=clean), EDGES).verdict


def test_a_node_of_one_side_is_answered_from_the_other():
    model = trained(bipartite=True, hold_out_edges=0)
    table = model.prediction_table(keep_seen=True)
    assert all(node[0] != one.id[0] for one in table for node, _ in one.results)
    answers = [node for node, _ in model.predict("1:g0_1", n=1000, keep_seen=True)]
    assert answers[0][:4] == "2:g0" and set(answers) == {node for node in model if node[0] == "2"}


def test_an_unknown_node_is_answered_by_counting_or_by_the_fallback():
    model, edges = trained(), [*EDGES, ("new", "g2_1"), ("new", "g2_2")]

    def answers(**options):
        return next(
            one.results for one in model.prediction_table(edges, **options) if one.id == "new"
        )

    assert {node[:2] for node, _ in answers(blend=0.5, n=5)} == {"g2"}
    with pytest.warns(w2vcli.W2VWarning):
        assert answers() == [] and len(answers(fallback=True)) == 10


def test_neighbors_stay_on_the_side_of_the_query():
    model = trained(bipartite=True, hold_out_edges=0, output="m.w2v")
    seconds = {node for node in model if node[0] == "2"} - {"2:g0_21"}
    [answer] = w2v_json("neighbors", "m.w2v", "2:g0_21", "-n", 1000, "--min-count", 1)
    assert {near["word"] for near in answer["results"]} == seconds
    for answer in w2v_json("neighbors", "m.w2v", "--all"):
        assert {near["word"][0] for near in answer["results"]} == {answer["query"][0][0]}
    assert [node for node, _ in model.neighbors("2:g0_21", candidates=["1:g0_2"])] == ["1:g0_2"]


@pytest.mark.parametrize("flags", [[], ["--blend", 0.5]])
def test_predict_lists_the_new_links_of_some_nodes(flags):
    trained(output="m.w2v", hold_out_edges=0)
    write("e.txt", as_text(EDGES))
    table = w2v_json("predict", "m.w2v", "--corpus", "e.txt", *flags)
    lists = {one["id"]: [answer["word"] for answer in one["results"]] for one in table}
    ask = "predict", "m.w2v", "--edges", "e.txt", *flags
    for answers in (w2v_json(*ask, "g0_1", "g2_3"), w2v_json(*ask, stdin="g0_1\nnone\ng2_3\n")):
        assert [one["query"] for one in answers] == [["g0_1"], ["g2_3"]]
        for one in answers:
            assert [answer["word"] for answer in one["results"]] == lists[one["query"][0]]
    assert w2v_json(*ask, "--all") == table
    assert "'none' is not in" in refusal(*ask, "none")


def test_known_links_are_answers_only_on_request(model):
    graph = trained(output="g.w2v", hold_out_edges=0)
    for query in ("g0_1", "--all"):
        assert "--edges" in refusal("predict", "g.w2v", query, status=2)
    linked = {node for edge in EDGES if "g0_1" in edge for node in edge}
    assert linked & set(dict(graph.predict("g0_1", keep_seen=True)))
    assert not linked & set(dict(graph.predict("g0_1", n=1000, edges=EDGES)))
    write("e.txt", as_text(EDGES))
    assert "model of a graph" in refusal("predict", model, "w0_0", "--edges", "e.txt", status=2)


def test_messages_about_a_graph_speak_of_nodes():
    trained(output="m.w2v")
    done = w2v("predict", "m.w2v", "--corpus", write("e.txt", as_text([*EDGES, ("new", "g0_1")])))
    assert "1 of 121 nodes" in done.err and not re.search("token|histor|word", done.err)
