"""Tokenizes raw prose by the rules in `config/prose.py`."""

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

    Returns:
        A string, and an array of (start, stop) offsets into that string. Each span holds one token,
            or several tokens with white space between them. The string is `text` itself, or a copy
            of the slice with its HTML and Markdown escapes replaced.
    """
    for first, pattern in prose.ESCAPE_STARTS.items():
        if _may_have_escape(text, first, start, stop):
            text = re.sub(pattern, lambda escape: _unescaped(escape[0]), text[start:stop])
            start, stop = 0, len(text)
    with _LOCK:  # The automaton is built once, by the first thread that needs it.
        cutter = _cutter()
    return text, cutter.spans(text, start, stop)


def spelled(token: str) -> str:
    """Returns the token in NFC, with variant characters unified by `prose.SPELLINGS`."""
    return unicodedata.normalize("NFC", token.translate(_SPELLINGS))


def is_combining(character: str) -> bool:
    """Returns whether NFC may decompose or move the character, or join it to the one before."""
    if unicodedata.combining(character) or not unicodedata.is_normalized("NFC", character):
        return True
    if not spelled(character):  # The character is dropped, so its two neighbours may combine.
        return True
    if unicodedata.category(character)[0] != "M":
        return "\u1161" <= character <= "\u11c2"  # The vowels and finals of Korean syllables.
    # What is left is marks of combining class 0, such as the vowel signs of Indic scripts. NFC
    # merges only a few of them with the previous character, and only with a character of the same
    # script, so only the nearby code points are tried.
    script = (spelled(chr(ord(character) + offset)) for offset in range(-127, 128))
    return not all(unicodedata.is_normalized("NFC", before + character) for before in script)


def _may_have_escape(text: str, first: str, start: int, stop: int) -> bool:
    """Returns whether text[start:stop] may have an escape that starts with the character `first`.

    Testing only the places where `first` occurs is far faster than a regex search. After
    `MOST_TRIES` places without a match, the function gives up and returns True.
    """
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
