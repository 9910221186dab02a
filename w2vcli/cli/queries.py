"""Reads queries one at a time: from the arguments, from a prompt, or from the lines of stdin."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from w2vcli.api.load import vectors_of, wrap
from w2vcli.api.objects.word_vectors import WordVectors
from w2vcli.api.shared.arguments import excluded_words
from w2vcli.api.shared.corpus_options import CorpusOptions
from w2vcli.api.shared.progress import Result, each_answer, say
from w2vcli.files.inputs import decode, split_lines


def open_vectors(path: str, keywords: Mapping[str, Any], whole: bool = False) -> WordVectors:
    return wrap(vectors_of(path, CorpusOptions(keywords).decoding, whole=whole))


def selected(
    vectors: WordVectors, path: str | None, keywords: Mapping[str, Any]
) -> WordVectors | None:
    """Returns the vectors of the words in a file, if one is named."""
    names = keywords.keys() & {"case_sensitive", "progress", "encoding", "errors"}
    return vectors.select(path, **{name: keywords[name] for name in names}) if path else None


def excluded(keywords: dict[str, Any]) -> tuple[str, ...]:
    """Takes --exclude out of the keywords, where it is no corpus option, and returns its words."""
    return excluded_words(keywords.pop("exclude"), CorpusOptions(keywords).decoding)


def typed_lines(prompt: str, keywords: Mapping[str, Any]) -> Iterator[str]:
    """Yields the lines of stdin as they come. A terminal gets a prompt."""
    if not sys.stdin.isatty():
        decoding = CorpusOptions(keywords).decoding
        chunks = iter(sys.stdin.buffer.readline, b"")
        lines = split_lines(decode(chunks, "standard input", decoding), "standard input")
        yield from (line for _, line in lines)
        return
    with suppress(ImportError):
        import readline  # noqa: F401 - gives input() editing and history
    say("One query a line; Ctrl-D ends.")
    with suppress(EOFError):
        while True:
            if line := input(prompt if sys.stdout.isatty() else "").strip():
                yield line
    say("")


def answer_each(queries: Iterable[str], answer: Callable[[str], Result]) -> Iterator[Result]:
    """Yields each answer at once. A query that fails gets a warning, and the rest go on."""
    for result in each_answer(queries, answer, say):
        yield result
        sys.stdout.flush()
