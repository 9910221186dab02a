"""What every layer uses: array types, lists of rows, threads, and escaping."""
