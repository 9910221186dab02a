"""The options that several commands share. Each is named as the library's keyword is."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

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

# The readers and writers check the paths.
INPUT, OUTPUT = (click.Path(allow_dash=True, readable=False) for _ in range(2))
POSITIVE, NATURAL = click.IntRange(min=1), click.IntRange(min=0)


class Declared(click.Option):
    """An option that is made from a field of one of the library's dataclasses."""


def declared(*groups: Any, only: Sequence[str] = ()) -> Callable[[Command], Command]:
    """Adds the options of these dataclasses, or `only` some of them."""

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
        show_default=details.get("shown", field.default is not False),
        multiple=details.get("multiple", False),
        metavar=details.get("metavar"),
        help=details["help"] + " May be repeated." * details.get("multiple", False),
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
    as_json = click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON document.")
    return [
        threads,
        as_json,
        click.Option(["-q", "--quiet"], is_flag=True, help="Show no progress."),
    ]


def files(corpus: Sequence[str]) -> "Iterator[Source]":
    """Yields the corpus's sources. Given a mistyped name, the library would suspect a sentence."""
    from w2vcli.corpus.sources.files import find_sources

    yield from find_sources(corpus)


def blas_threads(count: int) -> None:
    """Sets how many threads NumPy starts when it is imported.

    A command with no matrix product needs only one. Many MPI ranks on one machine could not afford
    a thread pool each.
    """
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[variable] = str(count)


def switch(flag: str, help: str) -> Callable[[Command], Command]:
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
    "--format", type=click.Choice(registry.NAMES), help="The format, if not the suffix's."
)
report = click.option("--report", type=OUTPUT, help="Write an HTML page with tables and charts.")
count = click.option("-n", default=10, type=POSITIVE, help="How many words to list.")
case_sensitive = switch(
    "--case-sensitive", "Tell upper from lower case in a word list or test set."
)
decay = click.option(
    "--decay",
    type=click.FloatRange(0, 1),
    show_default=f"what --next-epochs trained; else {HISTORY_DECAY}, or 1 after --fixed-window",
    help="Weight of each history item relative to the one after it; 1 weighs all alike.",
)
blend = click.option(
    "--blend",
    type=float,
    metavar="SHARE",
    help="This share of each score comes from counting the corpus.",
)
candidates = click.option(
    "--candidates", type=INPUT, help="Answer only with the words in this file."
)
exclude = click.option("--exclude", type=INPUT, help="Never answer with the words in this file.")
documents = click.option(
    "--documents",
    type=click.Choice(DOCUMENTS),
    show_default="files, for a folder or an archive of plain text",
    help="Whether each file is one document, named by its path, or each line.",
)
record_id = click.option("--id", metavar="NAME", help="The field that names each record.")
min_count = click.option("--min-count", default=MIN_COUNT, help="Ignore rarer words.")
edge_layout = declared(Walks, only=EDGE_LAYOUT)
decoding = declared(Decoding)
corpus_options = declared(Decoding, Reading, only=[*options_of(Decoding), *SHARED_OPTIONS])
vocabulary_options = declared(Decoding, Reading)
