from typing import Any

import click

from w2vcli.cli import options
from w2vcli.cli.display import listed, print_table, to_json
from w2vcli.cli.subcommand import subcommand
from w2vcli.config.defaults import PARAPHRASE_LIMIT


@subcommand("w2v paraphrase model.w2v royal woman")
@options.model
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@options.count
@click.option(
    "--limit",
    default=PARAPHRASE_LIMIT,
    type=options.NATURAL,
    help="Try only this many of the first words; 0 for all. Each costs a pass over all words.",
)
def command(model: str, words: tuple[str, ...], as_json: bool, **keywords: Any) -> None:
    """Find the word that best stands for several together.

    Words are ranked by the KL divergence of their contexts, where lower is better. The words
    nearest to the sum of the vectors are shown beside them.
    """
    from w2vcli.api.load import model_of

    found, by_sum = model_of(model).paraphrase(*words, **keywords)
    if as_json:
        print(to_json([{"query": words, "results": listed(found), "sum": listed(by_sum)}]))
        return
    lines = (
        (word, f"{divergence:.4f}", f"  {near}", f"{cosine:.4f}")
        for (word, divergence), (near, cosine) in zip(found, by_sum, strict=True)
    )
    print_table([("paraphrase", "KL", "  vector sum", "cosine"), *lines], "<><>")
