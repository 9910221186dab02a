from typing import Any

import click

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.subcommand import Summary, subcommand
from w2vcli.config.defaults import PHRASE_THRESHOLD


@subcommand("w2v phrases corpus.txt --threshold 200 --threshold 100 -o phrases.txt")
@options.corpus
@click.option(
    "-o",
    "--output",
    type=options.OUTPUT,
    help="Write the corpus, with its phrases joined, to this file.",
)
@click.option(
    "--threshold",
    default=[PHRASE_THRESHOLD],
    multiple=True,
    type=float,
    help="Join the pairs that score above this. Each repeat of the option adds a pass, which "
    "can build longer phrases.",
)
@options.min_count
@click.option(
    "--scores",
    type=options.OUTPUT,
    help="Write a table of the phrases, with their scores and counts, to this file.",
)
@click.option(
    "--connectors",
    type=options.INPUT,
    help="A file of words that may stand inside a phrase, such as 'of' in bank_of_america.",
)
@options.corpus_options
def command(corpus: tuple[str, ...], **keywords: Any) -> Summary:
    """Join frequent word pairs into phrases, such as new_york.

    The pair 'a b' scores (count(a b) - min_count) * tokens / (count(a) * count(b)), as in
    word2phrase. Give -o for the joined text, --scores for the table of phrases, or both.
    """
    if not keywords["output"] and not keywords["scores"]:
        raise click.UsageError("give -o for the joined text, --scores for the phrases, or both")
    options.blas_threads(1)
    passes = w2vcli.phrases(options.files(corpus), **keywords)
    return {"passes": [vars(p) | {"phrases": len(p.phrases), "joined": p.joined} for p in passes]}
