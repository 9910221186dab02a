"""Uses the features of items to improve their vectors, and to give cold-start items vectors.

Features play the same role for an item as character n-grams do for a word, so the code in
`model/subwords/` serves both. During training, an item that occurs in the corpus shares its updates
with the items that have the same features. A cold-start item, which has no events in the corpus,
gets its vectors from a ridge regression that is fitted to the trained items.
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

# The regression predicts an item from the sum of its features' rows, and not from their mean. In a
# mean, a feature such as the brand would count for less the more words the item's title has.
RIDGE = 2.0  # This is the strength of the regression's regularisation.
POWER = -0.5  # A feature's weight is its number of items to this power.
STEPS = 20
# A feature helps if several items have it, and if it tells some trained items from the others. A
# column is reported as useless unless such features cover more than this share of the items that
# have a value in the column. A column of ids with a few accidental repeats stays below this share.
LEAST_HELPED = 0.05


class Features:
    """The features of each of a model's words.

    Attributes:
        groups: The record of which trained words share which features.
        digest: A checksum of the table's tokens and features, which checkpoints store.
    """

    def __init__(
        self, table: FeatureTable, words: list[str], is_trained: Flags, pairs: list[Ints]
    ) -> None:
        """Assigns the table's features to the words, and tests which columns are useful.

        Args:
            table: The feature table, whose tokens are spelled as in `words`.
            words: The model's vocabulary.
            is_trained: A flag for each word that occurs in this corpus or in an earlier corpus.
            pairs: The corpus's `close_pairs`, which show whether a column is related to the corpus.

        Raises:
            W2VError: No trained word has any features.
        """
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
        # Unrelated columns of labels are kept, because one label does little harm. The many bands
        # or words of another kind of column would outweigh the useful features.
        is_unrelated &= [column.kind != LABELS for column in self._columns]
        # If no column is related, all are kept, since cold-start items would have no other
        # features.
        if is_related.any():
            self._lists = self._lists.where(~is_unrelated[column_of[self._lists.members]])
        self._is_trained = is_trained
        if not len(trained := np.flatnonzero(is_trained & (self._lists.lengths > 0))):
            raise W2VError(
                f"`features`: {table.name} has no features for any token that the model is trained "
                "on; the table must also describe tokens that occur in the corpus"
            )
        self.groups = Groups(trained, lists := self._lists.take(trained))
        # A feature is informative, or "telling", if some of the table's trained tokens have the
        # feature, but not all of them.
        uses = np.bincount(lists.members, minlength=len(encoded.column_of))
        listed = np.count_nonzero(is_trained[of_tokens[of_tokens != UNKNOWN]])
        self._is_telling = (uses > 0) & (uses < listed)
        self._idle = _idle_columns(encoded, self._is_telling)
        unrelated = (column.name for column in compress(self._columns, is_unrelated))
        self._idle |= dict.fromkeys(unrelated, "its values are unrelated to the corpus")

    def describe(self, tell: Callable[[str], None], warns: bool) -> dict[str, object]:
        """Reports the kind of each column, and how many words have features.

        Args:
            tell: Is called with each line of the report.
            warns: Whether to warn about the columns that add nothing.

        Returns:
            The same facts, as entries for the run's summary.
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
        """Predicts the vectors and the popularity of cold-start items from their features.

        An item that has no informative feature is left unchanged.

        Args:
            model: The trained model, which is changed in place.
            frozen: The number of leading rows that must not be changed.

        Returns:
            The rows of the items that have been given vectors.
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
        """Returns the rows of the cold-start items that have an informative feature.

        The second result lists the features of each of these items. Rows before `first` are left
        out.
        """
        new = first + np.flatnonzero(~self._is_trained[first:])
        lists = self._lists.take(new)
        placed = np.flatnonzero(lists.where(self._is_telling[lists.members]).lengths)
        return new[placed], lists.take(placed)


def _idle_columns(encoded: Encoded, is_telling: Flags) -> dict[str, str]:
    """Returns the name of each column that helps almost no token, with the reason for a warning."""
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
            idle[column.name] = "nearly every token has a value of its own, as with ids"
        else:
            idle[column.name] = "its values do not tell apart the tokens that occur in the corpus"
    return idle
