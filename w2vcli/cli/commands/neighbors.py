from typing import Any

import click

from w2vcli.cli import options
from w2vcli.cli.display import Answer, listed, print_answers, to_json, unseen_among
from w2vcli.cli.subcommand import one_stdin, subcommand


@subcommand(
    "w2v neighbors vectors.bin paris",
    "w2v neighbors vectors.bin --plus king --plus woman --minus man",
    "w2v neighbors items.bin --all --candidates in-stock.txt -n 20 > similar.tsv",
)
@options.vectors
@options.words
@options.count
@click.option(
    "--plus",
    multiple=True,
    metavar="WORD",
    help="Add this word's vector to the query. May be repeated.",
)
@click.option(
    "--minus",
    multiple=True,
    metavar="WORD",
    help="Subtract this word's vector from the query. May be repeated.",
)
@click.option("--words", "word_list", type=options.INPUT, help="Query each word in this file.")
@options.switch("--all", "Query every word in the vocabulary.")
@options.candidates
@options.exclude
@click.option(
    "--min-count",
    default=0,
    type=options.NATURAL,
    help="Leave words that occur fewer times than this out of the results. Needs a file with "
    "word counts.",
)
@options.case_sensitive
@options.decoding
def command(vectors: str, words: tuple[str, ...], as_json: bool, **keywords: Any) -> None:
    """List each word's nearest neighbours by cosine similarity.

    VECTORS is a vector or model file. With no words, reads one word per line from standard input.
    --words and --all print tab-separated lines of query, neighbour and cosine.

    With --plus or --minus, all the words form one query: the unit vectors of each WORD and --plus
    word are added, and the unit vectors of the --minus words are subtracted.
    """
    plus, minus, word_list = keywords["plus"], keywords["minus"], keywords["word_list"]
    if (ways := bool(words or plus or minus) + bool(word_list) + keywords["all"]) > 1:
        raise click.UsageError("give words, --words or --all, but only one of them")
    one_stdin(queries_too=not ways)

    from w2vcli.cli import queries

    excluded = queries.excluded(keywords)
    loaded = queries.open_vectors(vectors, keywords)
    rules = {name: keywords[name] for name in ("n", "min_count", "threads")}
    rules["exclude"] = excluded
    rules["candidates"] = queries.selected(loaded, keywords["candidates"], keywords)

    def answer(word: str) -> Answer:
        return [word], loaded.neighbors(word, **rules)

    if word_list or keywords["all"]:
        asked = queries.selected(loaded, word_list, keywords)
        table = loaded.neighbor_table(asked, progress=keywords["progress"], **rules)
        print_answers(
            (([word], near) for word, near in table), "json" if as_json else "tsv", loaded
        )
    elif plus or minus:
        near = loaded.neighbors(words, plus=plus, minus=minus, **rules)
        if as_json:
            query = {"query": words + plus, "minus": minus, "results": listed(near)}
            print(to_json([query | unseen_among(words + plus + minus, loaded)]))
        else:
            print_answers([(plus, near)], "table")
    elif len(words) == 1:
        print_answers([answer(words[0])], "json" if as_json else "table", loaded)
    else:
        answers = queries.answer_each(words or queries.typed_lines("word> ", keywords), answer)
        print_answers(answers, "json" if as_json else "titled", loaded)
