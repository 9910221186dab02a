"""A list of edges as a corpus: it is read, becomes a graph, and gives random walks."""
