"""word2vec on the command line."""

__version__ = "0.1.0"
