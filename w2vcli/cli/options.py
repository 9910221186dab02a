"""The options that several commands share. Each has the name of the library's keyword."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

from w2vcli.cli.catalog import help_with_flags
from w2vcli.config import limits
from w2vcli.config.defaults import HISTORY_DECAY
from w2vcli.config.options import Option, options_of
from w2vcli.config.reading import DOCUMENTS, SHARED_OPTIONS, Decoding, Reading
from w2vcli.config.run_options import MIN_COUNT
from w2vcli.config.settings import EDGE_LAYOUT, Walks
from w2vcli.formats import registry

if TYPE_CHECKING:
    from w2vcli.corpus.sources.files import Source

Command = Callable[..., Any]

# Click does not check these paths, because the library's readers and writers do. The two types are
# separate objects so that `Subcommand` can tell a command's inputs from its outputs.
INPUT, OUTPUT = (click.Path(allow_dash=True, readable=False) for _ in range(2))
POSITIVE, NATURAL = click.IntRange(min=1), click.IntRange(min=0)


class Declared(click.Option):
    """An option that is made from a field of one of the library's dataclasses."""


def declared(*groups: Any, only: Sequence[str] = ()) -> Callable[[Command], Command]:
    """Returns a decorator that adds an option for each field of the dataclasses in `groups`.

    If `only` is not empty, only the fields that it names become options.
    """

    def decorate(command: Command) -> Command:
        for field in reversed([field for group in groups for field in options_of(group).values()]):
            if field.name in only or not only:
                _as_flag(field)(command)
        return command

    return decorate


def _as_flag(field: Option) -> Callable[[Command], Command]:
    details, flag = field.metadata, field.name.rstrip("_").replace("_", "-")
    is_switch = field.type in (bool, bool | None)
    has_opposite = is_switch and "is_one_way" not in details
    kind: Any = next((k for k in (int, float) if field.type in (k, k | None)), None)
    if "choices" in details:
        kind = click.Choice(details["choices"], case_sensitive=False)
    elif "path" in details:
        kind = INPUT if details["path"] == "input" else OUTPUT
    return click.option(
        *details.get("flags", [f"--{flag}/--no-{flag}" if has_opposite else f"--{flag}"]),
        field.name,
        cls=Declared,
        type=kind,
        is_flag=is_switch or None,
        default=None if field.default == () else field.default,
        show_default=help_with_flags(details.get("shown", "")) or field.default is not False,
        multiple=details.get("multiple", False),
        metavar=details.get("metavar"),
        help=help_with_flags(details["help"])
        + (" May be repeated." if details.get("multiple") else ""),
    )


def common() -> list[click.Parameter]:
    """Returns the options that every command has."""
    threads = click.Option(
        ["--threads"],
        default=lambda: min(limits.usable_cpus(), limits.MOST_THREADS),
        show_default="all CPUs",
        type=click.IntRange(1, limits.MOST_THREADS),
        help="How many threads to use.",
    )
    as_json = click.Option(
        ["--json", "as_json"], is_flag=True, help="Print the result as one JSON document."
    )
    return [
        threads,
        as_json,
        click.Option(
            ["-q", "--quiet"],
            is_flag=True,
            help="Hide progress messages. Warnings are still shown.",
        ),
    ]


def files(corpus: Sequence[str]) -> "Iterator[Source]":
    """Yields a source for each file of the corpus, including the files in its folders.

    Commands pass these sources to the library in place of the paths, so that a mistyped path gets a
    plain error. The library also accepts sentences in memory, so its own error would suggest that
    the path might be a sentence.

    Raises:
        W2VError: If a path does not exist, or a folder holds no files.
    """
    from w2vcli.corpus.sources.files import find_sources

    yield from find_sources(corpus)


def blas_threads(count: int) -> None:
    """Sets how many BLAS threads NumPy starts. This has no effect once NumPy is imported.

    By default, BLAS starts a thread for each CPU, even in a command that multiplies no matrices.
    With many MPI ranks on one machine, such a thread pool in every rank would cost too much.
    """
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[variable] = str(count)


def switch(flag: str, help: str) -> Callable[[Command], Command]:
    """Returns a decorator that adds a boolean flag, which is off by default."""
    return click.option(flag, is_flag=True, help=help)


corpus = click.argument("corpus", nargs=-1, required=True, type=INPUT)
vectors = click.argument("vectors", type=INPUT)
model = click.argument("model", type=INPUT)
words = click.argument("words", metavar="[WORD]...", nargs=-1)
output = click.option("-o", "--output", required=True, type=OUTPUT, help="The file to write.")
outputs = click.option(
    "-o",
    "--output",
    required=True,
    multiple=True,
    type=OUTPUT,
    help="A file to write. May be repeated.",
)
output_format = click.option(
    "--format",
    type=click.Choice(registry.NAMES),
    help="The output format. By default, the file's extension decides.",
)
report = click.option(
    "--report", type=OUTPUT, help="Write an HTML report with tables and charts to this file."
)
count = click.option("-n", default=10, type=POSITIVE, help="The number of top results.")
case_sensitive = switch(
    "--case-sensitive", "Match the words of a word list or test set case-sensitively."
)
decay = click.option(
    "--decay",
    type=click.FloatRange(0, 1),
    show_default=f"{HISTORY_DECAY}, or 1 for a model trained with --fixed-window; but a model "
    "trained with --next-epochs stores its own default",
    help="The weight of each history item relative to the next, more recent item. 1 gives "
    "all items the same weight.",
)
blend = click.option(
    "--blend",
    type=float,
    metavar="SHARE",
    help="Mix the model's scores with co-occurrence counts from the corpus: 0 is the model "
    "alone, and 1 is the counts alone.",
)
candidates = click.option(
    "--candidates", type=INPUT, help="Restrict the results to the words in this file."
)
exclude = click.option(
    "--exclude", type=INPUT, help="Leave the words in this file out of the results."
)
documents = click.option(
    "--documents",
    type=click.Choice(DOCUMENTS),
    show_default="files for a folder or an archive of plain text; otherwise lines",
    help="What counts as one document: each file, with its path as its id, or each line.",
)
record_id = click.option(
    "--id", metavar="NAME", help="The field of a table that holds each record's id."
)
min_count = click.option(
    "--min-count", default=MIN_COUNT, help="Ignore words that occur fewer times than this."
)
edge_layout = declared(Walks, only=EDGE_LAYOUT)
decoding = declared(Decoding)
corpus_options = declared(Decoding, Reading, only=[*options_of(Decoding), *SHARED_OPTIONS])
vocabulary_options = declared(Decoding, Reading)
