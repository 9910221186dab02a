"""The questions that score a recommender: each is a history, and the item that came next."""

import numpy as np

from w2vcli._native.text.words import UNKNOWN
from w2vcli.analysis.occurrences import MOST_TOKENS
from w2vcli.basics.arrays import Flags, Ids, Ints
from w2vcli.basics.csr import CSR, Prefixes
from w2vcli.errors import W2VError

BATCH_TOKENS = 1 << 20


class Questions:
    """Asks for each hidden token that is not its sentence's first. Baselines see the rest."""

    def __init__(self, sentences: CSR, is_hidden: Flags, words: int) -> None:
        if len(tokens := sentences.members) > MOST_TOKENS:
            raise W2VError(f"evaluate takes at most {MOST_TOKENS:,} tokens; give fewer users")
        places = np.flatnonzero(is_hidden)
        owners = np.searchsorted(sentences.starts, places, side="right") - 1
        is_asked = places > sentences.starts[owners]
        self.sentences: Ints = owners[is_asked]  # Each question comes from this sentence.
        self.histories = Prefixes(sentences.starts[self.sentences], places[is_asked], tokens)
        self.answers: Ids = tokens[self.histories.stops]
        self.repeats = int(np.count_nonzero(_is_repeat(sentences)[self.histories.stops]))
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

    def answered(self, rows: Ids) -> int:
        """Counts the questions whose answer, and some of whose history, has one of the `rows`."""
        has_history = self.histories.as_rows(rows).lengths > 0
        return int(np.count_nonzero(has_history & (rows[self.answers] != UNKNOWN)))


def _is_repeat(sentences: CSR) -> Flags:
    """Marks each token that has occurred earlier in its sentence."""
    is_repeat = np.ones(len(sentences.members), bool)
    for some in sentences.parts(BATCH_TOKENS):
        start, stop = sentences.starts[[some.start, some.stop]]
        keys = sentences[some].owners() << 32 | sentences.members[start:stop]
        is_repeat[start + np.unique(keys, return_index=True)[1]] = False
    return is_repeat
