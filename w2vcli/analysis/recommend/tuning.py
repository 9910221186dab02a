"""Tunes the hyperparameters (`Constants`) of the co-occurrence baseline for an event log.

The validation set is an inner hold-out: the last training events of a sample of the users.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from w2vcli.analysis.occurrences import MOST_TOKENS
from w2vcli.analysis.recommend.counting import (
    WAYS,
    Constants,
    Cooccurrence,
    Counters,
    OwnItems,
    PairCounts,
    Popularity,
    corrections,
)
from w2vcli.analysis.recommend.questions import Questions
from w2vcli.analysis.recommend.ranker import Ranker
from w2vcli.analysis.recommend.scores import clear_best
from w2vcli.basics.arrays import Doubles, Flags
from w2vcli.basics.csr import CSR
from w2vcli.basics.parallel import ordered_map
from w2vcli.corpus.events.moments import Events
from w2vcli.errors import W2VError

MOST_HISTORIES, FEWEST_HISTORIES = 6000, 1000
# This caps histories times items, so that tuning stays quick for a large catalog.
MOST_CELLS = 1 << 28
# Tuning always scores the top 10, so that the chosen constants do not depend on how many
# recommendations are asked for.
TUNED_COUNT = 10
# The constants are tuned one at a time, in this order.
PAIR_GRID: Sequence[tuple[str, Sequence[Any]]] = (
    ("way", WAYS),
    ("decay", (0.3, 0.6, 0.85, 1.0)),
    ("damping", (0.1, 0.4, 0.75)),
    ("trust", (0.2, 1.0, 5.0)),
    ("way", WAYS),
)
USUAL_OWN_WEIGHT = 3.0
OWN_GRID = (("own_weight", (0.0, 0.3, 1.0, 3.0, 10.0)), ("own_decay", (0.7, 0.9, 0.98, 0.998)))


def count_events(
    events: Events, ranker: Ranker, threads: int, on_progress: Callable[[str, float], None]
) -> Counters:
    """Counts the events once, tunes the constants, and returns the baselines.

    Args:
        events: The training events, as ids of the catalog.
        ranker: Gives the size of the catalog, and says whether seen items may be recommended again.
        threads: How many threads count and tune.
        on_progress: Receives the name of the step and the share of it that is done.

    Raises:
        W2VError: There are more than MOST_TOKENS events.
    """
    sentences, items = events.sentences, len(ranker.allowed)
    if len(sentences.members) > MOST_TOKENS:
        raise W2VError(
            f"the count-based baselines can handle at most {MOST_TOKENS:,} events; give the events "
            "of fewer users"
        )
    on_progress("counting", 0)
    is_held_out = _inner_hold_out(events, items)
    pairs = PairCounts.of(sentences, is_held_out, items, threads)
    counts = np.bincount(sentences.members, minlength=items)
    constants, with_own = Constants(), Constants(own_weight=USUAL_OWN_WEIGHT)
    if is_held_out.any():
        earlier = Popularity(counts - np.bincount(sentences.members[is_held_out], minlength=items))
        inner = Ranker(TUNED_COUNT, counts > 0, ranker.keep_seen)
        search = _Search(Questions.of_events(events, is_held_out), pairs, earlier, inner, threads)
        constants = search.improved(constants, PAIR_GRID, on_progress)
        if ranker.keep_seen:
            with_own = replace(constants, own_weight=USUAL_OWN_WEIGHT)
            with_own = search.improved(with_own, OWN_GRID, on_progress)
    popularity = Popularity(counts)
    plain = Cooccurrence(pairs, popularity, constants)
    added = corrections(sentences, popularity)
    if not ranker.keep_seen:
        return Counters(popularity, plain, constants.way, plain, added)
    for_blend = Cooccurrence(pairs, popularity, with_own)
    return Counters(popularity, plain, constants.way, for_blend, added, OwnItems(popularity))


def _inner_hold_out(events: Events, items: int) -> Flags:
    """Marks the events of the validation set: the last events of every k-th user.

    A user's last events are all those that have the user's latest time, such as one order. A user
    whose events all have the same time is never chosen, because no history would be left.
    """
    sentences = events.sentences
    is_last = Events.last_moments(sentences, events.opens)
    usable = Questions.of_events(events, is_last).groups
    count = min(len(usable), MOST_HISTORIES, max(MOST_CELLS // items, FEWEST_HISTORIES))
    is_chosen = np.zeros(len(sentences), bool)
    is_chosen[usable[np.arange(count) * len(usable) // max(count, 1)]] = True
    is_held_out: Flags = is_last & np.repeat(is_chosen, sentences.lengths)
    return is_held_out


class _Search:
    """Changes one constant at a time, and keeps a change only if it clearly helps."""

    def __init__(
        self,
        questions: Questions,
        pairs: PairCounts,
        popularity: Popularity,
        ranker: Ranker,
        threads: int,
    ) -> None:
        histories = questions.histories
        is_used = np.zeros(popularity.width, bool)
        is_used[CSR.of_ranges(histories.members, histories.starts, histories.stops).members] = True
        self._pairs, self._popularity, self._ranker = pairs.for_tuning(is_used), popularity, ranker
        self._batches = list(questions.batches(popularity.batch(ranker.count)))
        self._groups, self._threads = questions.answer_groups, threads
        self._gains = cache(self._measure)

    def improved(
        self,
        constants: Constants,
        grid: Sequence[tuple[str, Sequence[Any]]],
        on_progress: Callable[[str, float], None],
    ) -> Constants:
        """Returns `constants` after tuning each constant that `grid` names over its values."""
        for step, (name, values) in enumerate(grid):
            on_progress("choosing how to count", step / len(grid))
            rivals = [replace(constants, **{name: value}) for value in values]
            gains = dict(zip(rivals, ordered_map(self._gains, rivals, self._threads), strict=True))
            constants = clear_best(gains, constants, self._groups)
        return constants

    def _measure(self, constants: Constants) -> Doubles:
        counter = Cooccurrence(self._pairs, self._popularity, constants)
        return np.concatenate(
            [self._ranker.gains(counter.scores(batch.histories), batch) for batch in self._batches]
        )
