"""Parses `-name value` flags. Unlike the original, it refuses unknown flags and bad values."""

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
    """Returns the value or default of every flag. If a flag is repeated, its first value is used.

    Raises:
        SettingsError: If a flag is unknown, has no value, or has a value of the wrong type.
    """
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
    """Returns whether the program was run with no arguments, or with only a help flag."""
    return sys.argv[1:] in ([], ["-h"], ["-help"], ["--help"])


def print_usage(title: str, flags: dict[str, Flag], example: str) -> None:
    """Prints the title, the flags and an example, in the layout of the original's usage text."""
    print(f"{title}\n\nOptions:")
    for name, flag in flags.items():
        kind = "file" if flag.kind is str else flag.kind.__name__
        default = "" if flag.default is None else f"; default is {flag.default}"
        print(f"\t{name} <{kind}>\n\t\t{flag.help}{default}")
    print(f"\nExamples:\n{example}\n")
