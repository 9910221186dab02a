import os

from w2vcli.analysis.diagnostics import suite
from w2vcli.analysis.diagnostics.check import Check
from w2vcli.analysis.diagnostics.pair_counts import count_pairs
from w2vcli.analysis.figures.canvas import require_matplotlib
from w2vcli.analysis.figures.report import report_page
from w2vcli.api import arguments
from w2vcli.api.arguments import Unpack
from w2vcli.api.corpora import asked, inputs, reading_from
from w2vcli.api.load import VectorsOrPath, model_from
from w2vcli.api.paths import Path, paths_among
from w2vcli.api.progress import Status, status_for
from w2vcli.api.threads import matrix_threads, thread_count
from w2vcli.corpus.kinds import Corpus, sources_of
from w2vcli.files.writing import check_outputs, write_file
from w2vcli.settings import ReadingKeywords


@arguments.listing(ReadingKeywords)
def diagnose(
    model: VectorsOrPath,
    corpus: Corpus,
    *,
    report: Path | None = None,
    threads: int | None = None,
    progress: bool | Status = False,
    **options: Unpack[ReadingKeywords],
) -> dict[str, Check]:
    """Checks what a model has learned against its corpus, which is read as it was for training."""
    arguments.refuse_unknown(diagnose, options)
    sources, status = sources_of(corpus, asked(options)), status_for(progress)
    if report:
        check_outputs(paths_among(report), paths_among(model) + inputs(sources, options))
        require_matplotlib()
    loaded = model_from(model)
    trained = loaded._model
    counts = count_pairs(
        trained,
        sources,
        reading_from(options, trained.reading, sources),
        thread_count(threads),
        lambda share: status.update("counting pairs", share),
    )
    with matrix_threads(threads):
        results = suite.diagnose(trained, counts, lambda name: status.update(f"checking {name}"))
    status.clear()
    for path in paths_among(report):
        write_file(path, [report_page(os.path.basename(loaded._name), trained, results)])
        status.line(f"wrote {path}")
    return results
