"""Tables as a corpus. Each kind yields parts, of which DuckDB makes records or groups."""
