from typing import Any

import click

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.subcommand import Summary, subcommand


@subcommand("w2v cluster vectors.bin --classes 500 -o classes.txt")
@options.vectors
@click.option("--classes", required=True, type=options.POSITIVE, help="The number of clusters.")
@options.output
@options.decoding
def command(**keywords: Any) -> Summary:
    """Cluster the words with k-means.

    VECTORS is a vector or model file. The output has a 'word class' line for each word, where class
    is the number of the word's cluster.
    """
    found = w2vcli.cluster(**keywords)
    return {"vocab_size": len(found), "classes": len(set(found.values()))}
