from typing import Any

import click

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.subcommand import Summary, subcommand


@subcommand("w2v cluster vectors.bin --classes 500 -o classes.txt")
@options.vectors
@click.option("--classes", required=True, type=options.POSITIVE, help="How many classes.")
@options.output
@options.decoding
def command(**keywords: Any) -> Summary:
    """Sort words into classes by k-means.

    Writes a line of word and class number for each word."""
    found = w2vcli.cluster(**keywords)
    return {"vocab_size": len(found), "classes": len(set(found.values()))}
