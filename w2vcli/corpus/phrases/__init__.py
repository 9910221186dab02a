"""Finds the pairs of words that make phrases, and joins them."""
