"""Finds the words of a list among some vectors."""

from collections.abc import Iterable

from w2vcli._library.status import Status
from w2vcli.errors import W2VError, warn
from w2vcli.vectors import Vectors

UNKNOWN_EXAMPLES = 5


def known_words(vectors: Vectors, listed: Iterable[str], name: str, status: Status) -> list[str]:
    """The listed words as the vectors spell them, in any letter case. Says how many were found."""
    found = {word: word if word in vectors.index else None for word in listed}
    if None in found.values():
        folded = vectors.folded_index(str.upper)
        for word, known in found.items():
            if known is None and word.upper() in folded:
                found[word] = vectors.words[folded[word.upper()]]
    unknown = [word for word, known in found.items() if known is None]
    summary = f"{name}: found {len(found) - len(unknown)} of {len(found)} words"
    if unknown:
        summary += f"; unknown: {', '.join(map(repr, unknown[:UNKNOWN_EXAMPLES]))}"
        summary += ", ..." * (len(unknown) > UNKNOWN_EXAMPLES)
    if len(unknown) == len(found):
        raise W2VError(summary)
    (warn if unknown else status.line)(summary)
    return list(dict.fromkeys(known for known in found.values() if known is not None))
