"""The benchmarks that the docs name. Run them with `make bench CORPUS=file`."""
