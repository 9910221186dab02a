import textwrap
from typing import Any

import click

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.display import to_json

NAME_WIDTH, LINE_WIDTH = 20, 100


@click.command(
    "diagnose", epilog=options.example("w2v diagnose model.w2v corpus.txt --report report.html")
)
@options.model
@options.corpus
@click.option("--report", type=options.PATH, help="Write an HTML page with plots.")
@options.corpus_options
@options.common
def command(
    path: str,
    corpus: tuple[str, ...],
    report: str | None,
    corpus_options: dict[str, Any],
    threads: int,
    as_json: bool,
    quiet: bool,
) -> None:
    """Check what a model has learned against its corpus.

    The text is read as it was for training, unless an option says otherwise."""
    options.one_stdin(path, *corpus)
    options.one_stdout(as_json, report)
    checks = w2vcli.diagnose(
        path,
        options.files(corpus),
        report=report,
        threads=threads,
        progress=not quiet,
        **corpus_options,
    )
    if as_json:
        notes = {name: {"reading": c.reading, "note": c.note} for name, c in checks.items()}
        print(to_json({name: check.figures | notes[name] for name, check in checks.items()}))
    elif not options.is_stdout(report):
        indent = " " * NAME_WIDTH
        for name, check in checks.items():
            print(f"{name:<{NAME_WIDTH}}{check.summary()}")
            words = check.reading + (f" ({check.note})" if check.note else "")
            print(textwrap.fill(words, LINE_WIDTH, initial_indent=indent, subsequent_indent=indent))
