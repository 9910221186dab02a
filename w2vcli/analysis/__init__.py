"""Queries, scores and figures for vectors and models."""
