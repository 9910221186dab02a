from typing import Any

import click

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.subcommand import Summary, subcommand
from w2vcli.config.defaults import PLOT_FORMATS


@subcommand("w2v plot vectors.bin paris guitar -o map.png")
@options.vectors
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    required=True,
    type=options.OUTPUT,
    help="The image to write: a .png, .svg or .pdf file.",
)
@click.option(
    "--format",
    type=click.Choice(PLOT_FORMATS),
    help="The image format. By default, the file's extension decides.",
)
@click.option(
    "-n", default=10, type=options.NATURAL, help="How many neighbours to draw for each word."
)
@options.decoding
def command(**keywords: Any) -> Summary:
    """Draw words and their neighbours in two dimensions.

    VECTORS is a vector or model file. The axes are the first two principal components.
    """
    picture = w2vcli.plot(**keywords)
    return {"query": picture.query, "format": picture.format}
