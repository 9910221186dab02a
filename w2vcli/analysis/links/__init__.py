"""Predicts a graph's new links, by the model and by counting, and scores the two."""
