"""Detects a padding token, which a model would otherwise learn as the likeliest next item."""

import numpy as np

from w2vcli._native.text.words import LINE_END, UNKNOWN
from w2vcli.basics.arrays import Ids
from w2vcli.corpus.cache import SPAN_IDS, IdCache
from w2vcli.errors import W2VError

FEWEST_LINES = 10
# A padding token occurs twice in a row at the end, or at the start, of at least this share of the
# lines, and of at least FEWEST_LINES lines.
PADDED_SHARE = 0.1


def refuse_padding(cache: IdCache, words: list[str]) -> None:
    """Checks the first part of a corpus for a token that only pads the ends or starts of lines.

    Args:
        cache: The corpus, as indexes into `words`.
        words: The vocabulary.

    Raises:
        W2VError: A token looks like padding.
    """
    ids = cache.read(0, SPAN_IDS)
    for side, ordered in (("ends", ids), ("starts", np.append(ids[::-1], np.uint32(LINE_END)))):
        if (row := _trailing_padding(ordered)) is not None:
            raise W2VError(
                f"{words[row]!r} looks like padding, because it only fills the {side} of lines; to "
                "drop this token, list it in a file and give that file as `exclude`. To train on "
                "the token anyway, give an empty list, as in `exclude='/dev/null'`"
            )


def _trailing_padding(ids: Ids) -> int | None:
    """Returns the token that repeats at the end of many lines, and that no other token follows."""
    before, last, end = ids[:-2], ids[1:-1], ids[2:]
    repeated = last[(end == LINE_END) & (last == before) & (last != LINE_END) & (last != UNKNOWN)]
    if not len(repeated):
        return None
    tokens, lines = np.unique(repeated, return_counts=True)
    token = tokens[lines.argmax()]
    followers = ids[1:][ids[:-1] == token]
    is_last = ((followers == token) | (followers == LINE_END)).all()
    fewest = max(PADDED_SHARE * np.count_nonzero(ids == LINE_END), FEWEST_LINES)
    follows_others = ((ids[1:] == token) & (ids[:-1] != token) & (ids[:-1] != LINE_END)).any()
    return int(token) if is_last and follows_others and lines.max() >= fewest else None
