import click

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.display import to_json
from w2vcli.config.reading import Decoding


@click.command(
    "cluster", epilog=options.example("w2v cluster vectors.bin --classes 500 -o classes.txt")
)
@options.vectors
@click.option("--classes", required=True, type=options.POSITIVE, help="How many classes.")
@options.output
@options.decoding
@options.common
def command(
    path: str,
    classes: int,
    output: str,
    decoding: Decoding,
    threads: int,
    as_json: bool,
    quiet: bool,
) -> None:
    """Sort words into classes by k-means.

    Writes a line of word and class number for each word."""
    options.one_stdout(as_json, output)
    found = w2vcli.cluster(
        path, output, classes=classes, threads=threads, progress=not quiet, **vars(decoding)
    )
    if as_json:
        print(to_json({"vocab_size": len(found), "classes": len(set(found.values()))}))
