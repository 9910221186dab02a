import dataclasses
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import click

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.display import listed, print_table, printable, to_json
from w2vcli.cli.subcommand import is_stdout, subcommand

if TYPE_CHECKING:
    from w2vcli.analysis.compare.findings import Change, Neighborhoods


@subcommand(
    "w2v compare 1990s.w2v 2020s.w2v --control 1990s-seed2.w2v --report report.html",
    "w2v compare 1990s.w2v 2020s.w2v cloud tablet",
)
@click.argument("a", type=options.INPUT)
@click.argument("b", type=options.INPUT)
@options.words
@options.count
@click.option(
    "--control",
    type=options.INPUT,
    help="A model trained on A's corpus with another seed, which shows how much words move "
    "by chance.",
)
@click.option(
    "--dictionary",
    type=options.INPUT,
    help="For two languages: a file with a word of A and its translation in B on each line.",
)
@click.option(
    "--aligned", type=options.OUTPUT, help="Write B's vectors to this file, rotated into A's space."
)
@options.output_format
@options.report
@options.decoding
def command(a: str, b: str, as_json: bool, **keywords: Any) -> None:
    """List the words whose use differs most between two models.

    A and B are vector or model files, each trained on its own corpus. The table shows each word's
    count in A and in B. 'change' is how much the word's cosines to other words changed. 'score'
    compares that change with the changes of words of similar frequency and vector length, in
    standard deviations. With --control, 'noise' is the word's change from A to the control, as a
    percentage of its change from A to B.

    If you give WORDs, lists each word's neighbours in A and in B instead. A neighbour is marked
    'went' if it is only in A's list, and 'came' if it is only in B's list.

    To compare parts of one corpus with a significance test, use 'w2v contrast'.
    """
    result = w2vcli.compare(a, b, **keywords)
    if as_json:
        document = dataclasses.asdict(result)
        for word in document["words"]:
            word |= {side: listed(word[side]) for side in "ab"}
        print(to_json(document))
    elif not (is_stdout(keywords["aligned"]) or is_stdout(keywords["report"])):
        for asked in result.words:
            _print_neighbors(asked, a, b)
        if not result.words and (changed := [change for change in result.changed if change.change]):
            _print_changes(changed, bool(keywords["control"]))
        print(result.verdict)


def _print_changes(changes: "list[Change]", with_noise: bool) -> None:
    rows: list[tuple[str, ...]] = [
        ("word", "in A", "in B", "score", "change", "noise" if with_noise else "", "")
    ]
    for c in changes:
        noise = "" if c.noise is None else f"{c.noise:.0%}"
        verdict = "stands out" if c.beyond_noise else ""
        figures = *c.shown_counts(), f"{c.score:.1f}", f"{c.change:.3f}", noise
        rows.append((c.word, *figures, verdict))
    print_table(rows, "<>>>>><")


def _print_neighbors(asked: "Neighborhoods", a: str, b: str) -> None:
    print(printable(asked.word) + (f": {asked.change}" if asked.change else ""))
    sides = (
        [(mark if word in moved else "", word, f"{cosine:.3f}") for word, cosine in near]
        for near, mark, moved in ((asked.a, "went", asked.went), (asked.b, "came", asked.came))
    )
    rows = [(*left, *right) for left, right in zip_longest(*sides, fillvalue=("", "", ""))]
    print_table([("", a, "", "", b, ""), *rows], "<<><<>")
    print()
