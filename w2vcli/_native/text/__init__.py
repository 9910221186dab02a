"""Scans text into word ids, and reads and writes the rows of vector files."""
