from typing import TYPE_CHECKING

import click

from w2vcli.cli import options
from w2vcli.cli.display import Status, to_json
from w2vcli.settings import Reading

if TYPE_CHECKING:
    from w2vcli.corpus.phrases import PhrasePass


@click.command(
    "phrases",
    epilog=options.example("w2v phrases corpus.txt --threshold 200 --threshold 100 -o phrases.txt"),
)
@options.corpus
@options.output
@click.option(
    "--threshold",
    "thresholds",
    default=[100],
    multiple=True,
    type=options.Amount(),
    help="Join pairs that score above this. Each one given is a pass.",
)
@options.min_count
@click.option("--scores", type=options.PATH, help="Write a table of what was joined.")
@options.reading
@options.common
def command(
    corpus: tuple[str, ...],
    output: str,
    thresholds: tuple[float, ...],
    min_count: int,
    scores: str | None,
    reading: Reading,
    threads: int,
    as_json: bool,
    quiet: bool,
) -> None:
    """Join frequent pairs of words: new york becomes new_york."""
    options.one_stdout(as_json, output, scores)
    options.blas_threads(1)
    from w2vcli.corpus.phrases import join_phrases
    from w2vcli.corpus.sources import find_sources
    from w2vcli.files.writing import check_outputs, write_files

    sources = find_sources(corpus)
    check_outputs([*filter(None, [output, scores])], [source.path for source in sources])
    status = Status(quiet)
    table = ["phrase\tscore\tcount\tjoined\tpass\n"]
    passes: list[dict[str, float]] = []

    def on_pass(finished: "PhrasePass") -> None:
        found, number = finished.phrases(), len(passes) + 1
        joined = sum(phrase.joined for phrase in found)
        passes.append(
            {"threshold": thresholds[number - 1], "phrases": len(found), "joined": joined}
        )
        status.line(f"pass {number}: joined {len(found):,} phrases, {joined:,} times")
        table.extend(
            f"{p.first}_{p.second}\t{p.score:.2f}\t{p.count}\t{p.joined}\t{number}\n" for p in found
        )

    contents = {output: join_phrases(sources, reading, thresholds, min_count, threads, on_pass)}
    if scores:
        contents[scores] = map(str.encode, table)  # read once the text has been written
    write_files(dict(contents))
    if as_json:
        print(to_json({"passes": passes}))
