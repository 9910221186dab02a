import click

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.display import to_json
from w2vcli.config.reading import Decoding
from w2vcli.config.settings import DTYPES, MATRICES, MISSING_WORDS, SERVING_MATRICES


@click.command(
    "export",
    epilog=options.example(
        "w2v export model.w2v -o vectors.bin",
        "w2v export vectors.bin --top 10000 --format projector -o projector/",
        "w2v export model.w2v --top 30000 --dtype int8 -o small.w2v",
    ),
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
@click.option(
    "--top", type=options.POSITIVE, help="Keep only this many of the most frequent words."
)
@click.option("--words", "word_list", type=options.PATH, help="Keep only the words in this file.")
@click.option(
    "--missing",
    type=click.Choice(MISSING_WORDS),
    help="What a listed word with no vector gets. With zeros, row n is line n of --words.",
)
@options.case_sensitive
@click.option("--center", is_flag=True, help="Subtract the mean vector.")
@click.option("--size", type=options.POSITIVE, help="Keep this many principal components.")
@click.option("--whiten", is_flag=True, help="Centre, and make the covariance the identity.")
@click.option("--normalize", is_flag=True, help="Scale each vector to length 1.")
@click.option(
    "--buckets",
    type=click.IntRange(min=0),
    show_default="all; with fewer words, 2 for each",
    help="How many n-gram rows a small model keeps.",
)
@click.option("--dtype", type=click.Choice(DTYPES), help="How a small model stores its values.")
@options.decoding
@options.common
def command(
    path: str,
    outputs: tuple[str, ...],
    format: str | None,
    matrix: str | None,
    top: int | None,
    word_list: str | None,
    missing: str | None,
    center: bool,
    whiten: bool,
    normalize: bool,
    decoding: Decoding,
    threads: int,
    as_json: bool,
    quiet: bool,
    case_sensitive: bool = False,
    size: int | None = None,
    buckets: int | None = None,
    dtype: str | None = None,
) -> None:
    """Convert, cut down or transform vectors.

    With --top, --size, --buckets or --dtype, a .w2v is a small model, which is for queries alone.
    """
    options.one_stdin(path, word_list)
    options.one_stdout(as_json, *outputs)
    vectors = w2vcli.export(
        path,
        outputs,
        format=format,
        matrix=matrix,
        top=top,
        words=word_list,
        missing=missing,
        case_sensitive=case_sensitive,
        center=center,
        whiten=whiten,
        normalize=normalize,
        size=size,
        buckets=buckets,
        dtype=dtype,
        threads=threads,
        progress=not quiet,
        **vars(decoding),
    )
    if as_json:
        from w2vcli.formats.save import Output

        format = Output.all_named(outputs, format)[0].format
        print(to_json({"vocab_size": len(vectors), "size": vectors.size, "format": format}))
