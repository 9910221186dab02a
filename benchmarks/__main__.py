from pathlib import Path
from typing import Any

import click

from benchmarks import (
    calls,
    compare,
    contention,
    continued,
    contrast,
    cores,
    documents,
    features,
    graphs,
    items,
    morphology,
    quality,
    release,
    scale,
    speed,
    subwords,
    tools,
)
from benchmarks.harness import QUESTIONS, Bench
from benchmarks.plot import plot

SUITES = {
    "release": release.release,
    "release-others": release.release_others,
    "release-objectives": release.release_objectives,
    "release-queries": release.release_queries,
    "calls": calls.calls,
    "counting": release.counting,
    "contention": contention.contention,
    "cores": cores.cores,
    "cores-training": cores.cores_training,
    "many-threads": cores.many_threads,
    "headline": speed.headline,
    "subwords": subwords.subwords,
    "small": subwords.small,
    "tools": tools.tools,
    "scale": scale.scale,
    "presets": quality.presets,
    "morphology": morphology.beside_the_release,
    "morphology-scale": morphology.scale,
    "items": items.items,
    "features": features.features,
    "features-types": features.features_types,
    "features-scale": features.features_scale,
    "orders": items.orders,
    "graphs": graphs.graphs,
    "word-graph": graphs.word_graph,
    "links": graphs.links,
    "cosine-links": graphs.cosine_links,
    "new-nodes": graphs.new_nodes,
    "compare": compare.compare,
    "contrast": contrast.contrast,
    "contrast-planted": contrast.contrast_planted,
    "search": documents.search,
    "vote": documents.vote,
    "halves": documents.halves,
    "objectives": quality.objectives,
    "text-nights": continued.text_nights,
    "drift": continued.drift,
    "unchanged-log": continued.unchanged_log,
    "ranks": quality.ranks,
    "plot": plot,
}


@click.command()
@click.argument("corpus", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("suites", nargs=-1, type=click.Choice([*SUITES, "all"]))
@click.option("--quick", is_flag=True, help="A twentieth of the data and one seed: a smoke test.")
@click.option("--seeds", default=3, help="How many times to repeat a run.")
@click.option("--folder", default="build/bench", type=Path, help="For peers, files and results.")
@click.option("--questions", default=QUESTIONS, help="Analogies in the corpus's language.")
@click.option("--pairs", help="More scored pairs, such as of rare words.")
@click.option("--events", help="A table of `user,item` rows in time order, or with a `time`.")
@click.option("--since", help="The time from which `orders` predicts the events.")
@click.option("--graph", help="NAME-edges.csv, with `node,label` rows in NAME-labels.csv.")
@click.option("--speeches", type=Path, help="JSON Lines with `year`, `party` and `text`.")
@click.option("--collection", type=Path, help="NAME.jsonl, with judged NAME-queries.jsonl.")
@click.option("--labelled", type=Path, help="A table of `text,label` rows.")
@click.option(
    "--keep-peers", is_flag=True, help="Take the slow peers' figures from their last run."
)
def main(corpus: Path, suites: tuple[str, ...], **options: Any) -> None:
    """Time w2v beside its peers on a plain-text CORPUS. The default suite is release."""
    bench = Bench(corpus, **options)
    for name in SUITES if "all" in suites else suites or ["release"]:
        bench.report(name, SUITES[name](bench))


main()
