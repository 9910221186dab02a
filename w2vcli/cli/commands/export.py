from typing import Any

import click

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.display import (
    to_json,
)
from w2vcli.cli.subcommand import subcommand
from w2vcli.config.defaults import DTYPES, MATRICES, MISSING_WORDS, SERVING_MATRICES


@subcommand(
    "w2v export model.w2v -o vectors.bin",
    "w2v export vectors.bin --top 10000 --format projector -o projector/",
    "w2v export model.w2v --top 30000 --dtype int8 -o small.w2v",
)
@options.vectors
@options.outputs
@options.output_format
@click.option(
    "--matrix",
    show_default="as trained",
    type=click.Choice(MATRICES + SERVING_MATRICES),
    help="A model's input vectors, its output vectors or their sum. The inner product of "
    "'history' and 'next' ranks as predict does.",
)
@click.option("--top", type=options.POSITIVE, help="Keep this many of the most frequent words.")
@click.option("--words", type=options.INPUT, help="Keep only the words in this file.")
@click.option(
    "--missing",
    type=click.Choice(MISSING_WORDS),
    help="What a listed word with no vector gets. With zeros, row n is line n of --words.",
)
@options.case_sensitive
@options.switch("--center", "Subtract the mean vector.")
@click.option("--size", type=options.POSITIVE, help="Keep this many principal components.")
@options.switch("--whiten", "Centre, and make the covariance the identity.")
@options.switch("--normalize", "Scale each vector to length 1.")
@click.option(
    "--buckets",
    type=options.NATURAL,
    show_default="all; with fewer words, 2 for each",
    help="How many n-gram rows a small model keeps.",
)
@click.option("--dtype", type=click.Choice(DTYPES), help="How a small model stores its values.")
@options.decoding
def command(as_json: bool, **keywords: Any) -> None:
    """Convert, cut down or transform vectors.

    With --top, --size, --buckets or --dtype, a .w2v is a small model, which is for queries alone.
    Here --encoding is also that of VECTORS, so this converts them to UTF-8.
    """
    vectors = w2vcli.export(**keywords)
    if as_json:
        from w2vcli.formats.save import Output

        format = Output.all_named(keywords["output"], keywords["format"])[0].format
        print(to_json({"vocab_size": len(vectors), "size": vectors.size, "format": format}))
