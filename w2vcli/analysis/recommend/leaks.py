"""Detects data leakage: whether a model was trained on the held-out events of an evaluation."""

import numpy as np

from w2vcli._native.text.words import UNKNOWN
from w2vcli.basics.arrays import Ids, Ints
from w2vcli.config.times import Period
from w2vcli.model.model import Model

# If the model's item counts are not an exact multiple of the evaluation corpus's counts, a leak is
# reported only if at least this many items have a suspicious count.
FEWEST_TELLING_ITEMS = 5
# Continued training on the same corpus may have counted it several times, up to this many.
MOST_RUNS = 100


def has_seen_answers(
    model: Model, rows: Ids, past: Ints, whole: Ints, asked: Period | None, by_time: bool
) -> bool | None:
    """Tells from the model's counts and the time of its last event whether it saw the answers.

    Args:
        model: The model that is evaluated.
        rows: The model's row for each word of the evaluation corpus, or UNKNOWN.
        past: Each corpus word's count without the held-out answers.
        whole: Each corpus word's count with the held-out answers.
        asked: The times of the corpus's first and last events, or None if there are no times. With
            `by_time`, the period covers only the held-out events.
        by_time: True if the held-out events are all events from a given time on. False if they are
            each user's last events.

    Returns:
        True if the model was trained on the answers, and False if it was not. None means that the
        evidence does not decide, as for a model that was trained on other users.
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
    # The last test is a heuristic. It applies if the counts suggest that the training data contains
    # this corpus, or is a part of it. An item is suspicious if the model counted it more often than
    # `past` does, but no more often than `whole` does. The held-out events are then the likeliest
    # source of the extra occurrences.
    is_nested = covers or (trained <= whole).all()
    telling = np.count_nonzero((past < trained) & (trained <= whole))
    return True if is_nested and telling >= FEWEST_TELLING_ITEMS else None
