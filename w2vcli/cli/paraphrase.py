import click

from w2vcli.cli import options
from w2vcli.cli.answers import listed
from w2vcli.cli.display import print_table, to_json
from w2vcli.settings import PARAPHRASE_LIMIT


@click.command("paraphrase", epilog=options.example("w2v paraphrase model.w2v royal woman"))
@options.model
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@options.count
@click.option(
    "--limit",
    default=PARAPHRASE_LIMIT,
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
    from w2vcli.api.load import model_from

    found, by_sum = model_from(path).paraphrase(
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
