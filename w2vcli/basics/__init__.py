"""Utilities for every layer: array types, sparse lists, threads, escaping and a regex automaton."""
