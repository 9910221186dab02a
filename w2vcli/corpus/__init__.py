"""Reads a corpus, counts its words, and caches the corpus on disk as word ids.

A source (`sources/`) is a file, a column or an iterable that yields text. The text is cut into
passages of whole tokens (`text/`), which are converted to ids (`scanning.py`), counted
(`counting.py`) and written to a temporary file (`cache.py`).

Throughout the package, a parameter called `reading` or `how` is a `Reading` or a `ReadingJob`: the
options that say how the corpus becomes tokens.
"""
