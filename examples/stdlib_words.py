"""Prints the words of Python's standard library, a paragraph a line, for `make demo`."""

import re

from stdlib_text import source_texts

for text in source_texts():
    for paragraph in text.lower().split("\n\n"):
        print(*re.findall("[a-z]{2,}", paragraph))
