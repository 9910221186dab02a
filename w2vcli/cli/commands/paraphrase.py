import click

from w2vcli.cli import options
from w2vcli.cli.display import listed, print_table, to_json
from w2vcli.config.settings import PARAPHRASE_LIMIT


@click.command("paraphrase", epilog=options.example("w2v paraphrase model.w2v royal woman"))
@options.model
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@options.count
@click.option(
    "--limit",
    default=PARAPHRASE_LIMIT,
    type=click.IntRange(min=0),
    help="Try only this many of the first words; 0 for all. Each costs a pass over all words.",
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
    """Find the word that best stands for several together.

    Words are ranked by the KL divergence of their contexts, where lower is better. The words
    nearest to the sum of the vectors are shown beside them.
    """
    from w2vcli.api.load import load_model

    found, by_sum = load_model(path).paraphrase(
        *words, n=count, limit=limit, threads=threads, progress=not quiet
    )
    if as_json:
        print(to_json([{"query": words, "results": listed(found), "sum": listed(by_sum)}]))
        return
    lines = (
        (word, f"{divergence:.4f}", f"  {near}", f"{cosine:.4f}")
        for (word, divergence), (near, cosine) in zip(found, by_sum, strict=True)
    )
    print_table([("paraphrase", "KL", "  vector sum", "cosine"), *lines], "<><>")
