"""Turns text into word ids: the first look, the steps that rewrite it, and the scanner."""
