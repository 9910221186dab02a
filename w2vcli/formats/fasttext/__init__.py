"""Reads and writes fastText's `.bin` format.

A file has a header, a dictionary, the input matrix and the output matrix. The input matrix has a
row for each word, and then a row for each n-gram bucket.
"""
