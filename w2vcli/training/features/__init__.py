"""Turns a table's cells into features, and features into vectors for cold-start items."""

from w2vcli.training.features.matching import matched
from w2vcli.training.features.relevance import close_pairs
from w2vcli.training.features.vectors import Features

__all__ = ["Features", "close_pairs", "matched"]
