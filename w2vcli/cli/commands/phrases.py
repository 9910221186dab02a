from typing import Any

import click

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.display import to_json
from w2vcli.config.settings import PHRASE_THRESHOLD


@click.command(
    "phrases",
    epilog=options.example("w2v phrases corpus.txt --threshold 200 --threshold 100 -o phrases.txt"),
)
@options.corpus
@options.output
@click.option(
    "--threshold",
    "thresholds",
    default=[PHRASE_THRESHOLD],
    multiple=True,
    type=options.Amount(),
    help="Join pairs that score above this. Repeat it for several passes.",
)
@options.min_count
@click.option("--scores", type=options.PATH, help="Write a table of what was joined.")
@click.option(
    "--connectors", type=options.PATH, help="Words such as 'of' that may stand within a phrase."
)
@options.corpus_options
@options.common
def command(
    corpus: tuple[str, ...],
    output: str,
    thresholds: tuple[float, ...],
    min_count: int,
    scores: str | None,
    corpus_options: dict[str, Any],
    threads: int,
    as_json: bool,
    quiet: bool,
    connectors: str | None = None,
) -> None:
    """Join frequent pairs of words: new york becomes new_york."""
    options.one_stdin(connectors, *set(corpus))
    options.one_stdout(as_json, output, scores)
    options.blas_threads(1)
    passes = w2vcli.phrases(
        options.files(corpus),
        output,
        threshold=thresholds,
        min_count=min_count,
        scores=scores,
        connectors=connectors,
        threads=threads,
        progress=not quiet,
        **corpus_options,
    )
    if as_json:
        listed = [
            {"threshold": done.threshold, "phrases": len(done.phrases), "joined": done.joined}
            for done in passes
        ]
        print(to_json({"passes": listed}))
