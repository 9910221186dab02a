from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from w2vcli.cli import options
from w2vcli.cli.display import Answer, print_answers, print_table, to_json
from w2vcli.cli.subcommand import given, one_stdin, subcommand
from w2vcli.config.defaults import ANALOGY_LIMIT, ANALOGY_METHODS
from w2vcli.errors import W2VError

if TYPE_CHECKING:
    from w2vcli.api.objects.scoring import AnalogyScore


@subcommand(
    "w2v analogy vectors.bin man king woman",
    "w2v analogy vectors.bin --questions questions-words.txt",
)
@options.vectors
@click.argument("words", metavar="[A B C]", nargs=-1)
@options.count
@click.option(
    "--method",
    default="add",
    type=click.Choice(ANALOGY_METHODS),
    help="The scoring rule: add is 3CosAdd, and mul is 3CosMul.",
)
@click.option(
    "--questions",
    type=options.INPUT,
    help="Report the accuracy on this test set, which has an 'A B C D' question on each line.",
)
@click.option(
    "--limit",
    default=ANALOGY_LIMIT,
    type=options.NATURAL,
    help="With --questions, use only this many words from the start of the vocabulary; 0 "
    "uses all words.",
)
@options.case_sensitive
@options.decoding
def command(
    vectors: str, words: tuple[str, ...], n: int, as_json: bool, progress: bool, **keywords: Any
) -> None:
    """Solve an analogy: A is to B as C is to what?

    VECTORS is a vector or model file. With no words and no --questions, reads one 'A B C' query per
    line from standard input.
    """
    questions, rules = keywords["questions"], {k: keywords[k] for k in ("method", "threads")}
    if len(words) not in (0, 3) or (words and questions):
        raise click.UsageError(
            "give exactly three words, or --questions, or neither to read from standard input"
        )
    if given("limit") and not questions:
        raise click.UsageError("--limit needs --questions")
    if given("n") and questions:
        raise click.UsageError(
            "-n cannot be used with --questions, which scores only the top answer"
        )
    one_stdin(queries_too=not (words or questions))

    from w2vcli.cli import queries
    from w2vcli.formats.testsets import split_words

    loaded = queries.open_vectors(vectors, keywords)

    def answer(query: Sequence[str]) -> Answer:
        if len(query) != 3:
            raise W2VError(f"{' '.join(query)!r}: a query is three words, as in: man king woman")
        return query, loaded.analogy(query[0], query[1], query[2], n, **rules)

    if questions:
        _print_score(loaded.score_analogies(**keywords), keywords["limit"], as_json)
    elif words:
        print_answers([answer(words)], "json" if as_json else "table", loaded)
    else:
        lines = queries.typed_lines("A B C> ", keywords)
        answers = queries.answer_each(lines, lambda line: answer(split_words(line, 3)))
        print_answers(answers, "json" if as_json else "titled", loaded)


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
