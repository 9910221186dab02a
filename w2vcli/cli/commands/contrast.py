import dataclasses
from typing import TYPE_CHECKING, Any

import click

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.display import listed, print_table, printable, to_json

if TYPE_CHECKING:
    from w2vcli.analysis.contrast.findings import Difference

SHOWN_NEIGHBORS = 6


@click.command(
    "contrast",
    epilog=options.example(
        "w2v contrast model.w2v speeches.jsonl --by year --cuts 1900,1950 --report eras.html",
        "w2v contrast model.w2v speeches.jsonl --by party --word tax --word freedom",
    ),
)
@options.model
@options.corpus
@click.option(
    "--by", required=True, metavar="FIELD", help="The field that says which slice a record is in."
)
@click.option("--cuts", metavar="A,B,...", help="Start a new slice at each of these numbers.")
@click.option("--word", multiple=True, metavar="WORD", help="Describe this word. May be repeated.")
@options.count
@click.option("--seed", default=1, help="The random seed. It fixes the result.")
@click.option("--report", type=options.PATH, help="Write a page with tables and maps here.")
@options.corpus_options
@options.common
def command(
    path: str,
    corpus: tuple[str, ...],
    count: int,
    report: str | None,
    corpus_options: dict[str, Any],
    as_json: bool,
    quiet: bool,
    **rules: Any,
) -> None:
    """List the words whose use differs most between slices of a corpus.

    Each record of the table CORPUS is a document. MODEL is one model of all the text, or any file
    of vectors that knows its words.
    """
    if rules["word"] and options.given("count"):
        raise click.UsageError("give --word or -n, but not both")
    options.one_stdin(path, *corpus)
    options.one_stdout(as_json, report)
    options.blas_threads(1)
    result = w2vcli.contrast(
        path,
        options.files(corpus),
        n=count,
        report=report,
        progress=not quiet,
        **rules,
        **corpus_options,
    )
    if as_json:
        document = dataclasses.asdict(dataclasses.replace(result, words=[]))
        print(to_json(document | {"words": list(map(_as_document, result.words))}))
    elif not options.is_stdout(report):
        for word in result.words:
            _print_word(word)
        print_table(((one.name, f"{one.documents:,} documents") for one in result.slices), "<>")
        print(result.verdict)


def _as_document(word: "Difference") -> dict[str, object]:
    slices = [vars(one) | {"neighbors": listed(one.neighbors)} for one in word.slices]
    return vars(word) | {"slices": slices}


def _print_word(word: "Difference") -> None:
    print(f"{printable(word.word)}: {word}")
    rows = [
        (
            f"  {one.name}",
            f"{one.count:,} in",
            f"{one.documents:,} documents",
            " ".join(near for near, _ in one.neighbors[:SHOWN_NEIGHBORS]),
        )
        for one in word.slices
    ]
    print_table(rows, "<>><")
    print()
