import click

from w2vcli.cli import options
from w2vcli.cli.display import Status, print_table, to_json


@click.command("paraphrase", epilog=options.example("w2v paraphrase model.w2v royal woman"))
@options.model
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@options.count
@click.option(
    "--limit",
    default=10_000,
    type=click.IntRange(min=0),
    help="Try only the first words, as each costs a pass over the vocabulary; 0 for all.",
)
@options.common
def command(
    path: str,
    words: tuple[str, ...],
    count: int,
    limit: int,
    threads: int,
    as_json: bool,
    quiet: bool,
) -> None:
    """Find single words with the contexts of several together.

    Ranks by KL divergence, where lower is better, and shows the vector sum's answer beside it."""
    options.blas_threads(threads)
    from w2vcli.analysis.estimates import Estimates
    from w2vcli.analysis.paraphrase import near_raw_sum, paraphrases
    from w2vcli.cli.queries import listed
    from w2vcli.formats.load import load_model

    model, status = load_model(path), Status(quiet)
    rows = list(map(model.vectors().row, words))
    found = paraphrases(
        Estimates(model), rows, count, limit or None, lambda share: status.update("ranking", share)
    )
    status.clear()
    by_sum = near_raw_sum(model.vectors(), rows, count, limit or None)
    if as_json:
        print(to_json([{"query": words, "results": listed(found), "sum": listed(by_sum)}]))
        return
    lines = (
        (word, f"{divergence:.4f}", f"  {near}", f"{cosine:.4f}")
        for (word, divergence), (near, cosine) in zip(found, by_sum, strict=True)
    )
    print_table([("paraphrase", "KL", "  vector sum", "cosine"), *lines], "<><>")
