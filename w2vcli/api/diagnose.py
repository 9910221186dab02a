"""Checks how well a model fits its training corpus and the theory of word2vec."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

from w2vcli.analysis.diagnose import geometry
from w2vcli.analysis.diagnose.additivity import additivity
from w2vcli.analysis.diagnose.check import Check
from w2vcli.analysis.diagnose.pair_checks import PairChecks
from w2vcli.analysis.diagnose.pair_counts import PairCounts, count_pairs
from w2vcli.analysis.estimates import Estimates
from w2vcli.api.load import VectorsOrPath, vectors_of
from w2vcli.api.objects.word_vectors import require_model
from w2vcli.api.shared.arguments import CORPUS_OPTIONS, Path, documented, paths_among
from w2vcli.api.shared.given_corpus import GivenCorpus
from w2vcli.api.shared.progress import Status
from w2vcli.api.shared.writing import checked_drawing, write_drawing
from w2vcli.basics.parallel import matrix_threads
from w2vcli.corpus.given import Corpus
from w2vcli.errors import W2VError, warn
from w2vcli.reports.report import report_page


@documented(CORPUS_OPTIONS)
def diagnose(
    model: VectorsOrPath,
    corpus: Corpus,
    *,
    report: Path | None = None,
    threads: int | None = None,
    progress: bool | Status = False,
    **options: Any,
) -> dict[str, Check]:
    """Checks how well a model fits its training corpus and the theory of word2vec.

    For example, one check compares the model's scores with the pointwise mutual information (PMI)
    that is counted in the corpus. docs/diagnostics.md describes all the checks. A corpus option
    that is omitted takes the value that the model was trained with.

    Args:
        corpus: The corpus that the model was trained on, in any form that `train` accepts.

    Returns:
        The result of each check, by name: "pmi", "conditional", "normalizer", "one_sided",
        "context_similarity", "partition", "sphere", "projection" and "additivity". A result has the
        measured `figures`, a `reading` that interprets them in words, and a `note` if the check's
        theory does not apply to this model.

    Raises:
        SettingsError: An option is invalid, or two options cannot be combined.
        W2VError: `model` has only vectors, or was trained on a graph or with the contrastive
            objective; an input is unreadable or malformed; the corpus has none of the model's
            words; or the report cannot be written.
    """
    given = GivenCorpus(corpus, options, threads, progress)
    status = given.status
    report = checked_drawing("report", report, paths_among(model) + given.files)
    trained, vectors = require_model(vectors_of(model, given.decoding, whole=True))
    estimates = Estimates(trained)
    if trained.settings.graph:
        raise W2VError(
            f"{vectors.name} is the model of a graph, but diagnose checks only models of text; to "
            "measure its link prediction, train with `hold_out_edges=0.1` and use evaluate"
        )
    if trained.settings.next_epochs:
        warn(
            "`next_epochs` trained this model to predict the next item, and not the items in a "
            "window, so it will do poorly in the checks on word pairs; score it with evaluate"
        )
    how = given.found, given.reading_for(vectors), given.threads
    counts = count_pairs(trained, *how, partial(status.update, "counting pairs"))
    with matrix_threads(threads):
        results = _run_checks(estimates, counts, status)
    name = os.path.basename(vectors.name)
    write_drawing(report, lambda: report_page(name, trained, results), status)
    return results


def _run_checks(estimates: Estimates, counts: PairCounts, status: Status) -> dict[str, Check]:
    model = estimates.model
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
        status.update(f"checking {name}")
        results[name] = check()
    return results
