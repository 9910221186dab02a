"""Parses edge lists, builds adjacency lists, and generates random walks."""
