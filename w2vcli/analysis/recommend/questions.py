"""The test cases of an evaluation: histories, and the held-out items that came next."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from w2vcli.basics.arrays import Doubles, Flags, Ids, Ints, row_slices
from w2vcli.basics.csr import CSR, Prefixes
from w2vcli.corpus.events.moments import Events

BATCH_TOKENS = 1 << 20


@dataclass(frozen=True)
class Questions:
    """Histories, each with one or more right answers, which are the held-out items that came next.

    Each right answer is one test case, called a question. In this module, "answer" always means a
    right answer.

    Attributes:
        histories: The item ids of each history.
        answers: For each history, the list of its right answers.
        groups: For each history, the number of the sentence or node that it comes from. The results
            within a group are correlated, which the confidence intervals allow for.
    """

    histories: Prefixes
    answers: CSR
    groups: Ints

    @classmethod
    def of_events(cls, events: Events, is_hidden: Flags) -> "Questions":
        """Makes a question of each held-out event, with the earlier events as its history.

        A moment is a set of a user's events that have the same time, such as one order. The events
        of a moment share one history, which has only strictly earlier events. A sentence's first
        moment has no history, and is skipped. `is_hidden` marks the held-out events.
        """
        sentences = events.sentences
        firsts = np.append(np.flatnonzero(events.opens), len(events.opens))
        is_asked = is_hidden[firsts[:-1]] & ~np.isin(firsts[:-1], sentences.starts, kind="table")
        starts, stops = firsts[:-1][is_asked], firsts[1:][is_asked]
        owners = np.searchsorted(sentences.starts, starts, side="right") - 1
        histories = Prefixes(sentences.starts[owners], starts, sentences.members)
        return cls(histories, CSR.of_ranges(sentences.members, starts, stops), owners)

    @classmethod
    def of_edges(cls, hidden: Ids) -> "Questions":
        """Makes a question of each held-out edge, which is a row of two nodes in `hidden`.

        The first node is the history, and the second node is the answer.
        """
        hidden = hidden[np.argsort(hidden[:, 0], kind="stable")]
        nodes, firsts = np.unique(hidden[:, 0], return_index=True)
        answers = CSR(np.append(firsts, len(hidden)), hidden[:, 1].copy())
        return cls(Prefixes.of_each(nodes), answers, np.arange(len(nodes)))

    def __len__(self) -> int:
        return len(self.answers.members)

    @property
    def answer_groups(self) -> Ints:
        """Each history's entry in `groups`, repeated for each of the history's answers."""
        return np.repeat(self.groups, self.answers.lengths)

    def batches(self, size: int) -> Iterator["Questions"]:
        """Yields the questions of `size` histories at a time."""
        for some in row_slices(len(self.histories), 1, size):
            answers = self.answers.take(np.arange(some.start, some.stop))
            yield Questions(self.histories[some], answers, self.groups[some])

    def gains(self, found: Ids) -> Doubles:
        """Returns each answer's gain: 1 / log2(rank + 1) if it was recommended, and else 0.

        `found` has a row of recommended items for each history, with rank 1 first. The mean gain is
        the NDCG, and the share of gains above 0 is the hit rate.
        """
        hits = found[self.answers.owners()] == self.answers.members[:, None]
        return np.where(hits.any(axis=1), 1 / np.log2(hits.argmax(axis=1) + 2), 0)

    def answerable(self, known: int) -> int:
        """Counts the questions in which the model knows the answer and at least one history item.

        The model knows the items whose ids are below `known`.
        """
        has_history = self.histories.where(self.histories.members < known).lengths > 0
        is_known = self.answers.members < known
        return int(np.count_nonzero(is_known & has_history[self.answers.owners()]))


def count_repeats(sentences: CSR, questions: Questions) -> int:
    """Counts the answers that already occur in their own history.

    The questions must have been made from these `sentences`.
    """
    groups, stops = questions.answer_groups, questions.histories.stops[questions.answers.owners()]
    asked, repeats = groups << 32 | questions.answers.members, 0
    for some in sentences.parts(BATCH_TOKENS):
        start, stop = sentences.starts[[some.start, some.stop]]
        keys = (sentences[some].owners() + some.start) << 32 | sentences.members[start:stop]
        keys, firsts = np.unique(keys, return_index=True)
        own = slice(*np.searchsorted(groups, [some.start, some.stop]))
        repeats += int(np.count_nonzero(start + firsts[keys.searchsorted(asked[own])] < stops[own]))
    return repeats
