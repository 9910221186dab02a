"""Prints the source files of Python's standard library, with their punctuation and capitals.

This is the raw text on which docs/tutorial.md trains. Every machine with Python has it.
"""

import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

SKIPPED = {"site-packages", "dist-packages", "test", "tests", "idle_test"}


def source_texts() -> Iterator[str]:
    """Yields the text of each source file. A few files are not UTF-8, and lose some characters."""
    library = Path(sysconfig.get_path("stdlib"))
    for path in sorted(library.rglob("*.py")):
        if path.is_file() and not SKIPPED & set(path.relative_to(library).parts):
            yield path.read_text("utf-8", errors="replace")


if __name__ == "__main__":
    for text in source_texts():
        sys.stdout.buffer.write(text.encode() + b"\n")  # The corpus must be UTF-8 in any locale.
