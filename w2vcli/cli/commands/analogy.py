from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.display import Answer, print_answers, print_table, to_json
from w2vcli.config.reading import Decoding
from w2vcli.config.settings import ANALOGY_LIMIT, ANALOGY_METHODS
from w2vcli.errors import W2VError

if TYPE_CHECKING:
    from w2vcli.api.objects.scoring import AnalogyScore


@click.command(
    "analogy",
    epilog=options.example(
        "w2v analogy vectors.bin man king woman",
        "w2v analogy vectors.bin --questions questions-words.txt",
    ),
)
@options.vectors
@click.argument("words", metavar="[A B C]", nargs=-1)
@options.count
@click.option(
    "--method", default="add", type=click.Choice(ANALOGY_METHODS), help="3CosAdd or 3CosMul."
)
@click.option("--questions", type=options.PATH, help="Score a file of 'A B C D' lines.")
@click.option(
    "--limit",
    default=ANALOGY_LIMIT,
    type=click.IntRange(min=0),
    help="Use only this many of the first words for --questions; 0 for all.",
)
@options.case_sensitive
@options.decoding
@options.common
def command(
    path: str,
    words: tuple[str, ...],
    count: int,
    method: str,
    questions: str | None,
    limit: int,
    case_sensitive: bool,
    decoding: Decoding,
    threads: int,
    as_json: bool,
    quiet: bool,
) -> None:
    """A is to B as C is to what?

    With no words, reads one query a line from standard input."""
    if len(words) not in (0, 3) or (words and questions):
        raise click.UsageError("give three words, or --questions, or neither")
    options.needs("--limit", options.given("limit"), "--questions", questions)
    if questions and options.given("count"):
        raise click.UsageError("-n has no use with --questions, where only the best answer counts")
    options.one_stdin(path, questions or (None if words else "-"))
    vectors = w2vcli.load(path, vectors_only=True, **vars(decoding))

    def answer(query: Sequence[str]) -> Answer:
        if len(query) != 3:
            raise W2VError(f"{' '.join(query)!r}: a query is three words, as in: man king woman")
        a, b, c = query
        return query, vectors.analogy(a, b, c, count, method=method, threads=threads)

    if questions:
        score = vectors.score_analogies(
            questions,
            limit=limit,
            method=method,
            case_sensitive=case_sensitive,
            threads=threads,
            **vars(decoding),
        )
        _print_score(score, limit, as_json)
    elif words:
        print_answers([answer(words)], "json" if as_json else "table", vectors)
    else:
        from w2vcli.cli import queries
        from w2vcli.formats.testsets import split_words

        lines = queries.typed_lines("A B C> ", decoding)
        answers = queries.answer_each(lines, lambda line: answer(split_words(line, 3)))
        print_answers(answers, "json" if as_json else "titled", vectors)


def _print_score(total: "AnalogyScore", limit: int, as_json: bool) -> None:
    if as_json:
        listed = [vars(score) | {"accuracy": score.accuracy} for score in total.sections]
        figures = {key: getattr(total, key) for key in ("accuracy", "correct", "answered", "total")}
        print(to_json(figures | {"limit": limit, "sections": listed}))
        return
    rows = [
        (s.name, f"{s.accuracy:.2%}" if s.answered else "-", s.correct, s.answered, s.total)
        for s in [*total.sections, total]
    ]
    print_table([("section", "accuracy", "correct", "answered", "of"), *rows], "<>>>>")
