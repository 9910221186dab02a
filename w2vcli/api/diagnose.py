"""Checks whether a model has learned what its objective promises."""

import os
from typing import Any

from w2vcli.analysis.diagnose import suite
from w2vcli.analysis.diagnose.check import Check
from w2vcli.analysis.diagnose.pair_counts import count_pairs
from w2vcli.api.load import VectorsOrPath, vectors_of
from w2vcli.api.objects.word_vectors import require_model
from w2vcli.api.shared.arguments import (
    CORPUS_OPTIONS,
    Path,
    documented,
    output_path,
    paths_among,
)
from w2vcli.api.shared.corpus_options import CorpusOptions
from w2vcli.api.shared.progress import Status, status_for
from w2vcli.basics.parallel import matrix_threads, thread_count
from w2vcli.corpus.given import Corpus
from w2vcli.errors import warn
from w2vcli.files.outputs import check_outputs, write_file
from w2vcli.reports.canvas import require_matplotlib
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
    """Checks what a model has learned against its corpus, which is read as it was for training."""
    status = status_for(progress)
    given = CorpusOptions(options, status.advise)
    sources = given.sources(corpus)
    if report := output_path("report", report):
        check_outputs(paths_among(report), paths_among(model) + given.input_files(sources))
        require_matplotlib()
    trained, vectors = require_model(vectors_of(model, given.decoding, whole=True))
    if trained.settings.next_epochs:
        warn(
            "`next_epochs` trained this model to predict the next item, and not the items in a "
            "window, so it will miss the checks on pairs; score it with evaluate"
        )
    counts = count_pairs(
        trained,
        sources,
        given.reading(trained.reading, sources, () if trained.settings.graph else vectors.index),
        thread_count(threads),
        lambda share: status.update("counting pairs", share),
    )
    with matrix_threads(threads):
        results = suite.diagnose(trained, counts, lambda name: status.update(f"checking {name}"))
    status.clear()
    for path in paths_among(report):
        write_file(path, [report_page(os.path.basename(vectors.name), trained, results)])
        status.line(f"wrote {path}")
    return results
