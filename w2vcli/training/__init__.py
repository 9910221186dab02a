"""Trains a model on a cache of ids. `run` ties the other modules together."""
