import dataclasses
from typing import Any

import click

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.display import print_table, to_json


@click.command(
    "evaluate",
    epilog=options.example(
        "w2v train sessions.txt --preset items --hold-out-last -o items.w2v",
        "w2v evaluate items.w2v sessions.txt",
    ),
)
@options.model
@options.corpus
@options.count
@click.option(
    "--keep-seen/--no-keep-seen",
    default=None,
    help="Allow answers that are in the history, or count them as misses.",
)
@click.option("--allow-leak", is_flag=True, help="Score a model that has seen the answers.")
@options.decay
@click.option(
    "--since", metavar="VALUE", help="Ask for each event from this value of --order-by on."
)
@options.corpus_options
@options.common
def command(
    path: str,
    corpus: tuple[str, ...],
    count: int,
    keep_seen: bool | None,
    allow_leak: bool,
    decay: float | None,
    corpus_options: dict[str, Any],
    threads: int,
    as_json: bool,
    quiet: bool,
    since: str | None = None,
) -> None:
    """Score next-item predictions against counting baselines.

    The model gets each sentence without its last token. It scores a hit if that token is among its
    first -n answers. With --since, it is asked for every event from that time on.
    """
    options.one_stdin(path, *corpus)
    result = w2vcli.evaluate(
        path,
        options.files(corpus),
        n=count,
        keep_seen=keep_seen,
        allow_leak=allow_leak,
        decay=decay,
        since=since,
        threads=threads,
        progress=not quiet,
        **corpus_options,
    )
    if as_json:
        print(to_json(dataclasses.asdict(result)))
        return
    scores = {
        "the model": result,
        f"co-occurrence ({result.counting})": result.baselines["cooccurrence"],
        "popularity": result.baselines["popularity"],
    }
    rows = [
        (
            name,
            f"{score.hit_rate:.2%}",
            "{:.2%} to {:.2%}".format(*score.hit_rate_interval),
            f"{score.ndcg:.4f}",
            "{:.4f} to {:.4f}".format(*score.ndcg_interval),
        )
        for name, score in scores.items()
    ]
    print_table(
        [("", f"hit rate at {count}", "95 % interval", "NDCG", "95 % interval"), *rows], "<>>>>"
    )
    asked = "events" if since else "sentences"
    print(f"{result.total:,} {asked}; the model knows answer and history in {result.answered:,}.")
    print(result.verdict)
