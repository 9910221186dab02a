"""Reads edges, and walks along them."""
