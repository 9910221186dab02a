"""Reads a corpus: sources give passages of text, whose words are counted and cached as ids."""
