"""Finds how the use of words differs between slices of one corpus.

A slice is a group of documents, such as those of one decade (slices.py). A use represents one
occurrence of a word: it is the weighted sum of the vectors of the surrounding words, scaled to
length 1 (uses.py). A permutation test tells whether a word's mean use differs between the slices
(significance.py), allowing for differences of style that affect all words (wholes.py).
docs/methods.md describes the method.
"""
