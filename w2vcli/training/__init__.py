"""Trains a model: it reads a `request` as a `text`, makes a `plan`, and `run` carries it out."""
