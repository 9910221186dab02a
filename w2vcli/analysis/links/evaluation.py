"""Measures how often a hidden edge is among the likeliest new links of its first node."""

from collections.abc import Callable

import numpy as np

from w2vcli.analysis.items.scores import Outcome, gains_of
from w2vcli.analysis.links.ranking import Links
from w2vcli.basics.arrays import Doubles, Flags, Floats, Ids, Ints
from w2vcli.basics.parallel import ordered_map

RIVALS = 200  # For the AUC, a hidden edge is compared with this many drawn nodes.
Results = dict[str, tuple[Doubles, float]]  # Each recommender has its gains and its AUC's wins.


def outcome(
    links: Links,
    hidden: Ids,
    is_directed: bool,
    known: int,
    share: float,
    threads: int,
    on_progress: Callable[[str, float], None],
) -> Outcome:
    """`hidden` has a row of two nodes for each edge. The model has the first `known` nodes."""
    hidden = hidden[np.argsort(hidden[:, 0], kind="stable")]
    nodes, firsts, askers = np.unique(hidden[:, 0], return_index=True, return_inverse=True)
    firsts = np.append(firsts, len(hidden))
    linked = hidden if is_directed else np.concatenate([hidden, hidden[:, ::-1]])
    linked = linked[np.argsort(linked[:, 0], kind="stable")]
    linked = linked[np.isin(linked[:, 0], nodes)]
    owners = np.searchsorted(nodes, linked[:, 0])

    def ask(some: slice) -> tuple[Results, int]:
        on_progress("asking for the hidden edges", some.start / len(nodes))
        edges = slice(firsts[some.start], firsts[some.stop])
        rows, answers = askers[edges] - some.start, hidden[edges, 1]
        is_open = links.candidates(nodes[some])
        own, counted = links.by_model(nodes[some]), links.by_counting(nodes[some])
        tables = {"model": own, "blend": links.blended(own, counted, is_open, share)}
        own[nodes[some] >= known] = own[:, known:] = -np.inf
        tables["cooccurrence"] = links.blended(counted, counted, is_open, 1)
        tables["popularity"] = np.tile(links.popularity, (len(own), 1))
        is_unlinked = is_open.copy()
        near = slice(*np.searchsorted(owners, [some.start, some.stop]))
        is_unlinked[owners[near] - some.start, linked[near, 1]] = False
        rivals = np.random.default_rng(some.start).integers(own.shape[1], size=RIVALS)
        is_rival = is_unlinked[:, rivals][rows]
        return {
            name: (
                gains_of(links.best(scores, is_open)[0][rows], answers),
                _wins(scores[rows, answers], scores[:, rivals], rows, is_rival),
            )
            for name, scores in tables.items()
        }, int(is_rival.any(axis=1).sum())

    batches, compared = zip(*ordered_map(ask, links.batches(nodes), threads), strict=True)
    gains = {name: np.concatenate([one[name][0] for one in batches]) for name in batches[0]}
    aucs = {
        name: sum(one[name][1] for one in batches) / (sum(compared) or np.nan) for name in gains
    }
    answered = int((hidden < known).all(axis=1).sum())
    return Outcome(gains, askers, answered, 0, "common neighbours", aucs)


def _wins(true: Floats, rivals: Floats, rows: Ints, is_rival: Flags) -> float:
    """Adds up, over the edges, the share of its rivals that each beats. A tie counts half."""
    points = ((true[:, None] > rivals[rows]) / 2 + (true[:, None] >= rivals[rows]) / 2) * is_rival
    return float((points.sum(axis=1) / np.maximum(is_rival.sum(axis=1), 1)).sum())
