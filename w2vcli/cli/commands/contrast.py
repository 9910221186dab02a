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
    help="The field whose value decides each record's slice. If each file is a document, "
    "'folder' makes a slice of each folder.",
)
@click.option(
    "--cuts",
    metavar="A,B,...",
    help="Divide a numeric --by field into ranges. Each of these numbers starts a new slice.",
)
@click.option(
    "--word",
    multiple=True,
    metavar="WORD",
    help="Report on this word instead of the words that differ most. May be repeated.",
)
@options.count
@click.option(
    "--seed", default=1, help="The random seed. The same seed and model give the same result."
)
@options.report
@options.documents
@options.corpus_options
def command(corpus: tuple[str, ...], as_json: bool, **keywords: Any) -> None:
    """List the words whose use differs most between slices of a corpus.

    A slice is a group of documents, such as the speeches of one party or one decade. A document is
    a record of a table, or a file of plain text. Each word's difference is tested for significance
    by shuffling the documents among the slices.

    MODEL is one model trained on the whole corpus, or any vector file that has the corpus's words.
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
