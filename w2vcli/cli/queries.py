"""Answering queries one at a time: from the arguments, a prompt, or lines of stdin."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

from w2vcli.analysis.neighbors import Ranking
from w2vcli.cli.display import Status, print_table, printable, to_json
from w2vcli.cli.exits import say
from w2vcli.errors import W2VError, warn
from w2vcli.files.reading import decode, split_lines
from w2vcli.formats.load import load_vectors
from w2vcli.formats.testsets import read_words
from w2vcli.settings import Decoding
from w2vcli.vectors import Vectors, normalize

Answer = tuple[Sequence[str], Ranking]
Result = TypeVar("Result")
UNKNOWN_EXAMPLES = 5


def load_unit_vectors(path: str, decoding: Decoding) -> Vectors:
    vectors = load_vectors(path, decoding)
    normalize(vectors.matrix)
    return vectors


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
    asked = answered = 0
    for query in queries:
        asked += 1
        try:
            result = answer(query)
        except W2VError as error:
            warn(str(error))
        else:
            answered += 1
            yield result
            sys.stdout.flush()
    if answered < asked:
        summary = f"answered {answered} of {asked} queries"
        if not answered:
            raise W2VError(summary)
        say(summary)


def listed_rows(vectors: Vectors, path: str, decoding: Decoding, status: Status) -> list[int]:
    """The rows of a word list's words, in any letter case. Says how many were found."""
    words = list(dict.fromkeys(read_words(path, decoding, vectors.index)))
    rows = [vectors.index.get(word) for word in words]
    if None in rows:
        folded = vectors.folded_index(str.upper)
        rows = [vectors.index.get(word, folded.get(word.upper())) for word in words]
    unknown = [word for word, row in zip(words, rows, strict=True) if row is None]
    summary = f"{path}: found {len(words) - len(unknown)} of {len(words)} words"
    if unknown:
        summary += f"; unknown: {', '.join(map(repr, unknown[:UNKNOWN_EXAMPLES]))}"
        summary += ", ..." * (len(unknown) > UNKNOWN_EXAMPLES)
    if len(unknown) == len(words):
        raise W2VError(summary)
    (warn if unknown else status.line)(summary)
    return list(dict.fromkeys(row for row in rows if row is not None))


def listed(ranking: Ranking) -> list[dict[str, object]]:
    return [{"word": word, "score": score} for word, score in ranking]


def print_answers(answers: Iterable[Answer], style: str) -> None:
    """The style is `table`, `titled` (a table under each query), `tsv` or `json`."""
    if style == "json":
        opening = "["
        for query, ranking in answers:  # streamed: a table of all words may not fit in memory
            print(opening + to_json({"query": list(query), "results": listed(ranking)}), end="")
            opening = ",\n"
        print("[]" if opening == "[" else "]")
        return
    for query, ranking in answers:
        title = " ".join(query)
        if style == "tsv":
            sys.stdout.write(
                "".join([f"{title}\t{word}\t{score:.6f}\n" for word, score in ranking])
            )
            continue
        if style == "titled":
            print(f"{printable(title)}:")
        indent = "  " * (style == "titled")
        print_table(((indent + word, f"{score:.4f}") for word, score in ranking), "<>")
