"""Lets the forms of a word share what they have learned. `refine.py` has the steps in order."""
