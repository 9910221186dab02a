"""Escapes words from the user's data, to show them safely in a terminal, a table or a message."""

import re

_CONTROL = re.compile("[\0-\x1f\x7f-\x9f]")
_BEYOND_LAYOUT = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_NEEDS_QUOTES = re.compile('["\t\r\n]')
UNKNOWN_EXAMPLES = 5


def printable(text: str) -> str:
    """Escapes control characters, so that a word cannot send commands to the terminal."""
    return _CONTROL.sub(_escaped, text)


def for_terminal(text: str) -> str:
    """Escapes control characters other than tabs and line ends."""
    return _BEYOND_LAYOUT.sub(_escaped, text)


def cell(text: str) -> str:
    """Returns the text as a cell of a tab-separated table, quoted as in CSV where necessary."""
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _escaped(control: re.Match[str]) -> str:
    return ascii(control[0])[1:-1]


def examples(words: list[str]) -> str:
    """Returns the first few words, quoted for a message."""
    more = ", ..." if len(words) > UNKNOWN_EXAMPLES else ""
    return ", ".join(map(repr, words[:UNKNOWN_EXAMPLES])) + more
