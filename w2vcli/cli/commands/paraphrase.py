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
    help="Try only this many words from the start of the vocabulary; 0 tries all words. Each "
    "candidate costs a pass over the whole vocabulary.",
)
def command(model: str, words: tuple[str, ...], as_json: bool, **keywords: Any) -> None:
    """Find the single word that best paraphrases several words.

    Candidates are ranked by the KL divergence between their distribution of context words and the
    distribution that the model predicts for the WORDs together. Lower is better. For comparison,
    the words nearest to the sum of the WORDs' vectors are listed beside the candidates.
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
