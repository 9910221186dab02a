"""Predicts the next item, by the model and by counting, and scores the two against each other."""
