"""The questions that score a recommender: each is a history, and the item that came next."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from w2vcli.analysis.occurrences import MOST_TOKENS
from w2vcli.arrays import Flags, Ids, Ints, row_blocks
from w2vcli.csr import CSR
from w2vcli.errors import W2VError

BATCH_TOKENS = 1 << 20


class Questions:
    def __init__(self, sentences: CSR, is_hidden: Flags, words: int) -> None:
        """Asks for each hidden token that is not its sentence's first. Baselines see the rest."""
        self._tokens = sentences.members
        places = np.flatnonzero(is_hidden)
        owners = np.searchsorted(sentences.starts, places, side="right") - 1
        is_asked = places > sentences.starts[owners]
        self.sentences: Ints = owners[is_asked]  # Each question comes from this sentence.
        self._starts, self._stops = sentences.starts[self.sentences], places[is_asked]
        self._ends = np.append(0, np.cumsum(self._stops - self._starts))
        if max(len(self._tokens), self._ends[-1]) > MOST_TOKENS:
            raise W2VError(
                f"evaluate takes at most {MOST_TOKENS:,} tokens, in the corpus and in all the "
                "histories together; give fewer users, or shorten them with `session_gap`"
            )
        self.answers: Ids = self._tokens[self._stops]
        self.past = sentences.where(~is_hidden)
        self.counts: Ints = np.bincount(self.past.members, minlength=words)

    @classmethod
    def of_last_tokens(cls, sentences: CSR, words: int) -> "Questions":
        if not (sentences.lengths > 1).any():
            raise W2VError(
                "no sentence has two tokens, so there is nothing to ask; "
                "for a log with an event on each line, use `field` and `group_by`"
            )
        is_last = np.zeros(len(sentences.members), bool)
        is_last[sentences.starts[1:][sentences.lengths > 0] - 1] = True
        return cls(sentences, is_last, words)

    @classmethod
    def of_later_parts(cls, parts: CSR, words: int) -> "Questions":
        """Each sentence comes as two `parts`: its tokens before `since`, and the rest."""
        is_later = np.repeat(np.arange(len(parts)) % 2 == 1, parts.lengths)
        if is_later.all():
            raise W2VError(
                "no event comes before `since`, so the baselines have nothing to count; "
                "give the earlier events too"
            )
        questions = cls(CSR(parts.starts[::2], parts.members), is_later, words)
        if not len(questions):
            raise W2VError("no event from `since` on has an earlier one in its sentence")
        return questions

    def __len__(self) -> int:
        return len(self.answers)

    def batches(self, most: int) -> Iterator[slice]:
        """Yields slices of at most `most` questions. Long histories make shorter slices."""
        cuts = np.searchsorted(self._ends, np.arange(0, self._ends[-1], BATCH_TOKENS))
        for start, stop in pairwise(np.union1d(cuts, len(self)).tolist()):
            for some in row_blocks(stop - start, 1, most):
                yield slice(start + some.start, start + some.stop)

    def histories(self, some: slice) -> CSR:
        return CSR.of_ranges(self._tokens, self._starts[some], self._stops[some])
