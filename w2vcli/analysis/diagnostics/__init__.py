"""Whether a model has learned what its objective promises. docs/diagnostics.md explains."""
