"""Sets the scaled optimizer up for a plan."""

import numpy as np

from w2vcli.basics.arrays import Doubles
from w2vcli.model.model import matrix_rows
from w2vcli.training.engine.columns import ColumnScaler, rotations_pay
from w2vcli.training.engine.distributions import keep_probabilities
from w2vcli.training.engine.rates import Rates, rates_of
from w2vcli.training.engine.updates import WorkerFactory
from w2vcli.training.plan import Plan


def first_rates(plan: Plan) -> Rates | None:
    """Returns the rates of the rows and the columns. Plain SGD has none."""
    if plan.settings.optimizer == "sgd":
        return None
    return rates_of(
        plan.settings, _uses(plan), _earlier_uses(plan), plan.frozen[0], plan.request.adapts
    )


def column_scaler(plan: Plan, factory: WorkerFactory) -> ColumnScaler | None:
    if not factory.rates:
        return None
    words, settings = plan.text.words, plan.settings
    # Earlier vectors must end in the space that they came in.
    rotates = not plan.request.start.words and rotations_pay(
        settings.size, len(words.stored), words.tokens * settings.epochs
    )
    return ColumnScaler(factory.weights, factory.rates, _uses(plan), rotates)


def _uses(plan: Plan) -> dict[str, Doubles]:
    """Returns how often an epoch trains each row of each matrix, after subsampling."""
    by_word = plan.distributions.kept.astype(np.float64) * plan.text.words.tokens
    return {name: _by_row(plan, name, by_word) for name in matrix_rows(plan.settings, 0)}


def _earlier_uses(plan: Plan) -> dict[str, Doubles]:
    """Returns the same for the text that earlier vectors have seen, subsampled alike."""
    kept = keep_probabilities(plan.text.words.sampled, plan.settings.sample)
    start = plan.request.start
    counts = start.earlier_counts()
    if plan.text.walks:  # Nodes are not in Zipf's order.
        counts = dict.fromkeys(counts, start.word_counts())
    return {
        name: _by_row(plan, name, kept * np.pad(earlier, (0, len(kept) - len(earlier))))
        for name, earlier in counts.items()
    }


def _by_row(plan: Plan, matrix: str, by_word: Doubles) -> Doubles:
    return plan.distributions.by_node(by_word) if matrix == "nodes" else by_word
