"""Weighs the new corpus against the earlier data in continued training.

A continued run trains at the full learning rate. Afterwards each earlier row keeps only a share of
its change. That share is higher if more of the row's uses come from new data. If the corpus mostly
repeats the earlier data, the rows are shrunk before training instead, and keep their whole change.
"Continued training" in docs/methods.md gives the formulas and the reasons.
"""

import numpy as np

from w2vcli.basics.arrays import Doubles, Floats, Ints, row_slices
from w2vcli.config.settings import Settings
from w2vcli.model.model import Model
from w2vcli.model.vectors import normalize
from w2vcli.training.engine.distributions import keep_probabilities
from w2vcli.training.plan import Plan

# The share of its change that a row keeps has a cap. The cap is LEAST_CAP for a tiny corpus, which
# overfits most, and rises toward 1 with the new corpus's share of all data.
LEAST_CAP = 0.6
# This number is added to each row's uses, so that a word that was rare in the earlier data keeps
# much of its change even after a single new use.
PRIOR_USES = 50
# Rows shrink by these shares before they are trained on the same data again. Otherwise repeated
# runs would add up to one very long run, which overfits.
FORGOTTEN = {"inputs": 0.5, "outputs": 0.2}


def uses_by_row(plan: Plan, matrix: str, counts: Ints) -> Doubles:
    """Returns how often a corpus trains each row of a matrix, after this run's subsampling.

    Args:
        plan: The run's plan.
        matrix: "inputs", "outputs", or "nodes" for the inner nodes of the Huffman tree.
        counts: The corpus's word counts. Words beyond the end of the array have the count 0.
    """
    kept = keep_probabilities(plan.text.words.sampled, plan.settings.sample)
    by_word: Doubles = kept * np.pad(counts, (0, len(kept) - len(counts))).astype(np.float64)
    return plan.distributions.by_node(by_word) if matrix == "nodes" else by_word


def earlier_uses(plan: Plan) -> dict[str, Doubles]:
    """Returns, by matrix, each row's uses in the earlier data that this run does not repeat."""
    start, repeated = plan.request.start, plan.text.words.repeated
    counts = start.earlier_counts()
    if plan.text.walks:  # Zipf's law cannot estimate the counts of a graph's nodes.
        counts = dict.fromkeys(counts, start.word_counts())
    return {name: uses_by_row(plan, name, seen - repeated) for name, seen in counts.items()}


def loosen(plan: Plan, model: Model) -> None:
    """Shrinks the earlier rows in place, before they are trained on the same data again.

    Each row shrinks in proportion to the share of its earlier uses that the corpus repeats. The
    rows shrink only in a run that lets them keep their whole change (`plan.follows_corpus`), and
    only if they are not frozen.
    """
    words, start = plan.text.words, plan.request.start
    if not plan.follows_corpus or plan.frozen[0] or not words.repeated.any():
        return
    repeated = (words.repeated / np.maximum(start.word_counts(), 1)).astype(np.float32)[:, None]
    for name, matrix in model.matrices().items():
        if name in FORGOTTEN:
            matrix[: len(repeated)] *= 1 - FORGOTTEN[name] * repeated


def keep_share_of_changes(plan: Plan, model: Model) -> None:
    """Moves each earlier row back toward its value before the run, in place.

    Nothing happens if the earlier rows are frozen, or if the run lets them keep their whole change
    (`plan.follows_corpus`).
    """
    words, start = plan.text.words, plan.request.start
    if plan.follows_corpus or plan.frozen[0] or not start.words:
        return
    given = words.sampled.counts
    fresh = given - np.pad(words.repeated, (0, len(given) - len(start.words)))
    for name, earlier in earlier_uses(plan).items():
        if name != "inputs" and not plan.request.needs_outputs:
            continue
        uses, new = uses_by_row(plan, name, given), uses_by_row(plan, name, fresh)
        if _rows_move_together(plan.settings):
            uses, new, earlier = (np.full(len(uses), part.sum()) for part in (uses, new, earlier))
        shares = kept_shares(uses, new, earlier)[: len(before := start.matrices[name])]
        _blend(model.matrices()[name], before, shares.astype(np.float32))
    if plan.settings.unit_input:
        normalize(model.inputs)


def kept_shares(uses: Doubles, new: Doubles, earlier: Doubles) -> Doubles:
    """Returns the share of its change that each row keeps.

    A row that no earlier data has used keeps its whole change.

    Args:
        uses: How often an epoch of this run trains each row.
        new: How many of those uses come from data that the model has not seen.
        earlier: Each row's uses in the earlier data that this run does not repeat.
    """
    weight = (uses + PRIOR_USES) * new / np.maximum(uses, 1e-9)
    most = LEAST_CAP + (1 - LEAST_CAP) * new.sum() / (uses.sum() + earlier.sum())
    shares = most * np.sqrt(weight / (uses + PRIOR_USES + earlier))
    return np.where(earlier + uses - new > 0, shares, 1)


def _rows_move_together(settings: Settings) -> bool:
    """Returns whether the rows depend on each other, so that all must keep the same share.

    Shared n-grams, `tie` and `unit_input` couple the rows. Unequal shares would then distort the
    vector space.
    """
    return bool(settings.trains_ngrams or settings.tie or settings.unit_input)


def _blend(rows: Floats, before: Floats, shares: Floats) -> None:
    for some in row_slices(*before.shape):
        changes = rows[some] - before[some]
        rows[some] = before[some] + shares[some, None] * changes
