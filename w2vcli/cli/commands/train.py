import textwrap
from typing import Any

import click

from w2vcli.api.shared.progress import clock
from w2vcli.cli import options, settings_options
from w2vcli.cli.display import to_json
from w2vcli.config import presets
from w2vcli.config.limits import MOST_SYNCS
from w2vcli.config.settings import UPDATES


def _presets_help() -> str:
    lines = (
        f"  {name:7}{preset.purpose}:\n"
        + textwrap.fill(
            preset.flags(),
            76,
            initial_indent=" " * 9,
            subsequent_indent=" " * 9,
            break_on_hyphens=False,
        )
        for name, preset in presets.BY_NAME.items()
    )
    graph = f"\b\nDefaults with --graph:\n  {presets.GRAPH_DEFAULTS.flags()}\n\n"
    return "\n".join(["\b", "Presets:", *lines, "\n"]) + graph


@click.command(
    "train",
    epilog=_presets_help()
    + options.example(
        "w2v train corpus.txt -o vectors.bin",
        "w2v train books/ --tokenize words --lowercase --skip-gram -o model.w2v -o vectors.bin",
        "w2v train events.csv --field item --group-by user --order-by time --preset items "
        "-o items.w2v",
        "w2v train edges.csv --graph --ends source,target -o nodes.w2v",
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
    help="A .bin, .txt, .npy, .parquet or .w2v (the whole model) to write. May be repeated.",
)
@options.output_format
@click.option("--binary", is_flag=True, help="The same as --format bin.")
@settings_options.declare
@options.min_count
@options.max_vocab
@click.option("--vocab", type=options.PATH, help="Use this file's words and counts.")
@options.corpus_options
@click.option(
    "--from", "earlier_path", type=options.PATH, help="Go on training this model or these vectors."
)
@click.option("--freeze", is_flag=True, help="Keep the vectors of --from as they are.")
@click.option("--reproducible", is_flag=True, help="Write the same bytes on any number of threads.")
@click.option(
    "--update",
    type=click.Choice(UPDATES),
    show_default="tiles, where they are as accurate",
    help="Train on tiles of 16-bit rows, which is faster, or on blocks of float32 rows.",
)
@click.option(
    "--validate",
    multiple=True,
    type=options.PATH,
    metavar="CORPUS",
    help="Report the loss on this text after each epoch. May be repeated.",
)
@click.option("--checkpoint", type=options.PATH, help="Save progress here; resume if it exists.")
@click.option(
    "--checkpoint-every",
    default=600,
    type=options.Amount(),
    metavar="SECONDS",
    help="How often to save the checkpoint.",
)
@click.option("--log", type=options.PATH, help="Write a JSON line for each epoch.")
@click.option(
    "--mpi/--no-mpi",
    default=None,
    help="Train together with the other processes that mpiexec started, or alone all the same.",
)
@click.option(
    "--syncs-per-epoch",
    type=click.IntRange(1, MOST_SYNCS),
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
    corpus_options: dict[str, Any],
    earlier_path: str | None,
    freeze: bool,
    checkpoint: str | None,
    checkpoint_every: float,
    log: str | None,
    mpi: bool | None,
    syncs_per_epoch: int | None,
    threads: int,
    as_json: bool,
    quiet: bool,
    reproducible: bool = False,
    validate: tuple[str, ...] = (),
    update: str | None = None,
    **chosen: Any,
) -> None:
    """Train word vectors on a corpus.

    CORPUS is files, folders, archives, pipes or -, compressed or not. Each line is a sentence. With
    --field, each record of a table is. With --graph, each line or record is an edge.
    """
    options.one_stdin(*corpus, *validate, vocab, earlier_path)
    options.one_stdout(as_json, *paths, log)
    options.blas_threads(1)
    from w2vcli.api.train import Request, named_outputs, run_request
    from w2vcli.cli.ranks import join_team
    from w2vcli.cli.reporter import Reporter

    team, threads = join_team(mpi, syncs_per_epoch, threads)
    request = Request(
        corpus=options.files(corpus),
        outputs=named_outputs(paths, format, binary),
        min_count=min_count if options.given("min_count") else None,
        max_vocab=max_vocab,
        vocab=vocab,
        from_=earlier_path,
        freeze=freeze,
        reproducible=reproducible,
        update=update,
        validate=options.files(validate) if validate else None,
        checkpoint=checkpoint,
        checkpoint_every=checkpoint_every if options.given("checkpoint_every") else None,
        log=log,
        options=corpus_options | options.only_given(**chosen),
        uses_result=False,
    )
    reporter = Reporter(chosen["epochs"], quiet or not team.leads, log if team.leads else None)
    with reporter.interruptible():
        summary = run_request(request, team, threads, reporter).summary
    reporter.status.line(
        f"wrote {', '.join(paths)}: trained in {clock(summary['seconds'])}, "
        f"{summary['words_per_second'] / 1e6:.1f}M words/s, {summary['kernel']} kernel, "
        f"{summary['update']}"
    )
    if as_json and team.leads:
        print(to_json(summary))
