"""Where a corpus comes from: files, columns, and lists of tokens in memory."""
