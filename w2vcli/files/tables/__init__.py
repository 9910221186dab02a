"""Reads delimited text tables, such as CSV and TSV, for corpora, edges, features and test sets.

`dialect.py` infers a table's delimiter and header from its first lines, with the rules in
`delimiters.py` and `headers.py`. No module outside this package guesses a delimiter or a header.

Terms used in this package:

- A *record* is one row of a table. It spans several lines if a quoted cell contains a line feed.
- The *head* is the first lines of a table, and the *body* is the records below the header.
- A *title* is a line above the header that is not marked as a comment, such as "Sales in 2024".
- A *run* is a chunk of UTF-8 bytes that ends at the end of a line.
"""
