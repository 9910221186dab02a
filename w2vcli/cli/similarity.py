import dataclasses

import click

from w2vcli.cli import options
from w2vcli.cli.display import print_table, to_json
from w2vcli.errors import W2VError
from w2vcli.settings import Decoding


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
    options.blas_threads(threads)
    if pairs:
        _score(path, pairs, case_sensitive, decoding, as_json)
    else:
        _compare(path, words[0], words[1], decoding, as_json)


def _compare(path: str, first: str, second: str, decoding: Decoding, as_json: bool) -> None:
    from w2vcli.analysis.estimates import Estimates
    from w2vcli.analysis.similarity import cosine
    from w2vcli.formats.load import load

    loaded = load(path, decoding)
    a, b = loaded.vectors.row(first), loaded.vectors.row(second)
    figures = {"cosine": cosine(loaded.vectors, a, b)}
    rows = [("cosine", f"{figures['cosine']:.4f}", "")]
    if loaded.model:
        figures["pmi"], figures["conditional"] = Estimates(loaded.model).of_pair(a, b)
        caveat = "; rough, as CBOW is not trained on pairs" * loaded.model.settings.cbow
        rows += [
            ("PMI", f"{figures['pmi']:.4f}", f"natural log; 0 is chance{caveat}"),
            (f"P({second}|{first})", f"{figures['conditional']:.4g}", "in a training window"),
        ]
    if as_json:
        print(to_json({"query": [first, second]} | figures))
    else:
        print_table(rows, "<><")


def _score(path: str, pairs: str, case_sensitive: bool, decoding: Decoding, as_json: bool) -> None:
    from w2vcli.analysis.similarity import evaluate_pairs
    from w2vcli.formats.load import load_vectors
    from w2vcli.formats.testsets import read_pairs

    scored = read_pairs(pairs, decoding)
    fold = str if case_sensitive else str.upper
    score = evaluate_pairs(load_vectors(path, decoding), scored, fold)
    answered = f"{score.answered} of {score.total}"
    if score.answered < 2:
        raise W2VError(f"answered {answered} pairs, too few to correlate: {path} lacks their words")
    if as_json:
        print(to_json(dataclasses.asdict(score)))
    else:
        figures = [("Spearman", f"{score.spearman:.4f}"), ("Pearson", f"{score.pearson:.4f}")]
        print_table([*figures, ("answered", f"{answered} pairs")], "<<")
