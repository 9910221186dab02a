"""Reads delimited text tables, such as CSV and TSV, for corpora, edges, features and test sets.

`dialect.py` infers a table's delimiter and header from its first lines, with the rules in
`delimiters.py` and `headers.py`. No module outside this package guesses a delimiter or a header.

Terms used in this package:

- A *record* is one row of a table. It spans several lines if a quoted cell contains a line feed.
- The *header* is the row that names the columns, and the *body* is the records below it.
- The *head* is the start of the file, which is read ahead to infer the delimiter and the header. It
  includes any comments, the header and the first records of the body.
- A *title* is a line above the header that is not marked as a comment, such as "Sales in 2024".
- A *run* is a chunk of UTF-8 bytes that ends at the end of a line.
"""
