import textwrap

import click

from w2vcli.cli import options
from w2vcli.cli.display import Status, to_json
from w2vcli.settings import Reading

NAME_WIDTH, LINE_WIDTH = 20, 100


@click.command(
    "diagnose", epilog=options.example("w2v diagnose model.w2v corpus.txt --report report.html")
)
@options.model
@options.corpus
@click.option("--report", type=options.PATH, help="Write an HTML page with plots.")
@options.reading
@options.common
def command(
    path: str,
    corpus: tuple[str, ...],
    report: str | None,
    reading: Reading,
    threads: int,
    as_json: bool,
    quiet: bool,
) -> None:
    """Check what a model has learned against its corpus.

    The text is read as it was for training, unless --lowercase or --tokenize says otherwise."""
    options.one_stdin(path, *corpus)
    options.one_stdout(as_json, report)
    options.blas_threads(threads)
    from w2vcli.analysis.diagnostics.pair_counts import count_pairs
    from w2vcli.analysis.diagnostics.suite import diagnose
    from w2vcli.analysis.figures.canvas import require_matplotlib
    from w2vcli.corpus.sources import find_sources
    from w2vcli.files.writing import check_outputs, write_file
    from w2vcli.formats.load import load_model

    sources, status = find_sources(corpus), Status(quiet)
    if report:
        check_outputs([report], [path, *(source.path for source in sources)])
        require_matplotlib()
    model = load_model(path)
    reading = options.read_like(model, reading)
    counts = count_pairs(
        model, sources, reading, threads, lambda share: status.update("counting pairs", share)
    )
    checks = diagnose(model, counts, lambda name: status.update(f"checking {name}"))
    status.clear()
    if report:
        from w2vcli.analysis.figures.report import report_page

        write_file(report, [report_page(click.format_filename(path, shorten=True), model, checks)])
        status.line(f"wrote {report}")
    if as_json:
        notes = {name: {"reading": c.reading, "note": c.note} for name, c in checks.items()}
        print(to_json({name: check.figures | notes[name] for name, check in checks.items()}))
    elif report != "-":
        indent = " " * NAME_WIDTH
        for name, check in checks.items():
            print(f"{name:<{NAME_WIDTH}}{check.summary()}")
            words = check.reading + (f" ({check.note})" if check.note else "")
            print(textwrap.fill(words, LINE_WIDTH, initial_indent=indent, subsequent_indent=indent))
