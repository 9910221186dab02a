"""Reads a corpus: sources give blocks of text, whose words are counted and cached as ids."""
