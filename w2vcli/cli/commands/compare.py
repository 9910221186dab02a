import dataclasses
from itertools import zip_longest
from typing import TYPE_CHECKING

import click

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.display import print_table, printable, to_json
from w2vcli.config.reading import Decoding

if TYPE_CHECKING:
    from w2vcli.analysis.compare.findings import Change, Neighborhoods


@click.command(
    "compare",
    epilog=options.example(
        "w2v compare 1990s.w2v 2020s.w2v --control 1990s-seed2.w2v --report report.html",
        "w2v compare 1990s.w2v 2020s.w2v cloud tablet",
    ),
)
@click.argument("a", type=options.PATH)
@click.argument("b", type=options.PATH)
@click.argument("words", metavar="[WORD]...", nargs=-1)
@options.count
@click.option(
    "--control",
    type=options.PATH,
    help="A second run on A's text, which shows how much words move by the chance of training.",
)
@click.option(
    "--dictionary", type=options.PATH, help="Pair the words as this file does, not by spelling."
)
@click.option("--aligned", type=options.PATH, help="Write B here, rotated into A's space.")
@options.output_format
@click.option("--report", type=options.PATH, help="Write a page with tables and charts here.")
@options.decoding
@options.common
def command(
    a: str,
    b: str,
    words: tuple[str, ...],
    count: int,
    control: str | None,
    aligned: str | None,
    format: str | None,
    report: str | None,
    decoding: Decoding,
    threads: int,
    as_json: bool,
    quiet: bool,
    dictionary: str | None = None,
) -> None:
    """List the words whose use differs most between two corpora.

    A and B are the corpora's vectors or models. Given words, it shows each one's neighbours on both
    sides. For slices of one corpus, contrast also tests whether a difference is real.
    """
    options.one_stdin(a, b, control, dictionary)
    options.one_stdout(as_json, aligned, report)
    result = w2vcli.compare(
        a,
        b,
        words,
        n=count,
        control=control,
        aligned=aligned,
        format=format,
        report=report,
        dictionary=dictionary,
        threads=threads,
        progress=not quiet,
        **vars(decoding),
    )
    if as_json:
        document = dataclasses.asdict(result)
        for word in document["words"]:
            for side in "ab":
                word[side] = [{"word": near, "score": score} for near, score in word[side]]
        print(to_json(document))
    elif not (options.is_stdout(aligned) or options.is_stdout(report)):
        for asked in result.words:
            _print_neighbors(asked, a, b)
        if not words and (changed := [change for change in result.changed if change.change]):
            _print_changes(changed, bool(control))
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
