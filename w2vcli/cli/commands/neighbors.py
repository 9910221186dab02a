from typing import Any

import click

import w2vcli
from w2vcli.cli import display, options
from w2vcli.cli.display import Answer, print_answers
from w2vcli.config.reading import Decoding


@click.command(
    "neighbors",
    epilog=options.example(
        "w2v neighbors vectors.bin paris",
        "w2v neighbors vectors.bin --plus king --plus woman --minus man",
        "w2v neighbors items.bin --all --candidates in-stock.txt -n 20 > similar.tsv",
    ),
)
@options.vectors
@click.argument("words", metavar="[WORD]...", nargs=-1)
@options.count
@click.option("--plus", multiple=True, metavar="WORD", help="Add this word. May be repeated.")
@click.option("--minus", multiple=True, metavar="WORD", help="Subtract this word. May be repeated.")
@click.option("--words", "word_list", type=options.PATH, help="Query each word in this file.")
@click.option("--all", "everything", is_flag=True, help="Query every word.")
@options.candidates
@click.option(
    "--min-count",
    default=0,
    type=click.IntRange(min=0),
    show_default=False,
    help="Leave rarer words out of the answers. Needs a file with counts.",
)
@options.case_sensitive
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
    case_sensitive: bool = False,
    min_count: int = 0,
    plus: tuple[str, ...] = (),
    minus: tuple[str, ...] = (),
) -> None:
    """List the words nearest to each word, by cosine.

    With no words, reads one a line from standard input. --words and --all print tab-separated
    lines of query, neighbour and cosine. With --plus or --minus, all the words are one query: the
    sum of their unit vectors."""
    if (ways := bool(words or plus or minus) + bool(word_list) + everything) > 1:
        raise click.UsageError("give words, --words or --all, but only one of them")
    options.one_stdin(path, word_list, candidates, None if ways else "-")
    from w2vcli.cli import queries

    vectors = w2vcli.load(path, vectors_only=True, **vars(decoding))

    def listed(file: str | None) -> "w2vcli.WordVectors | None":
        if not file:
            return None
        return vectors.select(
            file, case_sensitive=case_sensitive, progress=not quiet, **vars(decoding)
        )

    def answer(word: str) -> Answer:
        return [word], vectors.neighbors(word, count, **rules)

    rules: dict[str, Any] = {
        "candidates": listed(candidates),
        "min_count": min_count,
        "threads": threads,
    }
    if word_list or everything:
        table = vectors.neighbor_table(listed(word_list), count, progress=not quiet, **rules)
        print_answers(
            (([word], near) for word, near in table), "json" if as_json else "tsv", vectors
        )
    elif plus or minus:
        near = vectors.neighbors(words, count, plus=plus, minus=minus, **rules)
        if as_json:
            query = {"query": words + plus, "minus": minus, "results": display.listed(near)}
            print(display.to_json([query | display.unseen_among(words + plus + minus, vectors)]))
        else:
            print_answers([(plus, near)], "table")
    elif len(words) == 1:
        print_answers([answer(words[0])], "json" if as_json else "table", vectors)
    else:
        answers = queries.answer_each(words or queries.typed_lines("word> ", decoding), answer)
        print_answers(answers, "json" if as_json else "titled", vectors)
