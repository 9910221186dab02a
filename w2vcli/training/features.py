"""Features are to an item what n-grams are to a word: the same composer and fit serve both.

An item that has events is composed with those that share its features. One that has none gets its
rows from a regression on the others.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from w2vcli._native.text.words import UNKNOWN
from w2vcli.basics.arrays import Flags, Floats
from w2vcli.basics.csr import CSR
from w2vcli.basics.escapes import examples
from w2vcli.corpus.counting import Counts
from w2vcli.corpus.features import FeatureTable
from w2vcli.errors import W2VError, warn
from w2vcli.model.model import Model
from w2vcli.model.subwords.fit import ridge_rows
from w2vcli.model.subwords.groups import Groups
from w2vcli.training.sampling import sampling_of

RIDGE = 0.1  # This is far above that of n-grams, as features explain little of an item's vector.
POWER = -0.5  # A feature's weight is its number of items to this power.
STEPS = 20


def matched(
    table: FeatureTable, counts: Counts, earlier: list[str], sides: tuple[str, str] | None
) -> FeatureTable:
    """Returns the table with its tokens as the corpus, or the `earlier` model, spells them."""
    known = {*earlier, *counts.words_at(np.flatnonzero(counts.table.counts()))}
    side = next((s for s in sides or () if s.casefold() == table.column.strip().casefold()), None)
    given = [f"{side}:{token}" for token in table.tokens] if side else table.tokens
    # pandas writes ids as floats if one is missing, in either table.
    wholes = [token.removesuffix(".0") for token in given]
    spellings = given, wholes, [f"{whole}.0" for whole in wholes]
    usual = max(spellings, key=lambda tokens: sum(map(known.__contains__, tokens)))
    tokens = [own if own in known else other for own, other in zip(given, usual, strict=True)]
    if known.isdisjoint(tokens):
        named = f"; name that column {sides[0]!r} or {sides[1]!r}" if sides and not side else ""
        raise W2VError(
            f"`features`: the corpus has none of the tokens in the first column of {table.name}, "
            f"such as {examples(tokens[:5])}{named}"
        )
    return replace(table, tokens=tokens)


class Features:
    """The features of each of a model's words."""

    def __init__(self, table: FeatureTable, words: list[str], is_trained: Flags) -> None:
        rows = {word: row for row, word in enumerate(words)}
        of_tokens = np.array([rows.get(token, UNKNOWN) for token in table.tokens], np.uint32)
        owners = of_tokens[table.features.owners()]
        order = np.argsort(owners, kind="stable")
        starts = np.searchsorted(owners[order], np.arange(len(words) + 1))
        self._lists = CSR(starts, table.features.members[order[: starts[-1]]])
        self._is_trained = is_trained
        self.digest = table.digest()
        if not len(trained := np.flatnonzero(is_trained & (self._lists.lengths > 0))):
            raise W2VError(f"`features`: {table.name} has no features of a token that is trained")
        self.groups = Groups(trained, self._lists.take(trained))

    def describe(self, tell: Callable[[str], None]) -> dict[str, int]:
        """Reports how well the table covers the words, and returns that for the summary."""
        has_any = self._lists.lengths > 0
        without, new = (int(flags.sum()) for flags in (~has_any, has_any & ~self._is_trained))
        tell(
            f"{len(has_any) - without:,} token(s) have features, and {without:,} have none; "
            f"{new:,} have no events, and get their vectors from their features"
        )
        return {"without_features": without, "from_features": new}

    def place_untrained(self, model: Model, frozen: int, earlier: int, threads: int) -> None:
        """Gives each word with no events the rows and the popularity that its features predict.

        One of the `earlier` words keeps its rows if its features say nothing.
        """
        new = np.flatnonzero(~self._is_trained)
        if not len(new := new[new >= frozen]):
            return
        groups, lists = self.groups, self._lists.take(new)
        places = np.searchsorted(groups.buckets, lists.members).astype(np.uint32)
        is_known = groups.buckets.take(places, mode="clip") == lists.members
        lists = CSR(lists.starts, places).where(is_known)
        placed = np.flatnonzero((lists.lengths > 0) | (new >= earlier))
        new, lists = new[placed], lists.take(placed)
        if len(lone := new[lists.lengths == 0]):
            warn(
                f"{len(lone):,} token(s) have no events, and no feature of a token that has any, "
                f"so they get the mean vector: {examples([model.words[row] for row in lone[:10]])}"
            )

        def predicted(matrix: Floats) -> Floats:
            mean = matrix[groups.rows].mean(axis=0, dtype=np.float64).astype(np.float32)
            rows = ridge_rows(groups, matrix - mean, groups.lengths, RIDGE, POWER, STEPS, threads)
            sums = lists.add_rows(rows, np.zeros((len(new), matrix.shape[1]), np.float32))
            sums /= np.maximum(lists.lengths, 1)[:, None]
            sums += mean
            return sums

        for matrix in model.matrices().values():
            matrix[new] = predicted(matrix)
        model.sampling = sampling = sampling_of(model)
        logs = predicted(np.column_stack([sampling.log_noise, sampling.log_prior]))
        sampling.log_noise[new], sampling.log_prior[new] = logs.T
