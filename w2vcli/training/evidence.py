"""Weighs a run's corpus against what the earlier vectors have seen. docs/methods.md says why.

A continued run trains at the full learning rate. Afterwards each earlier row keeps only a share of
its change, which grows with the share of its evidence that is new.
"""

import numpy as np

from w2vcli.basics.arrays import Doubles, Floats, Ints, row_slices
from w2vcli.config.settings import Settings
from w2vcli.model.model import Model
from w2vcli.model.vectors import normalize
from w2vcli.training.engine.distributions import keep_probabilities
from w2vcli.training.plan import Plan

LEAST_CAP = 0.6  # A small text overfits, so no row keeps more than this share of such a change.
PRIOR_USES = 50  # A word that was seen only a few times follows even one new use quite far.
# Unless the rows shrink by these shares, repeated runs on the same data add up and overfit.
FORGOTTEN = {"inputs": 0.5, "outputs": 0.2}


def uses_by_row(plan: Plan, matrix: str, counts: Ints) -> Doubles:
    """Returns how often a text with these counts trains each row, subsampled as this run is."""
    kept = keep_probabilities(plan.text.words.sampled, plan.settings.sample)
    by_word: Doubles = kept * np.pad(counts, (0, len(kept) - len(counts))).astype(np.float64)
    return plan.distributions.by_node(by_word) if matrix == "nodes" else by_word


def earlier_uses(plan: Plan) -> dict[str, Doubles]:
    """Returns the uses of each row in earlier text that this run does not repeat."""
    start, repeated = plan.request.start, plan.text.words.repeated
    counts = start.earlier_counts()
    if plan.text.walks:  # Nodes are not in Zipf's order.
        counts = dict.fromkeys(counts, start.word_counts())
    return {name: uses_by_row(plan, name, seen - repeated) for name, seen in counts.items()}


def loosen(plan: Plan, model: Model) -> None:
    """Shrinks the earlier rows before they are trained on the same data again."""
    words, start = plan.text.words, plan.request.start
    if not plan.follows_corpus or plan.frozen[0] or not words.repeated.any():
        return
    repeated = (words.repeated / np.maximum(start.word_counts(), 1)).astype(np.float32)[:, None]
    for name, matrix in model.matrices().items():
        if name in FORGOTTEN:
            matrix[: len(repeated)] *= 1 - FORGOTTEN[name] * repeated


def keep_share_of_changes(plan: Plan, model: Model) -> None:
    """Moves each earlier row back toward the value that it had before the run."""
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
    """Returns the share of its change that each row keeps, if `new` of its `uses` are new."""
    weight = (uses + PRIOR_USES) * new / np.maximum(uses, 1e-9)
    most = LEAST_CAP + (1 - LEAST_CAP) * new.sum() / (uses.sum() + earlier.sum())
    shares = most * np.sqrt(weight / (uses + PRIOR_USES + earlier))
    return np.where(earlier + uses - new > 0, shares, 1)


def _rows_move_together(settings: Settings) -> bool:
    """Shared n-grams and tied or unit rows couple the rows, so unequal shares distort the space."""
    return bool(settings.trains_ngrams or settings.tie or settings.unit_input)


def _blend(rows: Floats, before: Floats, shares: Floats) -> None:
    for some in row_slices(*before.shape):
        changes = rows[some] - before[some]
        rows[some] = before[some] + shares[some, None] * changes
