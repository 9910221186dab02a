"""Helpers of the library's functions: argument handling, corpus options, progress and output."""
