from collections.abc import Iterator

import click

from w2vcli.cli import options
from w2vcli.cli.display import Status
from w2vcli.settings import Decoding


@click.command(
    "neighbors",
    epilog=options.example(
        "w2v neighbors vectors.bin paris",
        "w2v neighbors items.bin --all --candidates in-stock.txt -n 20 > similar.tsv",
    ),
)
@options.vectors
@click.argument("words", metavar="[WORD]...", nargs=-1)
@options.count
@click.option("--words", "word_list", type=options.PATH, help="Query each word in this file.")
@click.option("--all", "everything", is_flag=True, help="Query every word.")
@click.option("--candidates", type=options.PATH, help="Answer only with the words in this file.")
@options.decoding
@options.common
def command(
    path: str,
    words: tuple[str, ...],
    count: int,
    word_list: str | None,
    everything: bool,
    candidates: str | None,
    decoding: Decoding,
    threads: int,
    as_json: bool,
    quiet: bool,
) -> None:
    """List the words nearest to each word, by cosine.

    With no words, reads one a line from standard input. --words and --all print tab-separated
    lines of query, neighbour and cosine."""
    if (ways := bool(words) + bool(word_list) + everything) > 1:
        raise click.UsageError("give words, --words or --all, but only one of them")
    options.one_stdin(path, word_list, candidates, None if ways else "-")
    options.blas_threads(threads)
    from w2vcli.analysis.neighbors import neighbors
    from w2vcli.cli import queries

    unit, status = queries.load_unit_vectors(path, decoding), Status(quiet)
    pool = queries.listed_rows(unit, candidates, decoding, status) if candidates else None

    def answer(word: str) -> queries.Answer:
        return [word], next(neighbors(unit, [unit.row(word)], count, pool))

    def table() -> Iterator[queries.Answer]:
        rows = queries.listed_rows(unit, word_list, decoding, status) if word_list else None
        asked = rows or range(len(unit))
        for done, ranking in enumerate(neighbors(unit, asked, count, pool)):
            status.update(f"{done:,} of {len(asked):,} words", done / len(asked))
            yield [unit.words[asked[done]]], ranking
        status.line(f"listed the neighbours of {len(asked):,} words")

    if word_list or everything:
        queries.print_answers(table(), "json" if as_json else "tsv")
    elif len(words) == 1:
        queries.print_answers([answer(words[0])], "json" if as_json else "table")
    else:
        answers = queries.answer_each(words or queries.typed_lines("word> ", decoding), answer)
        queries.print_answers(answers, "json" if as_json else "titled")
