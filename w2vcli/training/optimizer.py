"""Sets up the scaled optimizer's row factors and column factors for a run."""

import numpy as np

from w2vcli.basics.arrays import Doubles
from w2vcli.model.model import matrix_rows
from w2vcli.training.engine.columns import ColumnScaler, rotations_pay
from w2vcli.training.engine.contrastive import contrastive_rates
from w2vcli.training.engine.rates import Rates, rates_of
from w2vcli.training.engine.updates import WorkerFactory
from w2vcli.training.evidence import earlier_uses
from w2vcli.training.plan import Plan


def first_rates(plan: Plan) -> Rates | None:
    """Returns the initial factors on the learning rate, or None for plain SGD."""
    if plan.settings.optimizer == "sgd":
        return None
    if plan.settings.traits.compares_texts:
        return _rates_for_texts(plan)
    return rates_of(plan.settings, _uses(plan), earlier_uses(plan), plan.frozen[0])


def _rates_for_texts(plan: Plan) -> Rates:
    """Returns the row factors for the contrastive objective, which trains vectors for whole texts.

    A contrastive model overfits if it is trained on the same documents night after night. So an
    earlier row's factor is multiplied by the share of the row's uses that are new data, unless the
    user gives `alpha`. engine/contrastive.py describes the objective.
    """
    words, uses = plan.text.words, _uses(plan)["inputs"]
    shares = np.ones(len(uses))
    if plan.request.start.is_weighted:
        uses = uses + earlier_uses(plan)["inputs"]
        if not plan.request.adapts:
            earlier = len(words.repeated)
            shares[:earlier] -= words.repeated / np.maximum(words.sampled.counts[:earlier], 1)
    shares[: plan.frozen[0]] = 0
    return contrastive_rates(plan.settings, words.stored.counts, uses, shares)


def column_scaler(plan: Plan, factory: WorkerFactory) -> ColumnScaler | None:
    """Returns the object that updates the column factors between rounds.

    The result is None for plain SGD and for the contrastive objective, which use no column factors.
    """
    if not factory.rates or plan.settings.traits.compares_texts:
        return None
    words, settings = plan.text.words, plan.settings
    # Continued training never rotates, because the vectors must stay in the earlier model's space.
    rotates = not plan.request.start.words and rotations_pay(
        settings.size, len(words.stored), words.tokens * settings.epochs
    )
    return ColumnScaler(factory.weights, factory.rates, _uses(plan), rotates)


def _uses(plan: Plan) -> dict[str, Doubles]:
    """Returns how often an epoch trains each row of each matrix, after subsampling."""
    by_word = plan.distributions.kept.astype(np.float64) * plan.text.words.tokens
    rows = dict.fromkeys(matrix_rows(plan.settings, 0), by_word)
    return rows | ({"nodes": plan.distributions.by_node(by_word)} if "nodes" in rows else {})
