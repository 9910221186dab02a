"""Queries that come one at a time: from the arguments, a prompt, or lines of stdin."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from w2vcli.api.batches import Result as Result
from w2vcli.api.batches import each_answer
from w2vcli.api.progress import Status, say
from w2vcli.api.word_lists import UNKNOWN_EXAMPLES as UNKNOWN_EXAMPLES
from w2vcli.api.word_lists import known_words
from w2vcli.cli.answers import Answer as Answer
from w2vcli.cli.answers import listed as listed
from w2vcli.cli.answers import print_answers as print_answers
from w2vcli.files.reading import decode, split_lines
from w2vcli.formats.load import load_vectors
from w2vcli.formats.testsets import read_words
from w2vcli.settings import Decoding
from w2vcli.vectors import Vectors, normalize


def typed_lines(prompt: str, decoding: Decoding) -> Iterator[str]:
    """Lines of stdin as they come, with a prompt on a terminal."""
    if not sys.stdin.isatty():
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
    """A query that fails is reported, and the rest go on. It is an error if all of them fail."""
    for result in each_answer(queries, answer, say):
        yield result
        sys.stdout.flush()


# Released here. `w2v` itself uses the library's `load` and `select`.


def load_unit_vectors(path: str, decoding: Decoding) -> Vectors:
    vectors = load_vectors(path, decoding)
    normalize(vectors.matrix)
    return vectors


def listed_rows(vectors: Vectors, path: str, decoding: Decoding, status: Status) -> list[int]:
    words = read_words(path, decoding, vectors.index)
    return vectors.rows_among(known_words(vectors, words, path, status))
