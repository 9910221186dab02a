"""Reads tables as a corpus. Each format yields queries, which DuckDB runs for records or groups."""
