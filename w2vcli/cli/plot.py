import os

import click

from w2vcli.cli import options
from w2vcli.cli.display import Status, to_json
from w2vcli.settings import Decoding

MOST_LABELS = 500


@click.command("plot", epilog=options.example("w2v plot vectors.bin paris guitar -o map.png"))
@options.vectors
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@click.option("-o", "--output", required=True, type=options.PATH, help="A .png or .svg to write.")
@click.option("--format", type=click.Choice(["png", "svg"]), help="In place of the suffix.")
@click.option(
    "-n", "count", default=10, type=click.IntRange(min=0), help="Neighbours of each word."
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
    if (format := format or os.path.splitext(output)[1][1:].lower()) not in ("png", "svg"):
        raise click.UsageError(f"{output}: name a .png or .svg file, or give --format")
    if len(words) * (count + 1) > MOST_LABELS:
        raise click.UsageError(f"more than {MOST_LABELS} labels cannot be read; lower -n")
    options.one_stdout(as_json, output)
    options.blas_threads(threads)
    from w2vcli.analysis.figures.canvas import require_matplotlib
    from w2vcli.analysis.figures.word_map import draw_map
    from w2vcli.cli.queries import answer_each, load_unit_vectors
    from w2vcli.files.writing import check_outputs, write_file

    check_outputs([output], [path])
    require_matplotlib()
    unit = load_unit_vectors(path, decoding)
    unique = list(dict.fromkeys(words))
    rows = list(answer_each(unique, unit.row)) if len(unique) > 1 else [unit.row(unique[0])]
    write_file(output, [draw_map(unit, rows, count, format)])
    Status(quiet).line(f"wrote {output}")
    if as_json:
        print(to_json({"query": [unit.words[row] for row in rows], "format": format}))
