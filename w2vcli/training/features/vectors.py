"""Features are to an item what n-grams are to a word: the same composer and fit serve both.

An item that has events is composed with those that share its features. One that has none gets its
rows from a regression on the others.
"""

import zlib
from collections.abc import Callable
from itertools import compress

import numpy as np

from w2vcli._native.text.words import UNKNOWN
from w2vcli.basics.arrays import Flags, Floats, Ints
from w2vcli.basics.csr import CSR
from w2vcli.corpus.features import FeatureTable
from w2vcli.errors import W2VError, warn
from w2vcli.model.model import Model
from w2vcli.model.subwords.fit import ridge_rows
from w2vcli.model.subwords.groups import Groups
from w2vcli.model.vocabulary import encode_word
from w2vcli.training.features.encoding import Encoded, encode
from w2vcli.training.features.kinds import LABELS
from w2vcli.training.features.relevance import judge_columns
from w2vcli.training.sampling import sampling_of

# The fit is to the sum of an item's features. In their mean, a long title would drown the brand.
RIDGE = 2.0
POWER = -0.5  # A feature's weight is its number of items to this power.
STEPS = 20
LEAST_HELPED = 0.05  # A column of ids with a few repeats helps a smaller share of its tokens.


class Features:
    """The features of each of a model's words."""

    def __init__(
        self, table: FeatureTable, words: list[str], is_trained: Flags, pairs: list[Ints]
    ) -> None:
        """`pairs` are the corpus's `close_pairs`, which show the columns that matter."""
        encoded = encode(table)
        features, self._columns = encoded.features, encoded.columns
        digest = zlib.crc32(encode_word("\n".join(table.tokens)))
        self.digest = zlib.crc32(features.members.data, zlib.crc32(features.starts.data, digest))
        rows = {word: row for row, word in enumerate(words)}
        of_tokens = np.array([rows.get(token, UNKNOWN) for token in table.tokens], np.uint32)
        owners = of_tokens[features.owners()]
        order = np.argsort(owners, kind="stable")
        starts = np.searchsorted(owners[order], np.arange(len(words) + 1))
        self._lists = CSR(starts, features.members[order[: starts[-1]]])
        del rows, owners, order
        column_of = encoded.column_of
        is_related, is_unrelated = judge_columns(self._lists, column_of, len(self._columns), pairs)
        # One label does little harm, but many bands and words drown the other features.
        is_unrelated &= [column.kind != LABELS for column in self._columns]
        if is_related.any():  # Otherwise the unrelated columns are all that a cold-start item has.
            self._lists = self._lists.where(~is_unrelated[column_of[self._lists.members]])
        self._is_trained = is_trained
        if not len(trained := np.flatnonzero(is_trained & (self._lists.lengths > 0))):
            raise W2VError(f"`features`: {table.name} has no features of a token that is trained")
        self.groups = Groups(trained, lists := self._lists.take(trained))
        # A feature says something about a vector if some of the table's trained tokens have it,
        # but not all of them.
        uses = np.bincount(lists.members, minlength=len(encoded.column_of))
        listed = np.count_nonzero(is_trained[of_tokens[of_tokens != UNKNOWN]])
        self._is_telling = (uses > 0) & (uses < listed)
        self._idle = _idle_columns(encoded, self._is_telling)
        unrelated = (column.name for column in compress(self._columns, is_unrelated))
        self._idle |= dict.fromkeys(unrelated, "its values are unrelated to the corpus")

    def describe(self, tell: Callable[[str], None], warns: bool) -> dict[str, object]:
        """Reports how the columns were read and how well they cover the words.

        Returns the same facts for the summary.
        """
        kinds = {column.name: column.kind for column in self._columns}
        for kind in dict.fromkeys(kinds.values()):
            names = ", ".join(repr(name) for name in kinds if kinds[name] == kind)
            tell(f"features read as {kind}: {names}")
        for cause in dict.fromkeys(self._idle.values()) if warns else ():
            first, *others = (name for name in self._idle if self._idle[name] == cause)
            more = f". The same holds for {', '.join(map(repr, others))}" if others else ""
            warn(f"`features`: the column {first!r} adds nothing, because {cause}{more}")
        has_any = self._lists.lengths > 0
        without, new = int((~has_any).sum()), len(self._cold_start()[0])
        tell(
            f"{len(has_any) - without:,} token(s) have features, and {without:,} have none; "
            f"{new:,} have no events, and get their vectors from their features"
        )
        return {"without_features": without, "from_features": new, "feature_columns": kinds}

    def place_cold_start(self, model: Model, frozen: int, threads: int) -> Ints:
        """Gives words with no events the rows and the popularity that their features predict.

        Returns those words. A word whose features say nothing is left as it is.
        """
        groups, (new, lists) = self.groups, self._cold_start(frozen)
        if not len(new):
            return new
        places = np.searchsorted(groups.buckets, lists.members).astype(np.uint32)
        is_known = groups.buckets.take(places, mode="clip") == lists.members
        lists = CSR(lists.starts, places).where(is_known)

        def predicted(matrix: Floats) -> Floats:
            mean = matrix[groups.rows].mean(axis=0, dtype=np.float64).astype(np.float32)
            rows = ridge_rows(groups, matrix - mean, 1, RIDGE, POWER, STEPS, threads)
            sums = lists.add_rows(rows, np.zeros((len(new), matrix.shape[1]), np.float32))
            sums += mean
            return sums

        for matrix in model.matrices().values():
            matrix[new] = predicted(matrix)
        model.sampling = sampling = sampling_of(model)
        logs = predicted(np.column_stack([sampling.log_noise, sampling.log_prior]))
        sampling.log_noise[new], sampling.log_prior[new] = logs.T
        return new

    def _cold_start(self, first: int = 0) -> tuple[Ints, CSR]:
        """Returns the words with no events but a telling feature, and the features of each.

        Words before the row `first` are left out.
        """
        new = first + np.flatnonzero(~self._is_trained[first:])
        lists = self._lists.take(new)
        placed = np.flatnonzero(lists.where(self._is_telling[lists.members]).lengths)
        return new[placed], lists.take(placed)


def _idle_columns(encoded: Encoded, is_telling: Flags) -> dict[str, str]:
    """Returns the columns from which next to no token can learn, each with the cause."""
    features, column_of = encoded.features, encoded.column_of
    uses = np.bincount(features.members, minlength=len(column_of))
    idle = {}
    for place, column in enumerate(encoded.columns):
        is_own = column_of == place
        if uses[is_own & is_telling & (uses > 1)].sum() > LEAST_HELPED * column.tokens:
            continue
        if not column.tokens:
            idle[column.name] = "it holds no labels, numbers, dates or text"
        elif uses[is_own & (uses > 1)].sum() <= LEAST_HELPED * column.tokens:
            idle[column.name] = "nearly every token has a value of its own"
        else:
            idle[column.name] = "its values do not tell the tokens with events apart"
    return idle
