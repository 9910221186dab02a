import math

import click

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.display import print_table, to_json, unseen_among
from w2vcli.config.reading import Decoding


@click.command(
    "similarity",
    epilog=options.example(
        "w2v similarity model.w2v coffee tea", "w2v similarity vectors.bin --pairs simlex999.txt"
    ),
)
@options.vectors
@click.argument("words", metavar="[A B]", nargs=-1)
@click.option("--pairs", type=options.PATH, help="Score a file of 'A B score' lines.")
@options.case_sensitive
@options.decoding
@options.common
def command(
    path: str,
    words: tuple[str, ...],
    pairs: str | None,
    case_sensitive: bool,
    decoding: Decoding,
    threads: int,
    as_json: bool,
    quiet: bool,
) -> None:
    """Compare two words, or score a set of pairs.

    For a model file, two words also get the model's estimates of their PMI and of P(B|A)."""
    if len(words) != (0 if pairs else 2):
        raise click.UsageError("give two words, or --pairs")
    options.one_stdin(path, pairs)
    vectors = w2vcli.load(path, vectors_only=bool(pairs), **vars(decoding))
    if pairs:
        score = vectors.score_pairs(pairs, case_sensitive=case_sensitive, **vars(decoding))
        figures = vars(score)
        rows = [
            ("Spearman", f"{score.spearman:.4f}"),
            ("Pearson", f"{score.pearson:.4f}"),
            ("answered", f"{score.answered} of {score.total} pairs"),
        ]
        return print(to_json(figures)) if as_json else print_table(rows, "<<")

    a, b = words
    figures = {"query": words, "cosine": vectors.similarity(a, b), **unseen_among(words, vectors)}
    table = [("cosine", f"{figures['cosine']:.4f}", "")]
    if isinstance(vectors, w2vcli.TrainedModel):
        figures |= vectors.estimate(a, b, threads=threads)._asdict()
        caveat = "; rough, as CBOW is not trained on pairs" if vectors.settings.cbow else ""
        where = "as the next item" if vectors.settings.next_epochs else "in a training window"
        table += [
            ("PMI", f"{figures['pmi']:.4f}", f"natural log; 0 is chance{caveat}"),
            (f"P({b}|{a})", f"{figures['conditional']:.4g}", where),
        ]
        if math.isnan(figures["pmi"]):
            table[1:] = [("PMI", "-", "the model's text lacks one of the words")]
    return print(to_json(figures)) if as_json else print_table(table, "<><")
