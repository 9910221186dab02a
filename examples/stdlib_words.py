"""Prints the words of Python's standard library: a corpus that every machine with Python has."""

import re
import sysconfig
from pathlib import Path

SKIPPED = {"site-packages", "dist-packages", "test", "tests", "idle_test"}

library = Path(sysconfig.get_path("stdlib"))
for path in sorted(library.rglob("*.py")):
    if not SKIPPED & set(path.relative_to(library).parts):
        for paragraph in path.read_text("latin-1").lower().split("\n\n"):
            print(*re.findall("[a-z]{2,}", paragraph))
