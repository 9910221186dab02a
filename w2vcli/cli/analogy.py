import dataclasses

import click

from w2vcli.cli import options
from w2vcli.cli.display import print_table, to_json
from w2vcli.errors import W2VError
from w2vcli.settings import Decoding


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
    "--method", default="add", type=click.Choice(["add", "mul"]), help="3CosAdd or 3CosMul."
)
@click.option("--questions", type=options.PATH, help="Score a file of 'A B C D' lines.")
@click.option(
    "--limit",
    default=30_000,
    type=click.IntRange(min=0),
    help="Score with the first words only; 0 for all.",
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
    options.one_stdin(path, questions or (None if words else "-"))
    if questions:
        _score(path, questions, limit, case_sensitive, method, decoding, threads, as_json)
        return
    options.blas_threads(threads)
    from w2vcli.analysis.analogy import solve
    from w2vcli.cli import queries
    from w2vcli.formats.testsets import split_words

    unit = queries.load_unit_vectors(path, decoding)

    def answer(query: list[str]) -> queries.Answer:
        if len(query) != 3:
            raise W2VError(f"{' '.join(query)!r}: a query is three words, as in: man king woman")
        a, b, c = map(unit.row, query)
        return query, solve(unit, a, b, c, count, method)

    if words:
        queries.print_answers([answer(list(words))], "json" if as_json else "table")
    else:
        lines = queries.typed_lines("A B C> ", decoding)
        answers = queries.answer_each(lines, lambda line: answer(split_words(line, 3)))
        queries.print_answers(answers, "json" if as_json else "titled")


def _score(
    path: str,
    questions: str,
    limit: int,
    case_sensitive: bool,
    method: str,
    decoding: Decoding,
    threads: int,
    as_json: bool,
) -> None:
    options.blas_threads(1)  # the search has threads of its own
    from w2vcli.analysis.analogy import SectionScore, evaluate
    from w2vcli.formats.load import load_vectors
    from w2vcli.formats.testsets import read_questions
    from w2vcli.vectors import normalize

    sections = read_questions(questions, decoding)
    unit = load_vectors(path, decoding).take(slice(limit or None))
    normalize(unit.matrix)
    fold = str if case_sensitive else str.upper
    scores = evaluate(unit, sections, fold, method=method, threads=threads)
    total = SectionScore.sum("total", scores)
    if not total.answered:
        raise W2VError(
            f"answered 0 of {total.total} questions: none has all four words among the first "
            f"{len(unit):,} of {path}; check --limit and --case-sensitive"
        )
    if as_json:
        listed = [dataclasses.asdict(score) | {"accuracy": score.accuracy} for score in scores]
        figures = {key: getattr(total, key) for key in ("accuracy", "correct", "answered", "total")}
        print(to_json(figures | {"limit": limit, "sections": listed}))
        return
    rows = [
        (s.name, f"{s.accuracy:.2%}" if s.answered else "-", s.correct, s.answered, s.total)
        for s in [*scores, total]
    ]
    print_table([("section", "accuracy", "correct", "answered", "of"), *rows], "<>>>>")
