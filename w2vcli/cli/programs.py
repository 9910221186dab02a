"""The entry points of the installed programs.

Each entry point handles Ctrl-C before it imports its program, so that an interrupt during the
imports prints no traceback.
"""

import importlib
import os
import signal
from functools import partial


def _start(module: str) -> None:
    """Runs the module's `program`, with its `reword` function for messages if it has one."""
    signal.signal(signal.SIGINT, lambda number, _: os._exit(128 + number))
    found = importlib.import_module(f"w2vcli.cli.{module}")
    importlib.import_module("w2vcli.cli.exits").run(found.program, getattr(found, "reword", str))


w2v = partial(_start, "main")
word2vec = partial(_start, "original.word2vec")
word2phrase = partial(_start, "original.word2phrase")
distance = partial(_start, "original.distance")
word_analogy = partial(_start, "original.word_analogy")
compute_accuracy = partial(_start, "original.compute_accuracy")
