import click

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.display import to_json
from w2vcli.config.reading import Decoding
from w2vcli.config.settings import PLOT_FORMATS


@click.command("plot", epilog=options.example("w2v plot vectors.bin paris guitar -o map.png"))
@options.vectors
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@click.option("-o", "--output", required=True, type=options.PATH, help="A .png, .svg or .pdf.")
@click.option("--format", type=click.Choice(PLOT_FORMATS), help="The format, if not the suffix's.")
@click.option(
    "-n",
    "count",
    default=10,
    type=click.IntRange(min=0),
    help="How many neighbours of each word to draw.",
)
@options.decoding
@options.common
def command(
    path: str,
    words: tuple[str, ...],
    output: str,
    format: str | None,
    count: int,
    decoding: Decoding,
    threads: int,
    as_json: bool,
    quiet: bool,
) -> None:
    """Draw words and their neighbours in two dimensions."""
    options.one_stdout(as_json, output)
    picture = w2vcli.plot(
        path,
        words,
        output,
        n=count,
        format=format,
        threads=threads,
        progress=not quiet,
        **vars(decoding),
    )
    if as_json:
        print(to_json({"query": picture.query, "format": picture.format}))
