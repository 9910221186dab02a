from pathlib import Path

import click

from benchmarks import quality, scale, speed, tools
from benchmarks.harness import Bench
from benchmarks.plot import plot

SUITES = {
    "headline": speed.headline,
    "variants": speed.variants,
    "lists": speed.lists,
    "machine": speed.machine,
    "tools": tools.tools,
    "files": tools.files,
    "scale": scale.scale,
    "recipes": quality.recipes,
    "objectives": quality.objectives,
    "halves": quality.halves,
    "ranks": quality.ranks,
    "plot": plot,
}


@click.command()
@click.argument("corpus", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("suites", nargs=-1, type=click.Choice([*SUITES, "all"]))
@click.option("--quick", is_flag=True, help="A twentieth of the data and one seed: a smoke test.")
@click.option("--folder", default="build/bench", type=Path, help="For peers, files and results.")
def main(corpus: Path, suites: tuple[str, ...], quick: bool, folder: Path) -> None:
    """Time w2v beside its peers on a plain-text CORPUS. The default suite is headline."""
    bench = Bench(corpus, folder, quick)
    for name in SUITES if "all" in suites else suites or ["headline"]:
        bench.report(name, SUITES[name](bench))


main()
