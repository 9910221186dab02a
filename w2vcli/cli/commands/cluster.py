from typing import Any

import click

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.display import (
    to_json,
)
from w2vcli.cli.subcommand import subcommand


@subcommand("w2v cluster vectors.bin --classes 500 -o classes.txt")
@options.vectors
@click.option("--classes", required=True, type=options.POSITIVE, help="How many classes.")
@options.output
@options.decoding
def command(as_json: bool, **keywords: Any) -> None:
    """Sort words into classes by k-means.

    Writes a line of word and class number for each word."""
    found = w2vcli.cluster(**keywords)
    if as_json:
        print(to_json({"vocab_size": len(found), "classes": len(set(found.values()))}))
