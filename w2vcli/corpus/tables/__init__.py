"""Reads tables as a corpus.

The module for each format yields `Part`s, which are DuckDB queries for some of a table's records.
`table_source.py` runs the queries, and makes a sentence of each record or group of records.
"""
