"""Queries, evaluations, recommendations and diagnostics for trained vectors and models."""
