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
@options.threads
@options.as_json
@options.quiet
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
    from w2vcli.analysis.neighbors import ranking
    from w2vcli.analysis.paraphrase import paraphrases
    from w2vcli.cli.queries import listed
    from w2vcli.formats.load import load_model
    from w2vcli.vectors import normalize

    model, status = load_model(path), Status(quiet)
    rows = list(map(model.vectors().row, words))
    found = paraphrases(
        Estimates(model), rows, count, limit or None, lambda share: status.update("ranking", share)
    )
    status.clear()
    total = normalize(model.inputs[rows].sum(axis=0, keepdims=True))[0]
    cosines = normalize(model.inputs[: limit or None]) @ total
    by_sum = ranking(model.words, cosines, count, [row for row in rows if row < len(cosines)])
    if as_json:
        print(to_json([{"query": words, "results": listed(found), "sum": listed(by_sum)}]))
        return
    lines = (
        (word, f"{divergence:.4f}", f"  {near}", f"{cosine:.4f}")
        for (word, divergence), (near, cosine) in zip(found, by_sum, strict=True)
    )
    print_table([("paraphrase", "KL", "  vector sum", "cosine"), *lines], "<><>")
