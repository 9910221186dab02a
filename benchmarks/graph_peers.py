"""Runs PecanPy or fastnode2vec on a list of edges. It is run in their own environment."""

import sys

WALKS, LENGTH, SIZE, WINDOW = 10, 80, 128, 10


def pecanpy(mode: str, edges: str, output: str, bias: float, threads: int) -> None:
    from pecanpy import pecanpy

    graph = getattr(pecanpy, mode)(p=bias, q=bias, workers=threads)
    graph.read_edg(edges, weighted=False, directed=False)
    rows = graph.embed(SIZE, WALKS, LENGTH, WINDOW, epochs=1)
    with open(output, "w") as file:
        print(*rows.shape, file=file)
        for node, row in zip(graph.nodes, rows.tolist(), strict=True):
            print(node, *(f"{value:.6f}" for value in row), file=file)


def fastnode2vec(edges: str, output: str, bias: float, threads: int) -> None:
    from fastnode2vec import Graph, Node2Vec

    with open(edges) as lines:
        graph = Graph(
            [line.split() for line in lines], directed=False, weighted=False, verbose=False
        )
    model = Node2Vec(graph, SIZE, LENGTH, WINDOW, p=bias, q=bias, workers=threads)
    model.train(epochs=WALKS, verbose=False)  # Its epoch is one walk from each node.
    model.wv.save_word2vec_format(output)


if __name__ == "__main__":
    peer, edges, output, bias, threads = sys.argv[1:]
    if peer == "fastnode2vec":
        fastnode2vec(edges, output, float(bias), int(threads))
    else:
        pecanpy(peer.split()[1], edges, output, float(bias), int(threads))
