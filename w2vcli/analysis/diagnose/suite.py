"""Runs every check."""

from collections.abc import Callable

from w2vcli.analysis.diagnose import geometry
from w2vcli.analysis.diagnose.additivity import additivity
from w2vcli.analysis.diagnose.check import Check
from w2vcli.analysis.diagnose.pair_checks import PairChecks
from w2vcli.analysis.diagnose.pair_counts import PairCounts
from w2vcli.analysis.estimates import Estimates
from w2vcli.model.model import Model


def diagnose(
    model: Model, counts: PairCounts, on_check: Callable[[str], None] = lambda name: None
) -> dict[str, Check]:
    estimates = Estimates(model)
    pairs = PairChecks(estimates, counts)
    checks: dict[str, Callable[[], Check]] = {
        "pmi": pairs.pmi,
        "conditional": pairs.conditional,
        "normalizer": pairs.normalizer,
        "one_sided": pairs.one_sided,
        "context_similarity": pairs.context_similarity,
        "partition": lambda: geometry.partition(model),
        "sphere": lambda: geometry.sphere(model),
        "projection": lambda: geometry.projection(model),
        "additivity": lambda: additivity(estimates, pairs),
    }
    results = {}
    for name, check in checks.items():
        on_check(name)
        results[name] = check()
    return results
