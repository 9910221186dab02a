import dataclasses
from typing import Any

import click

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.display import print_table, to_json
from w2vcli.cli.subcommand import subcommand


@subcommand(
    "w2v train sessions.txt --preset items --hold-out-last -o items.w2v",
    "w2v evaluate items.w2v sessions.txt",
)
@options.model
@options.corpus
@options.count
@click.option(
    "--keep-seen/--no-keep-seen",
    default=None,
    help="Allow answers that are in the history, or count them as misses.",
)
@options.switch("--allow-leak", "Score a model that has seen the answers.")
@options.decay
@options.blend
@click.option("--since", metavar="VALUE", help="Ask for each event from this --order-by value on.")
@options.edge_layout
@options.corpus_options
def command(corpus: tuple[str, ...], as_json: bool, **keywords: Any) -> None:
    """Score predicted items or links against counting baselines.

    The model gets each sentence without its last token. It scores a hit if that token is among its
    first -n answers. With --since, it is asked for every event from that time on. Events with the
    same time are hidden together. The model of a graph is asked for the edges that
    --hold-out-edges hid.
    """
    result = w2vcli.evaluate(corpus=options.files(corpus), **keywords)
    if as_json:
        print(to_json(dataclasses.asdict(result)))
        return
    scores = {
        "the model": result.model,
        f"blend ({result.blend_share:g} from counting)": result.blend,
        f"co-occurrence ({result.counting})": result.baselines["cooccurrence"],
        "popularity": result.baselines["popularity"],
    }
    if history := result.baselines.get("history"):
        scores["the user's history"] = history
    rows = [("", f"hit rate at {result.n}", "95 % interval", "NDCG", "95 % interval", "AUC")]
    for name, score in scores.items():
        hits = f"{score.hit_rate:.2%}", "{:.2%} to {:.2%}".format(*score.hit_rate_interval)
        ndcg = f"{score.ndcg:.4f}", "{:.4f} to {:.4f}".format(*score.ndcg_interval)
        rows.append((name, *hits, *ndcg, f"{score.auc or 0:.3f}"))
    is_graph = result.auc is not None
    print_table((row[: 5 + is_graph] for row in rows), "<>>>>" + ">" * is_graph)
    asked, known = ("edges", "both nodes") if is_graph else ("events", "answer and history")
    print(f"{result.total:,} hidden {asked}; the model knows {known} in {result.answered:,}.")
    print(result.verdict)
