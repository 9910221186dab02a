import math
from typing import Any

import click

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.display import print_table, to_json, unseen_among
from w2vcli.cli.subcommand import subcommand


@subcommand(
    "w2v similarity model.w2v coffee tea", "w2v similarity vectors.bin --pairs simlex999.txt"
)
@click.argument("path", metavar="VECTORS", type=options.INPUT)
@click.argument("words", metavar="[A B]", nargs=-1)
@click.option(
    "--pairs",
    type=options.INPUT,
    help="Report the Spearman and Pearson correlations on this test set, which has 'A B "
    "score' on each line.",
)
@options.case_sensitive
@options.decoding
def command(
    path: str, words: tuple[str, ...], threads: int, as_json: bool, progress: bool, **keywords: Any
) -> None:
    """Print the cosine similarity of two words, or score a test set.

    VECTORS is a vector or model file. For a model file, also prints the model's estimates of the
    two words' pointwise mutual information (PMI) and of the probability P(B|A).
    """
    if len(words) != (0 if keywords["pairs"] else 2):
        raise click.UsageError("give two words, or --pairs")

    from w2vcli.cli import queries

    vectors = queries.open_vectors(path, keywords, whole=bool(words))
    if not words:
        score = vectors.score_pairs(**keywords)
        figures = vars(score)
        rows = [
            ("Spearman", f"{score.spearman:.4f}"),
            ("Pearson", f"{score.pearson:.4f}"),
            ("answered", f"{score.answered} of {score.total} pairs"),
        ]
        if score.unseen:
            own = f"{score.spearman_in_vocabulary:.4f} on {score.answered - score.unseen} pairs"
            rows.append(("Spearman, in-vocabulary", own))
        return print(to_json(figures)) if as_json else print_table(rows, "<<")

    a, b = words
    figures = {"query": words, "cosine": vectors.similarity(a, b), **unseen_among(words, vectors)}
    table = [("cosine", f"{figures['cosine']:.4f}", "")]
    if isinstance(vectors, w2vcli.TrainedModel) and not vectors.settings.traits.compares_texts:
        figures |= vectors.estimate(a, b, threads=threads)._asdict()
        caveat = (
            "; approximate, because CBOW averages its contexts" if vectors.settings.cbow else ""
        )
        where = "as the next item" if vectors.settings.next_epochs else "in a training window"
        table += [
            ("PMI", f"{figures['pmi']:.4f}", f"natural log; 0 is chance{caveat}"),
            (f"P({b}|{a})", f"{figures['conditional']:.4g}", where),
        ]
        if math.isnan(figures["pmi"]):
            table[1:] = [("PMI", "-", "a word is out-of-vocabulary or not in the training text")]
    return print(to_json(figures)) if as_json else print_table(table, "<><")
