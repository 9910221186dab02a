import click

from w2vcli.cli import options
from w2vcli.cli.display import Status, to_json
from w2vcli.errors import W2VError
from w2vcli.settings import Decoding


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
    options.blas_threads(threads)
    from w2vcli.analysis.clusters import k_means
    from w2vcli.files.writing import check_outputs, write_file
    from w2vcli.formats.load import load_vectors
    from w2vcli.formats.vocabulary import word_number_lines

    check_outputs([output], [path])
    vectors = load_vectors(path, decoding)
    if classes > len(vectors):
        raise W2VError(f"{path} has {len(vectors):,} words, too few for --classes {classes}")
    status = Status(quiet)
    labels = k_means(vectors.matrix, classes, lambda share: status.update("clustering", share))
    write_file(output, word_number_lines(vectors.words, labels))
    used = len(set(labels.tolist()))
    status.line(f"wrote {output}: {len(vectors):,} words in {used:,} classes")
    if as_json:
        print(to_json({"vocab_size": len(vectors), "classes": used}))
