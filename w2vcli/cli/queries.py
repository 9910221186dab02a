"""Loads the inputs of the query commands, and reads and answers their queries one at a time.

A query comes from the arguments, from a prompt, or from a line of stdin. Throughout this module,
`keywords` holds the command's parsed options.
"""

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
    """Loads a vector or model file. With `whole`, a model's output matrix is loaded too."""
    return wrap(vectors_of(path, CorpusOptions(keywords).decoding, whole=whole))


def selected(
    vectors: WordVectors, path: str | None, keywords: Mapping[str, Any]
) -> WordVectors | None:
    """Returns the vectors of the words that the file at `path` lists, or None without a path."""
    names = keywords.keys() & {"case_sensitive", "progress", "encoding", "errors"}
    return vectors.select(path, **{name: keywords[name] for name in names}) if path else None


def excluded(keywords: dict[str, Any]) -> tuple[str, ...]:
    """Removes `exclude` from `keywords`, and returns the words in the file that it names.

    In a query, --exclude filters the answers. If it stayed in `keywords`, it would be taken for the
    corpus option of the same name, which drops tokens from the text.
    """
    return excluded_words(keywords.pop("exclude"), CorpusOptions(keywords).decoding)


def typed_lines(prompt: str, keywords: Mapping[str, Any]) -> Iterator[str]:
    """Yields the lines of stdin as they arrive. On a terminal, shows `prompt` before each line."""
    if not sys.stdin.isatty():
        decoding = CorpusOptions(keywords).decoding
        chunks = iter(sys.stdin.buffer.readline, b"")
        lines = split_lines(decode(chunks, "standard input", decoding), "standard input")
        yield from (line for _, line in lines)
        return
    with suppress(ImportError):
        import readline  # noqa: F401 - gives input() editing and history
    say("Type one query per line. Press Ctrl-D to quit.")
    with suppress(EOFError):
        while True:
            if line := input(prompt if sys.stdout.isatty() else "").strip():
                yield line
    say("")


def answer_each(queries: Iterable[str], answer: Callable[[str], Result]) -> Iterator[Result]:
    """Yields the answer to each query, and flushes stdout before reading the next query.

    A query that fails is skipped with a warning.

    Raises:
        W2VError: If every query fails.
    """
    for result in each_answer(queries, answer, say):
        yield result
        sys.stdout.flush()
