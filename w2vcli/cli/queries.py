"""Reads queries one at a time: from the arguments, from a prompt, or from the lines of stdin."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from w2vcli.api.shared.progress import Result, each_answer, say
from w2vcli.config.reading import Decoding
from w2vcli.files.inputs import decode, split_lines
from w2vcli.formats.load import load_vectors
from w2vcli.model.vectors import Vectors, normalize


def typed_lines(prompt: str, decoding: Decoding) -> Iterator[str]:
    """Yields the lines of stdin as they come. A terminal gets a prompt."""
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
    """Yields each answer at once. A query that fails gets a warning, and the rest go on."""
    for result in each_answer(queries, answer, say):
        yield result
        sys.stdout.flush()


def load_unit_vectors(path: str, decoding: Decoding) -> Vectors:
    """Loads vectors at length 1, as the original's query programs use them."""
    vectors = load_vectors(path, decoding)
    normalize(vectors.matrix)
    return vectors
