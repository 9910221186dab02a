"""Gives a row of zeros to each word that a run has learned nothing about.

A row of zeros marks a word as untrained, in a model and in every file of vectors. Queries never
return such a word. Without the zeros, the word's random initial vector would pass for a trained
vector.
"""

import numpy as np

from w2vcli._native.text.words import UNKNOWN
from w2vcli.basics.arrays import Flags, Ints
from w2vcli.basics.escapes import examples
from w2vcli.errors import warn
from w2vcli.model.model import Model
from w2vcli.model.vectors import zero_rows
from w2vcli.training.plan import Plan


def without_events(plan: Plan, model: Model, unvisited: Ints) -> Flags:
    """Returns a mask of the words that neither this run nor an earlier run has trained.

    `unvisited` has the ids of a graph's nodes that no walk has visited.
    """
    text, earlier = plan.text, len(plan.request.start.words)
    is_untrained = np.zeros(len(model.words), bool)
    if text.features:
        is_untrained[text.words.stored.counts == 0] = True
    if text.walks:
        # The counts are those of the first epoch, and a later walk may reach more nodes.
        rows = text.walks.rows
        is_untrained[rows[rows != UNKNOWN]] = False
        is_untrained[rows[unvisited][rows[unvisited] != UNKNOWN]] = True
    is_untrained[:earlier] = False
    is_untrained[zero_rows(model.inputs[:earlier])] = True
    return is_untrained


def report(plan: Plan, is_untrained: Flags, unvisited: Ints, warns: bool) -> dict[str, object]:
    """Warns about the untrained words, and returns the entries for the run's summary.

    Args:
        plan: The run's plan.
        is_untrained: A mask of the model's untrained rows.
        unvisited: The ids of a graph's nodes that no walk has visited.
        warns: If False, issue no warning. Under MPI, only the leading rank warns.
    """
    walks, words = plan.text.walks, plan.text.words.stored.words
    rows = walks.rows[unvisited] if walks else np.zeros(0, np.uint32)
    nodes = unvisited[(rows == UNKNOWN) | is_untrained.take(rows, mode="clip")]
    if walks and len(nodes) and warns:
        warn(
            f"no walk came to {len(nodes):,} node(s), so they are untrained, and queries never "
            f"return them: {examples(walks.counts.words_at(nodes[:10]))}"
        )
    others = np.setdiff1d(np.flatnonzero(is_untrained), rows)
    if plan.text.features and len(others) and warns:
        lack = "node(s) have no edges" if walks else "token(s) have no events"
        warn(
            f"{len(others):,} {lack} and no informative feature, so they are untrained, and "
            "queries never return them: "
            f"{examples([words[row] for row in others[:10]])}"
        )
    return {"nodes_untrained": len(nodes)} if walks else {}


def clear(model: Model, is_untrained: Flags) -> None:
    """Sets the rows that `is_untrained` marks to zero, in the input, output and final vectors."""
    for matrix in (model.inputs, model.outputs, model.smoothed):
        if matrix is not None:
            matrix[is_untrained] = 0
