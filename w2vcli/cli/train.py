import dataclasses
from typing import TYPE_CHECKING, Any

import click

from w2vcli.cli import options, settings_options
from w2vcli.cli.display import clock, to_json
from w2vcli.settings import Reading

if TYPE_CHECKING:
    from w2vcli.model import Model
    from w2vcli.vectors import Vectors


@click.command(
    "train",
    epilog=options.example(
        "w2v train corpus.txt -o vectors.bin",
        "w2v train books/ --tokenize words --lowercase --skip-gram -o model.w2v -o vectors.bin",
    ),
)
@options.corpus
@click.option(
    "-o",
    "--output",
    "paths",
    required=True,
    multiple=True,
    type=options.PATH,
    help="A .bin, .txt, .npy or .w2v (the whole model) to write. May be repeated.",
)
@options.output_format
@click.option("--binary", is_flag=True, help="The same as --format bin.")
@settings_options.declare
@options.min_count
@options.max_vocab
@click.option("--vocab", type=options.PATH, help="Use this file's words and counts.")
@options.reading
@click.option("--from", "earlier_path", type=options.PATH, help="Go on from a model or vectors.")
@click.option("--freeze", is_flag=True, help="Keep the vectors of --from as they are.")
@click.option("--checkpoint", type=options.PATH, help="Save progress here; resume if it exists.")
@click.option(
    "--checkpoint-every", default=600, type=options.Amount(), metavar="SECONDS", help="How often."
)
@click.option("--log", type=options.PATH, help="Write a JSON line for each epoch.")
@click.option("--mpi", is_flag=True, help="Be one of the processes that mpiexec started.")
@click.option(
    "--syncs-per-epoch",
    type=click.IntRange(1, 10_000),
    show_default="2 a rank, up to 8",
    help="How often MPI ranks merge all rows.",
)
@options.common
def command(
    corpus: tuple[str, ...],
    paths: tuple[str, ...],
    format: str | None,
    binary: bool,
    min_count: int,
    max_vocab: int | None,
    vocab: str | None,
    reading: Reading,
    earlier_path: str | None,
    freeze: bool,
    checkpoint: str | None,
    checkpoint_every: float,
    log: str | None,
    mpi: bool,
    syncs_per_epoch: int | None,
    threads: int,
    as_json: bool,
    quiet: bool,
    **chosen: Any,
) -> None:
    """Train word vectors on a corpus.

    CORPUS is files, folders, pipes or -, compressed or not. A line is a sentence."""
    options.one_stdin(*corpus, vocab, earlier_path)
    options.one_stdout(as_json, *paths, log)
    options.needs("--freeze", freeze, "--from", earlier_path)
    options.needs(
        "--checkpoint-every", options.given("checkpoint_every"), "--checkpoint", checkpoint
    )
    options.needs("--syncs-per-epoch", syncs_per_epoch, "--mpi", mpi)
    if binary and format not in (None, "bin"):
        raise click.UsageError(f"--binary contradicts --format {format}")
    options.blas_threads(1)
    from w2vcli.cli.ranks import join_team
    from w2vcli.cli.reporter import Reporter
    from w2vcli.corpus.sources import find_sources
    from w2vcli.files.writing import is_stream
    from w2vcli.formats import save
    from w2vcli.formats.vocabulary import read_vocabulary
    from w2vcli.model import Model
    from w2vcli.training.job import Job
    from w2vcli.training.run import train

    if checkpoint and is_stream(checkpoint):
        raise click.UsageError("--checkpoint must be a file that can be read back")
    team, threads = join_team(mpi, syncs_per_epoch, threads)
    outputs = save.Output.all_named(paths, "bin" if binary else format)
    if not earlier_path:  # bad usage is reported before bad files
        settings_options.resolve(chosen, None, team.default_alpha)
    sources = find_sources(corpus)
    if team.leads:
        inputs = [*(source.path for source in sources), *filter(None, [vocab, earlier_path])]
        save.check(outputs, [*filter(None, [checkpoint, log])], inputs)

    earlier = _load_earlier(earlier_path, reading) if earlier_path else None
    settings = settings_options.resolve(chosen, earlier, team.default_alpha)
    if isinstance(earlier, Model):
        reading = options.read_like(earlier, reading)
    if earlier is not None:
        for output in outputs:
            output.check_words(earlier.words)
    job = Job(sources, settings, reading, threads, min_count, max_vocab, None, earlier, freeze)
    job.checkpoint, job.checkpoint_every = checkpoint, checkpoint_every
    if vocab:
        least = min_count if options.given("min_count") else 0
        job.vocabulary = read_vocabulary(vocab, reading.decoding).cut(least, max_vocab)

    reporter = Reporter(settings.epochs, quiet or not team.leads, log if team.leads else None)
    with reporter.interruptible():
        result = train(job, reporter, team)
    if not team.leads:
        return
    save.save_all(outputs, result.model)
    reporter.status.line(
        f"wrote {', '.join(paths)}: trained in {clock(result.seconds)}, "
        f"{result.words_per_second / 1e6:.1f}M words/s, {result.kernel} kernel"
    )
    if as_json:
        print(to_json(result.summary() | {"threads": threads} | team.summary()))


def _load_earlier(path: str, reading: Reading) -> "Model | Vectors":
    from w2vcli.formats.load import load
    from w2vcli.vocab import SENTENCE_MARK

    loaded = load(path, reading.decoding)
    if loaded.model:
        return dataclasses.replace(loaded.model, checkpoint=None)
    vectors = loaded.vectors
    if SENTENCE_MARK in vectors.words:
        return vectors.without([vectors.words.index(SENTENCE_MARK)])
    return vectors
