from typing import Any

import click

from w2vcli.cli import options
from w2vcli.cli.display import Answer, print_answers, print_predictions


@click.command(
    "predict",
    epilog=options.example(
        "w2v predict items.w2v 1007 2311",
        "w2v predict items.w2v --corpus events.csv --candidates in-stock.txt > next.tsv",
    ),
)
@options.model
@click.argument("words", metavar="[WORD]...", nargs=-1)
@options.count
@click.option(
    "--corpus",
    multiple=True,
    type=options.PATH,
    metavar="CORPUS...",
    help="Take each sentence as a history.",
)
@click.option("--all", "everything", is_flag=True, help="Take each word as a history.")
@options.candidates
@options.case_sensitive
@click.option("--keep-seen", is_flag=True, help="Allow answers that are in the history.")
@options.decay
@click.option(
    "--fallback", is_flag=True, help="Give the most frequent items to a history with no known item."
)
@options.record_id
@options.corpus_options
@options.common
def command(
    path: str,
    words: tuple[str, ...],
    count: int,
    corpus: tuple[str, ...],
    everything: bool,
    candidates: str | None,
    case_sensitive: bool,
    id: str | None,
    corpus_options: dict[str, Any],
    as_json: bool,
    quiet: bool,
    **rules: Any,
) -> None:
    """List what is likeliest to come next, by the model's own probability.

    The words are one history, oldest first. With none, reads a history a line from standard input.
    --corpus and --all print tab-separated lines of id, word and probability."""
    if corpus:  # Click gives --corpus one value, and takes the further files for words.
        corpus, words = corpus + words, ()
    if everything and (words or corpus):
        raise click.UsageError("give words, --corpus or --all, but only one of them")
    if everything and rules.get("fallback"):
        raise click.UsageError("--fallback has no use with --all, where every history is known")
    given = corpus_options | options.only_given(id=id)
    for name in given.keys() - {"encoding", "errors", "separator"}:
        options.needs(f"--{name.replace('_', '-')}", True, "--corpus", corpus)
    options.one_stdin(path, candidates, *corpus, None if words or corpus or everything else "-")
    if corpus or everything:
        options.blas_threads(1)  # Each of our threads makes matrix products of its own.
    from w2vcli.api.load import load_model
    from w2vcli.api.objects.word_vectors import unwrap
    from w2vcli.api.shared.corpus_options import CorpusOptions
    from w2vcli.cli import queries
    from w2vcli.corpus.text.tokenizers import tokens_of

    checked = CorpusOptions(corpus_options)
    model = load_model(path, "predict", checked.decoding)
    rules["n"] = count
    if candidates:
        rules["candidates"] = model.select(
            candidates, case_sensitive=case_sensitive, progress=not quiet, **vars(checked.decoding)
        )

    def answer(line: str) -> Answer:
        if line in model:
            history = [line]
        elif gap := reading.separator or ("\t" if "\t" in line else None):
            history = [part for part in map(str.strip, line.split(gap)) if part]
        else:
            history = line.split() if reading.tokenize == "whitespace" else tokens_of(line, reading)
        return history, model.predict(history, **rules)

    if corpus or everything:
        sources = options.files(corpus) if corpus else None
        given = given if corpus else {}  # The encoding was that of the model and the candidates.
        table = model.prediction_table(sources, progress=not quiet, **rules, **given)
        print_predictions(table, as_json)
    elif words:
        print_answers([(words, model.predict(words, **rules))], "json" if as_json else "table")
    else:
        reading = checked.reading(unwrap(model).vectors.reading)
        answers = queries.answer_each(queries.typed_lines("history> ", checked.decoding), answer)
        print_answers(answers, "json" if as_json else "titled")
