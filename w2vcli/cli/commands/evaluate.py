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
    help="Whether an item that is already in the history may be recommended again. If not, a "
    "held-out item that repeats an earlier one counts as a miss. The default is --no-keep-seen, "
    "but you must choose if more than 10% of the held-out items are repeats.",
)
@options.switch(
    "--allow-leak", "Evaluate the model even if it was trained on the held-out items or edges."
)
@options.decay
@options.blend
@click.option(
    "--since", metavar="VALUE", help="Test on every event whose --order-by value is this or later."
)
@options.edge_layout
@options.corpus_options
def command(corpus: tuple[str, ...], as_json: bool, **keywords: Any) -> None:
    """Evaluate next-item or link prediction against baselines.

    Each sentence is a sequence of items, such as one user's events. The model predicts the last
    item of each sentence from the earlier items. It scores a hit if that item is among its top -n
    results. Train the model with --hold-out-last, so that it has not seen those items. With
    --since, the model predicts every event from that time on instead. Events with the same time are
    held out together.

    For a graph model, CORPUS is the edge list, and the model predicts the edges that 'w2v train
    --hold-out-edges' held out.

    Prints the hit rate and NDCG of the model, of co-occurrence and popularity baselines, and of a
    blend of the model and co-occurrence. In the table, '0.3 from counting' means that co-occurrence
    has the weight 0.3 in the blend. Without --blend, that weight is chosen by cross-validation.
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
    align = "<>>>>>" if is_graph else "<>>>>"  # Only a graph has the AUC column.
    print_table((row[: len(align)] for row in rows), align)
    total, answered = result.total, result.answered
    if is_graph:
        print(
            f"{total:,} hidden edges; {answered:,} of them have both nodes in the model's "
            "vocabulary, which includes any untrained nodes."
        )
    else:
        print(
            f"{total:,} hidden events; the model knows the item and some of its history for "
            f"{answered:,} of them."
        )
    print(result.verdict)
