"""Reproduces every figure in docs/. Run it with `make bench CORPUS=file`."""
