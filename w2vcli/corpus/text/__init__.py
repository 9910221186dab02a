"""Turns text into word ids: detects the kind of text, rewrites it, and tokenizes it."""
