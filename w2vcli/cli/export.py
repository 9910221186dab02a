import dataclasses

import click

from w2vcli.cli import options
from w2vcli.cli.display import Status, to_json
from w2vcli.errors import W2VError
from w2vcli.settings import Decoding


@click.command(
    "export",
    epilog=options.example(
        "w2v export model.w2v -o vectors.bin",
        "w2v export vectors.bin --top 10000 --format projector -o projector/",
    ),
)
@options.vectors
@options.output
@options.output_format
@click.option(
    "--matrix",
    default="in",
    type=click.Choice(["in", "out", "sum"]),
    help="A model's input vectors, its output vectors, or their sum.",
)
@click.option("--top", type=options.POSITIVE, help="Keep only the first words.")
@click.option("--words", "word_list", type=options.PATH, help="Keep only the words in this file.")
@click.option("--center", is_flag=True, help="Subtract the mean vector.")
@click.option("--whiten", is_flag=True, help="Centre, and make the covariance the identity.")
@click.option("--normalize", is_flag=True, help="Scale each vector to length 1, last of all.")
@options.decoding
@options.common
def command(
    path: str,
    output: str,
    format: str | None,
    matrix: str,
    top: int | None,
    word_list: str | None,
    center: bool,
    whiten: bool,
    normalize: bool,
    decoding: Decoding,
    threads: int,
    as_json: bool,
    quiet: bool,
) -> None:
    """Convert, cut down or transform vectors."""
    options.one_stdin(path, word_list)
    options.one_stdout(as_json, output)
    options.blas_threads(threads)
    from w2vcli import vectors as vector_tools
    from w2vcli.analysis import transform
    from w2vcli.cli.queries import listed_rows
    from w2vcli.formats import save
    from w2vcli.formats.load import load

    target = save.Output.named(output, format)
    whole = target.format == "model"
    if whole and (matrix != "in" or top or word_list or center or whiten or normalize):
        raise click.UsageError("a model file is copied whole; write changed vectors as .bin")
    save.check([target], [], filter(None, [path, word_list]))
    loaded = load(path, decoding, inputs_only=matrix == "in" and not whole)
    if (whole or matrix != "in") and not loaded.model:
        need = "a model file" if whole else f"--matrix {matrix}"
        raise W2VError(f"{path} holds input vectors only; {need} needs a .w2v from w2v train")

    vectors = loaded.model.vectors(matrix) if loaded.model else loaded.vectors
    vectors = vectors.take(slice(top))
    if word_list:
        vectors = vectors.take(listed_rows(vectors, word_list, decoding, Status(quiet)))
    if center or whiten:
        (transform.whiten if whiten else transform.center)(vectors.matrix, vectors.counts)
    if normalize:
        vector_tools.normalize(vectors.matrix)

    if whole and loaded.model:
        save.save_model(target, dataclasses.replace(loaded.model, checkpoint=None))
    else:
        save.save_vectors(target, vectors)
    Status(quiet).line(f"wrote {output}: {len(vectors):,} x {vectors.size}, {target.format}")
    if as_json:
        print(to_json({"vocab_size": len(vectors), "size": vectors.size, "format": target.format}))
