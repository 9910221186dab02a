"""Parses the original's `-name value` flags. A wrong flag or value is an error here."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from w2vcli.config.reading import RAW_BYTES
from w2vcli.config.reading_job import ReadingJob
from w2vcli.errors import SettingsError

READING = ReadingJob(RAW_BYTES, keep_blank_lines=True, original=True)
KINDS = {int: "a whole number", float: "a number"}


@dataclass(frozen=True)
class Flag:
    """One flag of an original program."""

    kind: type
    default: object
    help: str


def parse(flags: dict[str, Flag], arguments: Sequence[str]) -> dict[str, Any]:
    """Returns the value of each flag. If a flag is repeated, the first one wins."""
    values: dict[str, Any] = {}
    for at in range(0, len(arguments), 2):
        name = arguments[at]
        if name not in flags:
            raise SettingsError(f"unknown flag {name}; the flags are {' '.join(flags)}")
        if at + 1 == len(arguments):
            raise SettingsError(f"Argument missing for {name}")
        kind = flags[name].kind
        text = arguments[at + 1]
        try:
            value = kind(text)
            if kind is float and not math.isfinite(value):
                raise ValueError(text)
        except ValueError:
            raise SettingsError(f"{name} takes {KINDS[kind]}, not {text!r}") from None
        values.setdefault(name, value)
    return {name: flag.default for name, flag in flags.items()} | values


def wants_usage() -> bool:
    return sys.argv[1:] in ([], ["-h"], ["-help"], ["--help"])


def print_usage(title: str, flags: dict[str, Flag], example: str) -> None:
    print(f"{title}\n\nOptions:")
    for name, flag in flags.items():
        kind = "file" if flag.kind is str else flag.kind.__name__
        default = "" if flag.default is None else f"; default is {flag.default}"
        print(f"\t{name} <{kind}>\n\t\t{flag.help}{default}")
    print(f"\nExamples:\n{example}\n")
