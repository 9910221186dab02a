"""Checks whether a model has learned what its objective promises. See docs/diagnostics.md."""
