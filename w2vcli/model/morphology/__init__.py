"""Improves trained vectors by sharing information between the forms of a word.

`refine.py` runs the steps in order, and defines the terms that this package uses.
"""
