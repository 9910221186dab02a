import dataclasses
from typing import TYPE_CHECKING, Any

import click

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.display import listed, print_table, printable, to_json
from w2vcli.cli.subcommand import given, is_stdout, subcommand

if TYPE_CHECKING:
    from w2vcli.analysis.contrast.findings import Difference

SHOWN_NEIGHBORS = 6


@subcommand(
    "w2v contrast model.w2v speeches.jsonl --by year --cuts 1900,1950 --report eras.html",
    "w2v contrast model.w2v speeches.jsonl --by party --word tax --word freedom",
    "w2v contrast model.w2v articles/ --by folder",
)
@options.model
@options.corpus
@click.option(
    "--by",
    required=True,
    metavar="FIELD",
    help="The field that names a record's slice; for files, 'folder'.",
)
@click.option("--cuts", metavar="A,B,...", help="Start a new slice at each of these numbers.")
@click.option("--word", multiple=True, metavar="WORD", help="Describe this word. May be repeated.")
@options.count
@click.option("--seed", default=1, help="The random seed. It fixes the result.")
@options.report
@options.documents
@options.corpus_options
def command(corpus: tuple[str, ...], as_json: bool, **keywords: Any) -> None:
    """List the words whose use differs most between slices of a corpus.

    Each record of a table is a document, or each file of plain text. MODEL is one model of all the
    text, or any file of vectors that knows its words.
    """
    if given("word") and given("n"):
        raise click.UsageError("give --word or -n, but not both")
    options.blas_threads(1)
    result = w2vcli.contrast(corpus=options.files(corpus), **keywords)
    if as_json:
        document = dataclasses.asdict(dataclasses.replace(result, words=[]))
        print(to_json(document | {"words": list(map(_as_document, result.words))}))
    elif not is_stdout(keywords["report"]):
        for word in result.words:
            _print_word(word)
        print_table(((one.name, f"{one.documents:,} documents") for one in result.slices), "<>")
        print(result.verdict)


def _as_document(word: "Difference") -> dict[str, object]:
    slices = [vars(one) | {"neighbors": listed(one.neighbors)} for one in word.slices]
    return vars(word) | {"slices": slices}


def _print_word(word: "Difference") -> None:
    print(f"{printable(word.word)}: {word}")
    rows = []
    for one in word.slices:
        near = " ".join(near for near, _ in one.neighbors[:SHOWN_NEIGHBORS])
        rows.append((f"  {one.name}", f"{one.count:,} in", f"{one.documents:,} documents", near))
    print_table(rows, "<>><")
    print()
