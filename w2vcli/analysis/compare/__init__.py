"""Finds how the use of words differs between two sets of vectors, the sides A and B.

shared.py aligns the sides, change.py measures how far each word has moved, noise.py estimates how
far words move by chance, and findings.py decides which words stand out. docs/methods.md describes
the method.
"""
