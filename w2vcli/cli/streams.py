"""Makes the standard streams safe to use."""

import io
import os
import sys

from w2vcli.escapes import for_terminal


class _Terminal(io.TextIOWrapper):
    def write(self, text: str) -> int:
        super().write(for_terminal(text))
        return len(text)


def prepare() -> None:
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:  # closed, so the next file to be opened would stand in
            if (null := os.open(os.devnull, os.O_RDWR)) != number:
                os.dup2(null, number)
                os.close(null)
            setattr(sys, name, os.fdopen(number, "w" if number else "r"))
    if sys.stdout.isatty():
        sys.stdout = _Terminal(sys.stdout.buffer, line_buffering=True)
    for stream, errors in ((sys.stdout, "surrogateescape"), (sys.stderr, "backslashreplace")):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors=errors)
