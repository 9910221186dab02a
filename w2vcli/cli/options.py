"""Options that several commands share."""

import dataclasses
import functools
import math
import os
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

from w2vcli import limits
from w2vcli.settings import (
    HISTORY_DECAY,
    MIN_COUNT,
    OUTPUT_FORMATS,
    TOKENIZERS,
    UNICODE_FORMS,
    Decoding,
    Reading,
)

if TYPE_CHECKING:
    from w2vcli.corpus.sources import Source
    from w2vcli.model import Model

Command = Callable[..., Any]

PATH = click.Path(allow_dash=True, readable=False)  # the readers and writers do the checking
POSITIVE = click.IntRange(min=1)
_CORPUS_OPTIONS: dict[str, dict[str, Any]] = {
    "separator": {"help": "Tokens end only here and at line ends."},
    "paragraphs": {"is_flag": True, "help": "Only a blank line ends a sentence."},
    "unicode": {"type": click.Choice(UNICODE_FORMS, False), "help": "Normalise the text."},
    "language": {"metavar": "CODE", "help": "Lower case by this language's rules: tr, az."},
    "phrases": {"type": PATH, "help": "Join the phrases that w2v phrases --scores wrote here."},
    "field": {"metavar": "NAME", "help": "Read this field of JSON Lines, CSV, TSV or Parquet."},
    "group_by": {"metavar": "NAME", "help": "Rows with the same value here are a sentence."},
    "order_by": {"metavar": "NAME", "help": "The order of a group's rows."},
    "include": {
        "metavar": "GLOB",
        "multiple": True,
        "help": "Read only such files of folders and archives. May be repeated.",
    },
}


class Amount(click.FloatRange):
    """A number from 0 up. Click's own range lets NaN through."""

    def __init__(self) -> None:
        super().__init__(min=0)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail("nan is not a number.", param, ctx)
        return number


def example(*lines: str) -> str:
    """An epilog that Click does not rewrap."""
    return "\b\nExample:\n" + "\n".join(f"  {line}" for line in lines)


def given(name: str) -> bool:
    """Whether the user gave this option, rather than leaving it to its default."""
    source = click.get_current_context().get_parameter_source(name)
    return source is not click.core.ParameterSource.DEFAULT


def only_given(**values: Any) -> dict[str, Any]:
    """The library fills in the others, by inheritance or with the same defaults."""
    return {name: value for name, value in values.items() if given(name)}


def keywords(reading: Reading) -> dict[str, Any]:
    values = click.get_current_context().params
    later = {name: values[name] for name in _CORPUS_OPTIONS if name in values}
    return only_given(**vars(reading.decoding), **reading.stored() | later)


def files(corpus: Sequence[str]) -> "Iterator[Source]":
    """As sources, so that a mistyped name is not taken for a sentence."""
    from w2vcli.corpus.sources import find_sources

    yield from find_sources(corpus)


def one_stdin(*paths: str | None) -> None:
    if paths.count("-") > 1:
        raise click.UsageError("only one input can come from standard input")


def one_stdout(as_json: bool, *paths: str | None) -> None:
    if as_json + sum(path in ("-", "/dev/stdout") for path in paths) > 1:
        raise click.UsageError("only one output, --json included, can go to standard output")


def needs(option: str, used: object, other: str, other_used: object) -> None:
    if used and not other_used:
        raise click.UsageError(f"{option} needs {other}")


def read_like(model: "Model", reading: Reading) -> Reading:
    """Reads text as the model's own was read, unless the user said otherwise."""
    return dataclasses.replace(reading, **model.reading.stored() | only_given(**reading.stored()))


def blas_threads(count: int) -> None:
    """How many threads NumPy starts when it is imported. A command with no matrix product spares
    it a pool of them, which many ranks on one machine could not afford."""
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[variable] = str(count)


corpus = click.argument("corpus", nargs=-1, required=True, type=PATH)
vectors = click.argument("path", metavar="VECTORS", type=PATH)
model = click.argument("path", metavar="MODEL", type=PATH)
output = click.option("-o", "--output", required=True, type=PATH, help="The file to write.")
output_format = click.option(
    "--format", type=click.Choice(OUTPUT_FORMATS), help="In place of what the suffix says."
)
count = click.option("-n", "count", default=10, type=POSITIVE, help="How many words to list.")
case_sensitive = click.option(
    "--case-sensitive", is_flag=True, help="Tell upper from lower case in a word list or test set."
)
keep_seen = click.option("--keep-seen", is_flag=True, help="Words of the history may be answers.")
decay = click.option(
    "--decay",
    type=click.FloatRange(0, 1),
    show_default=f"{HISTORY_DECAY}; 1 if trained with --fixed-window",
    help="Each item of a history weighs this much of the next.",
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

    @click.option("--encoding", default="utf-8", metavar="NAME", help="Of the input files.")
    @click.option(
        "--errors",
        default="strict",
        type=click.Choice(["strict", "replace"]),
        help="What undecodable bytes do.",
    )
    @functools.wraps(command)
    def wrapped(encoding: str, errors: str, **rest: Any) -> Any:
        return command(decoding=Decoding(encoding, errors), **rest)

    return wrapped


def reading(command: Command) -> Command:
    """Adds the options for reading a corpus, and passes them on as `reading`."""

    @decoding
    @click.option(
        "--lowercase/--no-lowercase", show_default=False, help="Put the text in lower case."
    )
    @click.option(
        "--tokenize",
        default="whitespace",
        type=click.Choice(TOKENIZERS),
        help="'words' drops punctuation from raw prose; 'chinese' also segments.",
    )
    @_corpus_options
    @functools.wraps(command)
    def wrapped(decoding: Decoding, lowercase: bool, tokenize: str, **rest: Any) -> Any:
        one_stdin(rest["phrases"], *set(rest.get("corpus", ())))
        others = {name: value for name, value in rest.items() if name not in _CORPUS_OPTIONS}
        return command(reading=Reading(decoding, lowercase, tokenize), **others)

    return wrapped


def _corpus_options(command: Command) -> Command:
    for name, details in reversed(_CORPUS_OPTIONS.items()):
        flag = name.replace("_", "-")
        flags = f"--{flag}/--no-{flag}" if details.get("is_flag") else f"--{flag}"
        command = click.option(flags, show_default=False, **details)(command)
    return command
