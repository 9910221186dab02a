"""Runs `w2v train`, and prints the seconds spent on --validate.

They are timed within the run, since two runs differ by far more than that."""

import sys
import time
from collections.abc import Callable
from typing import Any

from w2vcli.cli.main import w2v
from w2vcli.training import validation

spent: list[float] = []


def timed(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        started, result = time.perf_counter(), function(*arguments)
        spent.append(time.perf_counter() - started)
        return result

    return call


for owner, name in ((validation, "read"), (validation.Validator, "loss")):
    setattr(owner, name, timed(getattr(owner, name)))
w2v.main(sys.argv[1:], standalone_mode=False)
print(sum(spent))
