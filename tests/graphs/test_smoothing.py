"""The default smoothing of a graph helps whether or not linked nodes are alike."""

import numpy as np
import pytest

import w2vcli
from tests.support import communities, write

GROUPS, NODES = 4, 600
OPTIONS = {"graph": True, "threads": 1, "seed": 1}
SAME_GROUP = np.eye(GROUPS)


def block_model(chances):
    """Returns edges drawn with a chance for each pair of groups. Node n is in group n % GROUPS."""
    groups = np.arange(NODES) % GROUPS
    draws = np.random.default_rng(0).random((NODES, NODES))
    return np.argwhere(np.triu(draws < chances[groups][:, groups], 1)).tolist()


def accuracy(model):
    """Fits a linear classifier to half of the nodes, and scores the classifier on the others."""
    rows, groups, half = model[list(map(str, range(NODES)))], np.arange(NODES) % GROUPS, NODES // 2
    rows = rows / np.linalg.norm(rows, axis=1).mean()
    known = rows[:half]
    penalty = 0.1 * np.eye(rows.shape[1])
    weights = np.linalg.solve(known.T @ known + penalty, known.T @ SAME_GROUP[groups[:half]])
    return ((rows[half:] @ weights).argmax(axis=1) == groups[half:]).mean()


def length(rows):
    return np.linalg.norm(rows, axis=1).mean()


@pytest.mark.parametrize(
    "chances",
    [0.1 + 0.08 * SAME_GROUP, 0.06 * (1 - SAME_GROUP), 0.02 + 0.05 * SAME_GROUP[::-1]],
    ids=["links within groups", "links between all groups", "links between paired groups"],
)
def test_smoothing_helps_a_classifier(chances):
    edges = block_model(chances)
    plain, smoothed = w2vcli.train(edges, smooth=0, **OPTIONS), w2vcli.train(edges, **OPTIONS)
    assert accuracy(smoothed) > accuracy(plain) + 0.02


def test_plain_vectors_of_a_dense_graph_are_recognised_as_smoothed():
    edges = block_model(np.outer(*2 * [[1, 0.3, 0.1, 0.1]]))
    w2vcli.train(edges, "old.bin", **OPTIONS)
    new = w2vcli.train([("new", "1"), ("new", "2")], from_="old.bin", **OPTIONS)
    assert new.settings.smooth > 0


@pytest.mark.parametrize("earlier_edges", [[], communities()], ids=["new edges", "all edges"])
def test_continued_training_keeps_the_length_of_the_earlier_vectors(earlier_edges):
    old = w2vcli.train(communities(), **OPTIONS)
    short = old.matrix / 4
    rows = (" ".join(map(str, [node, *row])) for node, row in zip(old.words, short, strict=True))
    path = write("short.txt", "\n".join([f"{len(short)} {short.shape[1]}", *rows, ""]))
    new = w2vcli.train([*earlier_edges, ("new", "g0_1"), ("new", "g0_2")], from_=path, **OPTIONS)
    assert length(new[["new"]]) == pytest.approx(length(short), rel=0.1)
    assert length(new[old.words]) == pytest.approx(length(short), rel=0.01)


def test_nodes_added_by_new_edges_join_their_own_group_and_not_their_neighbours():
    edges, earlier = block_model(0.3 * SAME_GROUP[::-1]), NODES - 40
    old = w2vcli.train([edge for edge in edges if max(edge) < earlier], **OPTIONS)
    new = w2vcli.train([edge for edge in edges if max(edge) >= earlier], from_=old, **OPTIONS)
    for node in range(earlier, NODES):
        [(nearest, _)] = old.neighbors(new[str(node)], n=1)
        assert int(nearest) % GROUPS == node % GROUPS
