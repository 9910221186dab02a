r"""Compiles an ordered list of regular expressions into one deterministic automaton.

This is Glushkov's construction. Each character or character set in a pattern is a *position*. A
state records which positions may match the next character, and which pattern, if any, matches the
text so far. A set of positions is stored as the bits of an integer. A *symbol* is a class of
characters that all match the same positions, so the transition table needs only one column for the
whole class.

The supported syntax is literal characters, `\` escapes, `[sets]` with ranges and `\p{Category}`,
`(?:groups)`, `|`, `?`, `*` and `+`. This syntax means the same in other regular expression engines.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_TOKEN = re.compile(r"\(\?:|\[(?:\\.|[^\]\\])+\]|\\p\{\w+\}|\\.|.", re.DOTALL)
_MEMBER = re.compile(r"\\p\{(\w+)\}|(\\.|.)(?:-(\\.|.))?", re.DOTALL)


class CharacterSet:
    """The characters that one position of a pattern matches, such as `a` or `[^a-z\\p{N}]`."""

    def __init__(self, source: str) -> None:
        self.is_negated = source.startswith("[^")
        members = _MEMBER.findall(source[1 + self.is_negated : -1] if source[0] == "[" else source)
        self.categories = tuple(category for category, _, _ in members if category)
        self.ranges = [(_code(low), _code(high or low)) for _, low, high in members if low]

    def __contains__(self, character: str) -> bool:
        is_listed = any(low <= ord(character) <= high for low, high in self.ranges)
        has_category = unicodedata.category(character).startswith(self.categories)
        return (is_listed or has_category) != self.is_negated


def _code(escaped: str) -> int:
    return ord("\n" if escaped == r"\n" else escaped[-1])


class _Part(NamedTuple):
    """A parsed subexpression.

    Attributes:
        first: The positions that can match its first character.
        last: The positions that can match its last character.
        is_optional: Whether the subexpression can match the empty string.
    """

    first: int
    last: int
    is_optional: bool


class Automaton:
    """The tables of a DFA that matches several patterns at the same point in a text.

    If several patterns match there, the one that comes first in `patterns` wins, with its longest
    match.

    Attributes:
        moves: The next state, indexed by state and symbol. State 0 is the dead state, from which
            nothing can match, and state 1 is the start.
        matches: For each state, the index of the pattern that has just matched, or -1.
    """

    def __init__(self, patterns: Sequence[str]) -> None:
        # This maps the source text of each character set to the positions where the set occurs.
        self._positions_of: dict[str, int] = {}
        self._followers = [0]  # Position 0 is the start.
        endings = []
        for pattern in patterns:
            whole = self._alternatives([")", *reversed(_TOKEN.findall(pattern))])
            self._followers[0] |= whole.first
            endings.append((whole.last, (1 << len(self._followers)) - 1))
        self._symbols = self._find_symbols()
        self.moves, self.matches = self._explore(endings)

    def symbol_of(self, character: str) -> int:
        """Returns the character's symbol, which is its column in `moves`."""
        interval = bisect_right(self._edges, ord(character)) - 1
        return self._symbols[self._matching(interval, unicodedata.category(character))]

    def _alternatives(self, tokens: list[str]) -> _Part:
        """Parses alternatives up to and including a closing parenthesis.

        `tokens` is in reverse order, so that `pop` gives the next token.
        """
        parts = [self._sequence(tokens)]
        while tokens.pop() == "|":
            parts.append(self._sequence(tokens))
        first, last, optional = map(sum, zip(*parts, strict=True))
        return _Part(first, last, bool(optional))

    def _sequence(self, tokens: list[str]) -> _Part:
        whole = _Part(0, 0, True)
        while tokens[-1] not in ("|", ")"):
            part = self._repeated(tokens)
            self._link(whole.last, part.first)
            whole = _Part(
                whole.first | (part.first if whole.is_optional else 0),
                part.last | (whole.last if part.is_optional else 0),
                whole.is_optional and part.is_optional,
            )
        return whole

    def _repeated(self, tokens: list[str]) -> _Part:
        if (token := tokens.pop()) == "(?:":
            part = self._alternatives(tokens)
        else:
            position = 1 << len(self._followers)
            self._followers.append(0)
            self._positions_of[token] = self._positions_of.get(token, 0) | position
            part = _Part(position, position, False)
        count = tokens.pop() if tokens[-1] in ("?", "*", "+") else ""
        if count in ("*", "+"):
            self._link(part.last, part.first)
        return part._replace(is_optional=True) if count in ("?", "*") else part

    def _link(self, before: int, after: int) -> None:
        """Records that each position in `after` may follow each position in `before`."""
        for position in _bits(before):
            self._followers[position] |= after

    def _find_symbols(self) -> dict[int, int]:
        """Returns a symbol number for each distinct set of positions that one character can match.

        The ends of all ranges in the patterns divide the code points into intervals. The positions
        that a character matches depend only on its interval and its Unicode category, so there is
        no need to try every character.
        """
        sets = {CharacterSet(source): places for source, places in self._positions_of.items()}
        ends = {end for one in sets for low, high in one.ranges for end in (low, high + 1)}
        self._edges = sorted({*range(129), *ends})
        self._by_interval, self._negated = [0] * len(self._edges), 0
        self._by_category: dict[str, int] = {}
        for one, places in sets.items():
            self._negated |= places if one.is_negated else 0
            for category in one.categories:
                self._by_category[category] = self._by_category.get(category, 0) | places
            for low, high in one.ranges:
                for interval in range(*(bisect_right(self._edges, end) for end in (low - 1, high))):
                    self._by_interval[interval] |= places
        kinds = [(code, unicodedata.category(chr(code))) for code in range(128)]
        kinds += [(at, c) for at in range(128, len(self._edges)) for c in ("", *self._by_category)]
        found = dict.fromkeys(self._matching(*kind) for kind in kinds)
        return {positions: symbol for symbol, positions in enumerate(found)}

    def _matching(self, interval: int, category: str) -> int:
        by_category = self._by_category.get(category, 0) | self._by_category.get(category[:1], 0)
        return (self._by_interval[interval] | by_category) ^ self._negated

    def _explore(self, endings: list[tuple[int, int]]) -> tuple[NDArray[np.int32], list[int]]:
        """Finds all reachable states, and returns `moves` and `matches`.

        `endings` has two sets of positions for each pattern: the positions that can end the
        pattern, and all positions of that pattern and of the patterns before it.
        """
        # A state is a pair: the positions that may match the next character, and the index of the
        # pattern that matches the text so far, or -1.
        states = [(0, -1), (self._followers[0], -1)]
        numbers = {state: number for number, state in enumerate(states)}

        @cache
        def state_after(positions: int) -> int:
            upcoming, matched = 0, -1
            for position in _bits(positions):
                upcoming |= self._followers[position]
            for pattern, (last, up_to_here) in enumerate(endings):
                if positions & last:  # This pattern takes priority over all later patterns.
                    upcoming, matched = upcoming & up_to_here, pattern
                    break
            if (state := (upcoming, matched)) not in numbers:
                numbers[state] = len(states)
                states.append(state)
            return numbers[state]

        # The list of states grows during this loop.
        moves = [list(map(state_after, map(ahead.__and__, self._symbols))) for ahead, _ in states]
        return np.array(moves, np.int32), [matched for _, matched in states]


def width(pattern: str) -> int:
    """Returns the length of a match, for a pattern of only characters and sets, such as `a[bc]`."""
    return len(_TOKEN.findall(pattern))


def _bits(number: int) -> Iterator[int]:
    while number:
        yield (highest := number.bit_length() - 1)
        number ^= 1 << highest
