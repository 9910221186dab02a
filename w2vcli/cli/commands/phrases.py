from typing import Any

import click

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.subcommand import Summary, subcommand
from w2vcli.config.defaults import PHRASE_THRESHOLD


@subcommand("w2v phrases corpus.txt --threshold 200 --threshold 100 -o phrases.txt")
@options.corpus
@click.option("-o", "--output", type=options.OUTPUT, help="Write the text with its phrases joined.")
@click.option(
    "--threshold",
    default=[PHRASE_THRESHOLD],
    multiple=True,
    type=float,
    help="Join pairs that score above this. Repeat it for several passes.",
)
@options.min_count
@click.option("--scores", type=options.OUTPUT, help="Write a table of what was joined.")
@click.option("--connectors", type=options.INPUT, help="Words such as 'of' that a phrase may hold.")
@options.corpus_options
def command(corpus: tuple[str, ...], **keywords: Any) -> Summary:
    """Join frequent pairs of words: new york becomes new_york."""
    if not keywords["output"] and not keywords["scores"]:
        raise click.UsageError("give -o for the joined text, --scores for the phrases, or both")
    options.blas_threads(1)
    passes = w2vcli.phrases(options.files(corpus), **keywords)
    return {"passes": [vars(p) | {"phrases": len(p.phrases), "joined": p.joined} for p in passes]}
