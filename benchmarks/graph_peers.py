"""Runs PecanPy, fastnode2vec or ProNE on a list of edges. It is run in their own environment."""

import sys
from collections.abc import Sequence
from typing import Any

WALKS, LENGTH, SIZE, WINDOW = 10, 80, 128, 10


def pecanpy(edges: str, output: str, threads: int) -> None:
    from pecanpy import pecanpy

    graph = pecanpy.FirstOrderUnweighted(workers=threads)  # This is its fastest mode.
    graph.read_edg(edges, weighted=False, directed=False)
    _write(output, graph.nodes, graph.embed(SIZE, WALKS, LENGTH, WINDOW, epochs=1))


def fastnode2vec(edges: str, output: str, threads: int) -> None:
    from fastnode2vec import Graph, Node2Vec

    with open(edges) as lines:
        graph = Graph(
            [line.split() for line in lines], directed=False, weighted=False, verbose=False
        )
    model = Node2Vec(graph, SIZE, LENGTH, WINDOW, workers=threads)
    model.train(epochs=WALKS, verbose=False)  # Its epoch is one walk from each node.
    model.wv.save_word2vec_format(output)


def prone(edges: str, output: str, threads: int) -> None:
    import numpy as np
    from nodevectors import ProNE
    from scipy import sparse

    nodes, ends = np.unique(np.loadtxt(edges, str).ravel(), return_inverse=True)
    shape = len(nodes), len(nodes)
    one_way = sparse.csr_matrix((np.ones(len(ends) // 2), (ends[0::2], ends[1::2])), shape)
    linked = (one_way + one_way.T > 0).astype(float)
    _write(output, nodes.tolist(), ProNE(SIZE, verbose=False).fit_transform(linked))


def _write(output: str, nodes: Sequence[str], rows: Any) -> None:
    with open(output, "w") as file:
        print(*rows.shape, file=file)
        for node, row in zip(nodes, rows.tolist(), strict=True):
            print(node, *(f"{value:.6f}" for value in row), file=file)


if __name__ == "__main__":
    peer, edges, output, threads = sys.argv[1:]
    run = {"PecanPy": pecanpy, "fastnode2vec": fastnode2vec, "ProNE": prone}[peer]
    run(edges, output, int(threads))
