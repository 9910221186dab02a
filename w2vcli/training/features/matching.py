"""Matches the tokens in a feature table with the tokens in the corpus."""

from collections import Counter
from dataclasses import replace

import numpy as np

from w2vcli.basics.escapes import examples
from w2vcli.corpus.counting import Counts
from w2vcli.corpus.features import FeatureTable
from w2vcli.errors import W2VError
from w2vcli.model.whole_floats import ENDING, as_whole


def matched(
    table: FeatureTable, counts: Counts, earlier: list[str], sides: tuple[str, str] | None
) -> FeatureTable:
    """Returns the table with its tokens respelled to match the corpus or the earlier model.

    Args:
        table: The feature table.
        counts: The counts of the corpus's tokens.
        earlier: The words of the model whose training is continued, if any.
        sides: The names of the two sides of a bipartite graph, or None. If the table's first column
            is named after a side, the tokens get that side's prefix, as in "item:7".

    Raises:
        W2VError: None of the table's tokens is in the corpus or in the earlier model.
    """
    words = [*earlier, *counts.words_at(np.flatnonzero(counts.table.counts()))]
    side = next((s for s in sides or () if s.casefold() == table.column.strip().casefold()), None)
    prefix = f"{side}:" if side else ""
    known = {word.removeprefix(prefix) for word in words if word.startswith(prefix)}
    ids = _spelled_like(table.tokens, known)
    tokens = [prefix + id for id in ids]
    if known.isdisjoint(ids):
        named = ""
        if sides and not side:
            named = (
                f"; name that column {sides[0]!r} or {sides[1]!r}, to say which side of the "
                "bipartite graph the table describes"
            )
        raise W2VError(
            f"`features`: the corpus has none of the tokens in the first column of {table.name}, "
            f"such as {examples(tokens[:5])}{named}"
        )
    return replace(table, tokens=tokens)


def _spelled_like(ids: list[str], known: set[str]) -> list[str]:
    """Respells the ids that are not in `known`, in the style that matches the most known ids.

    The styles are 7, 7.0 and 007. A program that reads ids as numbers drops their leading zeros,
    and pandas writes ids as floats if one id is missing. Either the feature table or the corpus may
    have passed through such a program.
    """
    widths = Counter(len(id) for id in known if id.startswith("0") and id.isdecimal())
    width = max(sorted(widths), key=widths.__getitem__, default=1)
    wholes = [as_whole(id) for id in ids]
    bare = [id.lstrip("0") or "0" if id.isdecimal() else id for id in wholes]
    padded = [id.zfill(width) if id.isdecimal() else id for id in bare]
    spellings = ids, wholes, bare, padded, [id + ENDING for id in bare]
    usual = max(spellings, key=lambda spelled: len(known.intersection(spelled)))
    return [own if own in known else other for own, other in zip(ids, usual, strict=True)]
