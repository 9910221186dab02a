"""Drop-in replacements for the five C programs of the original word2vec release.

They keep the flags, messages and output layouts of those programs, which this package calls "the
original".
"""
