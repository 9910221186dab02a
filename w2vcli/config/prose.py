"""The rules of `tokenize="prose"`, as data. docs/tokenizers.md describes them for users.

The corpus reader compiles these rules into an automaton, and the model2vec export writes them into
its tokenizer. The rules start from Unicode's word boundaries (UAX 29), and add cases for
identifiers, URLs, email addresses and inline markup. Text passes through three steps:

- `ESCAPES` decodes HTML entities and Markdown's escaped underscore.
- `RULES` splits the text into tokens, and drops everything else.
- `SPELLINGS` normalises the characters of each token.
"""

import re
from typing import NamedTuple


class Rule(NamedTuple):
    """A pattern whose match becomes a token if `keeps` is true, and is otherwise dropped.

    The patterns use the syntax that `basics/automaton.py` accepts. The automaton takes the longest
    match, but model2vec's regular expressions take the first alternative that matches. So that both
    agree, each pattern must list its longer alternatives first. No pattern may match a line feed.
    """

    keeps: bool
    pattern: str
    before: str = ""  # A lookahead: this pattern must follow the match, but is not consumed.


def _any_case(words: str) -> str:
    """Returns a pattern for any of the words, in any letter case."""
    longest_first = "|".join(sorted(words.split(), key=len, reverse=True))
    either = re.sub("[a-z]", lambda letter: f"[{letter[0]}{letter[0].upper()}]", longest_first)
    return f"(?:{either})"


_ACCENTS = {"grave": "\u0300", "acute": "\u0301", "circ": "\u0302", "tilde": "\u0303"}
_ACCENTS |= {"uml": "\u0308", "ring": "\u030a", "cedil": "\u0327"}
# This maps the first character of an HTML or Markdown escape to a pattern that matches all the
# escapes that start with that character.
ESCAPE_STARTS = {"&": r"&(?:amp;)*#?[A-Za-z0-9]+;", "\\": r"\\_"}
# These replacements apply in order. An entity that is not listed becomes a space.
ESCAPES = (
    (r"\\_", "_"),
    (r"&(?:amp;)+", "&"),
    (r"&(?:apos|rsquo|#0?39|#x27|#8217|#x2019);", "'"),
    (r"&lt;", "<"),
    (r"&gt;", ">"),
    (r"&szlig;", "ß"),
    # &eacute; becomes e and a combining accent, in two replacements. The first inserts an invisible
    # U+034F, which tells the second replacement which & to drop.
    *((f"(?<=&[A-Za-z]){name};", f"\u034f{mark}") for name, mark in _ACCENTS.items()),
    ("&(?=[A-Za-z]\u034f)", ""),
    (r"&(?:[a-z][A-Za-z0-9]+|#[0-9]+|#x[0-9A-Fa-f]+);", " "),
)

# Soft hyphens, text direction marks, variation selectors and similar invisible characters.
_INVISIBLE = "\u00ad\u034f\u061c\u180b-\u180d\u180f\u200e\u200f\u202a-\u202e\u2060-\u206f"
_INVISIBLE += "\ufe00-\ufe0f\U000e0100-\U000e01ef"
_TATWEEL = "\u0640"  # This character only makes an Arabic word wider.
_LIGATURES = zip("ﬀﬁﬂﬃﬄﬅﬆ", ("ff", "fi", "fl", "ffi", "ffl", "st", "st"), strict=True)
# In a token, each of these characters is replaced. The token is then put in the Unicode form NFC.
SPELLINGS = ((f"[{_INVISIBLE}{_TATWEEL}]", ""), ("[’‘´]", "'"), ("[‐‑]", "-"), *_LIGATURES)

# The rules never split an ordinary word, so the corpus reader can skip the rules for such a word.
# An ordinary word starts with a letter, and has only LETTERS and MARKS (combining marks and
# invisible characters). It is followed by a space, or by CLOSING punctuation and then a space.
LETTERS = r"\p{L}\p{N}"
MARKS = rf"\p{{M}}׳{_INVISIBLE}"
CLOSING = '.,;:!?)"”»…।،؟'

_APOSTROPHE = "['’‘´`]"
_HEBREW = "[\u05d0-\u05f2]"
# A token may contain a comma only between digits, and a double quote only between Hebrew letters.
_LETTER = rf'(?:(?:\p{{Nd}}[,٫٬])+\p{{Nd}}|(?:{_HEBREW}["״])+{_HEBREW}|[{LETTERS}])'
_JOINERS = "\u200c\u200d\u180e"  # Persian, Mongolian and Indic words have these inside.
_LINK = rf"(?:_*[\-‐‑./:&+=@*~%$^\\·]_*|_+|::|\+\+|{_APOSTROPHE}|[{_JOINERS}]+)"
_REST = rf"(?:{_LINK}?{_LETTER}|[{MARKS}]|#\p{{Nd}})*"
_WORD = rf"[#@.]?{_LETTER}{_REST}"
_WORD_END = f"[^{LETTERS}{MARKS}]"

_NAME = f"[{LETTERS}]+"
_IN_URL = rf"[{LETTERS}{MARKS}\-_.~!$&'*+,;=:@/?#%{{}}^\\]"
_URL_REST = rf"(?:{_IN_URL}|\({_IN_URL}*\))*"
_HTTP = "http[s:][:/]/"  # This matches the first seven characters of http:// or https://.

_ELEMENTS = _any_case(
    "a abbr b big blockquote br center cite code dd del details div dl dt em font h1 h2 h3 h4 h5 "
    "h6 hr i ins kbd li mark ol p pre samp small span strike strong sub summary sup table tbody td "
    "th thead tr tt u ul var"
)
_TAG_NAME = r"[A-Za-z][A-Za-z0-9_:\-]*"

_PRONOUNS = _any_case("it he she that there here what who where when why how let")
# French, Italian and Catalan drop the vowel of these words before a vowel or an h.
_ELIDED = _any_case(
    "c d j l m n s t qu jusqu lorsqu puisqu quoiqu un all coll dall dell nell sull quell quest"
)
_VOWEL = "[aeiouyhAEIOUYH0-9À-ÖØ-öø-ÿŒœ]"

_PICTURE = "[\U0001f000-\U0001faff\u2600-\u27bf\u231a\u231b\u23e9-\u23fa\u2b05-\u2b1c\u2b50\u2b55]"
_EMOJI = f"{_PICTURE}[\U0001f3fb-\U0001f3ff\ufe0e\ufe0f\U000e0020-\U000e007f]*"
_HALF_FLAG = "[\U0001f1e6-\U0001f1ff]"

KEEP, DROP = True, False
# At each place in the text, the first rule that matches applies. If none does, one character is
# dropped.
RULES = (
    # URLs and email addresses are dropped. A word that directly precedes a URL is kept.
    Rule(KEEP, _WORD, before=rf"[\-.:/]{_HTTP}"),
    Rule(KEEP, _WORD, before=_HTTP),
    Rule(DROP, rf"(?:[wW][wW][wW]\.{_NAME}|(?:[A-Za-z]+\+)?[A-Za-z0-9]*://){_URL_REST}"),
    Rule(DROP, rf"{_NAME}(?:[\-.]{_NAME})*\.(?:com|org|net|edu|gov|io|ly|co)/{_URL_REST}"),
    Rule(DROP, rf"{_NAME}(?:[\-._+:']{_NAME})*@{_NAME}(?:[\-.]{_NAME})*\.\p{{L}}\p{{L}}+"),
    # Markup is dropped. A bare tag that is not an HTML element, such as <unk>, is kept as a token.
    Rule(DROP, f"<{_ELEMENTS}>"),
    Rule(KEEP, "</s>|<[A-Za-z_][A-Za-z0-9_]*>"),
    Rule(DROP, rf"</{_TAG_NAME}>|<{_TAG_NAME}(?: ?/| +{_TAG_NAME}=[^<>\n]*)>|<[!?][^<>\n]*>"),
    Rule(DROP, r"\]\((?:[^()< \n]|\([^()< \n]*\))*"),
    Rule(DROP, "\x1b\\[[0-9;]*m"),  # This sets a terminal's colour.
    # Clitics are dropped, so king's becomes king, and l'homme becomes homme. A pronoun keeps its
    # clitic, as in it's.
    Rule(KEEP, f"{_PRONOUNS}{_APOSTROPHE}[sS]", before=_WORD_END),
    Rule(DROP, f"{_APOSTROPHE}[sS]", before=_WORD_END),
    Rule(DROP, f"{_ELIDED}{_APOSTROPHE}", before=_VOWEL),
    Rule(KEEP, _WORD, before=f"{_APOSTROPHE}[sS]{_WORD_END}"),
    # Words: names such as C++ and C#, ordinary words, names such as __init__ and __label__spam,
    # and emoji.
    Rule(KEEP, rf"{_WORD}(?:\+\+?|#)", before=f"[^{LETTERS}+#]"),
    Rule(KEEP, _WORD),
    Rule(KEEP, f"__(?:[a-z0-9]+(?:_[a-z0-9]+)*|[A-Z0-9]+(?:_[A-Z0-9]+)*)__(?:{_LETTER}{_REST})?"),
    Rule(KEEP, f"{_HALF_FLAG}{_HALF_FLAG}|{_EMOJI}(?:\u200d{_EMOJI})*"),
    # Dots that follow a dot, a closing bracket, ! or ? are dropped, so "well...yes" does not give
    # the token ".yes". Any other dot at the start of a word is a part of the word, as in .NET.
    Rule(DROP, r"[.)\]}!?]\.+"),
    # One match drops a whole run such as -----, which is faster than dropping each character.
    Rule(DROP, r"[\-=~^*+|]+"),
)
