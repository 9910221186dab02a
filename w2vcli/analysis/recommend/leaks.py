"""Tells from a model's counts and its last event whether it was trained on the answers."""

import numpy as np

from w2vcli._native.text.words import UNKNOWN
from w2vcli.basics.arrays import Ids, Ints
from w2vcli.config.times import Period
from w2vcli.model.model import Model

FEWEST_TELLING_ITEMS = 5
MOST_RUNS = 100  # A model that went on with the same corpus has counted it several times.


def has_seen_answers(
    model: Model, rows: Ids, past: Ints, whole: Ints, asked: Period | None, by_time: bool
) -> bool | None:
    """Returns None if it cannot be told, as for a model that was trained on other users.

    `past` and `whole` count each of the corpus's words without the answers and with them, and
    `rows` has the words' rows in the model. With `by_time`, all events of `asked` are answers.
    """
    if (last := model.last_event) and asked and last.is_like(asked.first):
        if last.precedes(asked.first):
            return False
        if by_time:
            return True
    known = rows != UNKNOWN
    trained = model.vocabulary.counts
    past, whole = (np.bincount(rows[known], c[known], len(trained)) for c in (past, whole))

    def is_multiple_of_past(counts: Ints) -> bool:
        runs = counts.sum() // max(past.sum(), 1)
        return bool(runs >= 0 and (counts == runs * past).all())

    if is_multiple_of_past(trained):
        return False
    covers = (trained >= whole).all()
    if covers and asked and last == asked.last and not model.settings.hold_out_last:
        return True
    runs_with_answers = range(1, min(int(trained.sum() // whole.sum()), MOST_RUNS) + 1)
    if any(is_multiple_of_past(trained - runs * whole) for runs in runs_with_answers):
        return True
    # If one text is a part of the other, only the answers explain a count between the two.
    is_nested = covers or (trained <= whole).all()
    telling = np.count_nonzero((past < trained) & (trained <= whole))
    return True if is_nested and telling >= FEWEST_TELLING_ITEMS else None
