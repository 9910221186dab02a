"""Applies the rules of `config/prose.py`, which say what the tokens of raw prose are."""

import re
import threading
import unicodedata
from functools import cache, lru_cache

from w2vcli._native.text.cutter import Cutter, Kind
from w2vcli.basics.arrays import Ints
from w2vcli.basics.automaton import Automaton, CharacterSet, width
from w2vcli.config import prose

MOST_TRIES = 500
_LOCK = threading.Lock()
_KINDS = {
    Kind.SPACE: CharacterSet("[ \n]"),
    Kind.CLOSING: CharacterSet(f"[{prose.CLOSING}]"),
    Kind.LETTER: CharacterSet(f"[{prose.LETTERS}]"),
    Kind.MARK: CharacterSet(f"[{prose.MARKS}]"),
}
_SPELLINGS = {
    code: spelling
    for characters, spelling in prose.SPELLINGS
    for low, high in CharacterSet(characters).ranges
    for code in range(low, high + 1)
}


def cut(text: str, start: int, stop: int) -> tuple[str, Ints]:
    """Finds the tokens of text[start:stop].

    Returns the text, or a copy of that part without its escapes, and the spans that hold tokens.
    """
    for first, pattern in prose.ESCAPE_STARTS.items():
        if _may_have_escape(text, first, start, stop):
            text = re.sub(pattern, lambda escape: _unescaped(escape[0]), text[start:stop])
            start, stop = 0, len(text)
    with _LOCK:  # The automaton is built once, by the first thread that needs it.
        cutter = _cutter()
    return text, cutter.spans(text, start, stop)


def spelled(token: str) -> str:
    """Returns a token in the spelling and the Unicode form that all its variants share."""
    return unicodedata.normalize("NFC", token.translate(_SPELLINGS))


def is_combining(character: str) -> bool:
    """Returns whether NFC may take the character apart, move it, or join it to the one before."""
    if unicodedata.combining(character) or not unicodedata.is_normalized("NFC", character):
        return True
    if not spelled(character):  # It vanishes, so the characters on both its sides may join.
        return True
    if unicodedata.category(character)[0] != "M":
        return "\u1161" <= character <= "\u11c2"  # These are the later parts of a Korean syllable.
    # Most vowel signs never join. Those that do, join a character of their own script.
    script = (spelled(chr(ord(character) + offset)) for offset in range(-127, 128))
    return not all(unicodedata.is_normalized("NFC", before + character) for before in script)


def _may_have_escape(text: str, first: str, start: int, stop: int) -> bool:
    """Tries the few places where `first` occurs, which is far quicker than a search by pattern."""
    pattern = re.compile(prose.ESCAPE_STARTS[first])
    for _ in range(MOST_TRIES):
        if not (start := text.find(first, start, stop) + 1):
            return False
        if pattern.match(text, start - 1):
            break
    return True


@lru_cache(4096)
def _unescaped(escape: str) -> str:
    for pattern, replacement in prose.ESCAPES:
        escape = re.sub(pattern, replacement, escape)
    return escape


@cache
def _cutter() -> Cutter:
    automaton = Automaton([rule.pattern + rule.before for rule in prose.RULES])
    outcomes = [2 * width(rule.before) + rule.keeps for rule in prose.RULES]

    def describe(character: str) -> tuple[int, Kind]:
        kinds = (kind for kind, characters in _KINDS.items() if character in characters)
        return automaton.symbol_of(character), next(kinds, Kind.OTHER)

    by_state = [-1 if rule < 0 else outcomes[rule] for rule in automaton.matches]
    return Cutter(automaton.moves, by_state, describe)
