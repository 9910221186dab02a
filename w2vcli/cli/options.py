"""The options that several commands share."""

import dataclasses
import functools
import math
import os
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

from w2vcli.config import limits
from w2vcli.config.reading import OPTIONS, Decoding
from w2vcli.config.settings import HISTORY_DECAY, MIN_COUNT
from w2vcli.formats import registry

if TYPE_CHECKING:
    from w2vcli.corpus.sources.files import Source

Command = Callable[..., Any]

PATH = click.Path(allow_dash=True, readable=False)  # The readers and writers check the paths.
STDOUT_PATHS = ("/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")
POSITIVE = click.IntRange(min=1)


class Amount(click.FloatRange):
    """A number that is 0 or more. Click's own range would accept NaN."""

    def __init__(self) -> None:
        super().__init__(min=0)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail("nan is not a number.", param, ctx)
        return number


def example(*lines: str) -> str:
    """Returns an epilog of examples, which Click does not rewrap."""
    return "\b\nExample:\n" + "\n".join(f"  {line}" for line in lines)


def given(name: str) -> bool:
    """Returns whether the user gave this option, and did not leave it to its default."""
    source = click.get_current_context().get_parameter_source(name)
    return source is not click.core.ParameterSource.DEFAULT


def only_given(**values: Any) -> dict[str, Any]:
    """Keeps the options that the user gave. The library inherits the rest, or has defaults."""
    return {name: value for name, value in values.items() if given(name)}


def files(corpus: Sequence[str]) -> "Iterator[Source]":
    """Yields the corpus's sources. Given a mistyped name, the library would suspect a sentence."""
    from w2vcli.corpus.sources.files import find_sources

    yield from find_sources(corpus)


def one_stdin(*paths: str | None) -> None:
    if paths.count("-") > 1:
        raise click.UsageError("only one input can come from standard input")


def is_stdout(path: str | None) -> bool:
    return path == "-" or os.path.abspath(path or ".") in STDOUT_PATHS


def one_stdout(as_json: bool, *paths: str | None) -> None:
    if as_json + sum(map(is_stdout, paths)) > 1:
        raise click.UsageError("only one output, --json included, can go to standard output")


def needs(option: str, used: object, other: str, other_used: object) -> None:
    if used and not other_used:
        raise click.UsageError(f"{option} needs {other}")


def blas_threads(count: int) -> None:
    """Sets how many threads NumPy starts when it is imported.

    A command with no matrix product needs only one. Many MPI ranks on one machine could not afford
    a thread pool each.
    """
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[variable] = str(count)


corpus = click.argument("corpus", nargs=-1, required=True, type=PATH)
vectors = click.argument("path", metavar="VECTORS", type=PATH)
model = click.argument("path", metavar="MODEL", type=PATH)
output = click.option("-o", "--output", required=True, type=PATH, help="The file to write.")
outputs = click.option(
    "-o",
    "--output",
    "outputs",
    required=True,
    multiple=True,
    type=PATH,
    help="The file to write. May be repeated.",
)
output_format = click.option(
    "--format", type=click.Choice(registry.NAMES), help="The format, if not the suffix's."
)
count = click.option("-n", "count", default=10, type=POSITIVE, help="How many words to list.")
case_sensitive = click.option(
    "--case-sensitive", is_flag=True, help="Tell upper from lower case in a word list or test set."
)
decay = click.option(
    "--decay",
    type=click.FloatRange(0, 1),
    show_default=f"what --next-epochs trained; else {HISTORY_DECAY}, or 1 after --fixed-window",
    help="Weight of each history item relative to the one after it; 1 weighs all alike.",
)
candidates = click.option(
    "--candidates", type=PATH, help="Answer only with the words in this file."
)
record_id = click.option("--id", metavar="NAME", help="The field that names each record.")
min_count = click.option(
    "--min-count", default=MIN_COUNT, type=click.IntRange(min=0), help="Ignore rarer words."
)
max_vocab = click.option("--max-vocab", type=POSITIVE, help="Keep only the most frequent words.")


def common(command: Command) -> Command:
    """Adds the options that every command has."""
    threads = click.option(
        "--threads",
        default=lambda: min(limits.usable_cpus(), limits.MOST_THREADS),
        show_default="all CPUs",
        type=click.IntRange(1, limits.MOST_THREADS),
        help="How many threads to use.",
    )
    as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
    quiet = click.option("-q", "--quiet", is_flag=True, help="Show no progress.")
    return threads(as_json(quiet(command)))


def decoding(command: Command) -> Command:
    """Adds --encoding and --errors, and passes them on as `decoding`."""

    @click.option(
        "--encoding", default="utf-8", metavar="NAME", help="The encoding of the input files."
    )
    @click.option(
        "--errors",
        default="strict",
        type=click.Choice(["strict", "replace"]),
        help="Whether to refuse or replace bytes that cannot be decoded.",
    )
    @functools.wraps(command)
    def wrapped(encoding: str, errors: str, **rest: Any) -> Any:
        return command(decoding=Decoding(encoding, errors), **rest)

    return wrapped


def corpus_options(command: Command) -> Command:
    """Adds the options for reading a corpus. Those that were given arrive as `corpus_options`."""

    @functools.wraps(command)
    def wrapped(decoding: Decoding, **rest: Any) -> Any:
        values = {name: rest.pop(name) for name in OPTIONS}
        one_stdin(values["phrases"], *set(rest.get("corpus", ())))
        return command(corpus_options=only_given(**vars(decoding), **values), **rest)

    for option in reversed(OPTIONS.values()):
        _corpus_option(option)(wrapped)
    return decoding(wrapped)


def _corpus_option(field: dataclasses.Field[Any]) -> Callable[[Command], Command]:
    flag = field.name.replace("_", "-")
    details = field.metadata
    if field.type is bool:
        return click.option(f"--{flag}/--no-{flag}", show_default=False, help=details["help"])
    kind: Any = PATH if details.get("is_path") else None
    if "choices" in details:
        kind = click.Choice(details["choices"], case_sensitive=False)
    return click.option(
        f"--{flag}",
        type=kind,
        default=field.default or None,
        multiple=details.get("multiple", False),
        metavar=details.get("metavar"),
        help=details["help"],
    )
