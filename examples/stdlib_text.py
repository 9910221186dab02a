"""Prints the source files of Python's standard library, with their punctuation and capitals.

This is the raw text on which docs/tutorial.md trains. Every machine with Python has it.
"""

import sys
import sysconfig
from pathlib import Path

SKIPPED = {"site-packages", "dist-packages", "test", "tests", "idle_test"}

library = Path(sysconfig.get_path("stdlib"))
for path in sorted(library.rglob("*.py")):
    if path.is_file() and not SKIPPED & set(path.relative_to(library).parts):
        # A source file may have another encoding, and the corpus must be UTF-8 in any locale.
        sys.stdout.buffer.write(path.read_text("utf-8", errors="replace").encode() + b"\n")
