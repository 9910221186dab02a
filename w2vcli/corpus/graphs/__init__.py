"""Reads edge lists, builds a graph, and generates random walks as the corpus.

The *ends* of an edge are its source node and its target node. The *sides* of a bipartite graph are
its two kinds of node, such as users and items.
"""
