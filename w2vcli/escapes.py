"""Users' words in a terminal or a table, where some characters have a meaning of their own."""

import re

_CONTROL = re.compile("[\0-\x1f\x7f-\x9f]")
_BEYOND_LAYOUT = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_NEEDS_QUOTES = re.compile('["\t\r\n]')


def printable(text: str) -> str:
    """Spells out control characters, so that a word cannot drive the terminal."""
    return _CONTROL.sub(_spelled, text)


def for_terminal(text: str) -> str:
    """The same, but tabs and line ends stay."""
    return _BEYOND_LAYOUT.sub(_spelled, text)


def cell(text: str) -> str:
    """For a tab-separated table: quoted where a reader of CSV needs that."""
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _spelled(control: re.Match[str]) -> str:
    return ascii(control[0])[1:-1]
