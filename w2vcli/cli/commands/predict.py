from typing import Any

import click

from w2vcli.cli import options
from w2vcli.cli.display import Answer, print_answers, print_predictions
from w2vcli.cli.subcommand import given, one_stdin, subcommand
from w2vcli.config.reading import SHARED_OPTIONS
from w2vcli.config.settings import EDGE_LAYOUT


@subcommand(
    "w2v predict items.w2v 1007 2311",
    "w2v predict films.w2v user:7 --edges ratings.csv",
    "w2v predict items.w2v --corpus events.csv --candidates in-stock.txt > next.tsv",
)
@options.model
@options.words
@options.count
@click.option(
    "--corpus",
    multiple=True,
    type=options.INPUT,
    help="Predict for each sentence of this corpus, or for each node of this edge list. May "
    "be repeated.",
)
@click.option(
    "--edges",
    multiple=True,
    type=options.INPUT,
    help="A graph's known edges, which are left out of the results. May be repeated.",
)
@options.switch(
    "--all", "Predict for every item or node in the vocabulary, with that one item as the history."
)
@options.candidates
@options.exclude
@options.case_sensitive
@options.switch("--keep-seen", "Allow results that are already in the history.")
@options.decay
@options.switch(
    "--fallback", "If the model knows no item of a history, recommend the most frequent items."
)
@options.blend
@options.record_id
@options.edge_layout
@options.corpus_options
def command(
    model: str, words: tuple[str, ...], corpus: tuple[str, ...], as_json: bool, **keywords: Any
) -> None:
    """Predict the next item of a history, or a node's new links.

    The WORDs are one history, such as a user's purchases, oldest first. Results are ranked by the
    model's probability. With no words, reads one history per line from standard input. --corpus and
    --all print tab-separated lines of id, word and probability.

    For link prediction with a graph model, give the known edges. With --edges, each WORD is a node,
    and gets its own list of the likeliest new links. With --corpus, every node of the edge list
    gets such a list.
    """
    everything, edges = keywords.pop("all"), keywords.pop("edges")
    if edges and corpus:
        raise click.UsageError("give the edges with either --edges or --corpus, but not both")
    for name in filter(given, ("decay", "id") if edges else ()):
        raise click.UsageError(f"--{name} is for sentences, and not for --edges")
    if corpus:  # In `--corpus a b`, Click parses `b` as a word, but it is a corpus file too.
        one_stdin(queries_too="-" in words)
        corpus, words = corpus + words, ()
    if everything and (words or corpus):
        raise click.UsageError("give words, --corpus or --all, but only one of them")
    if everything and not edges and keywords["fallback"]:
        raise click.UsageError("--fallback has no use with --all, which queries only known items")
    for_corpus = {*SHARED_OPTIONS, *EDGE_LAYOUT, "id", "blend"} - {"separator"}
    for name in filter(given, () if corpus or edges else for_corpus):
        raise click.UsageError(f"--{name.replace('_', '-')} needs --corpus")
    one_stdin(queries_too=not (words or corpus or everything))
    if corpus or everything:
        options.blas_threads(1)  # Each worker thread multiplies its own matrices.

    from w2vcli.analysis.lookup import line_splitter
    from w2vcli.api.load import model_of, vectors_of
    from w2vcli.api.shared.corpus_options import CorpusOptions
    from w2vcli.cli import queries

    excluded = queries.excluded(keywords)
    checked = CorpusOptions(keywords)
    loaded = model_of(model, "predict", checked.decoding)
    if edges and not loaded.settings.graph:
        raise click.UsageError("--edges needs the model of a graph, trained with --graph")
    if corpus or (edges and everything):
        table = loaded.prediction_table(
            options.files(corpus or edges), exclude=excluded, **keywords
        )
        print_predictions(table, as_json)
        return
    if edges:
        del keywords["decay"], keywords["id"]
        new_links = loaded.link_predictor(options.files(edges), exclude=excluded, **keywords)
        if len(words) == 1:
            print_answers([(words, new_links(words[0]))], "json" if as_json else "table")
            return
        nodes = words or queries.typed_lines("node> ", keywords)
        links = queries.answer_each(nodes, lambda node: ([node], new_links(node)))
        print_answers(links, "json" if as_json else "titled")
        return
    keywords["candidates"] = queries.selected(loaded, keywords["candidates"], keywords)
    rules = {
        k: keywords[k] for k in ("n", "candidates", "keep_seen", "decay", "fallback", "threads")
    }
    rules["exclude"] = excluded

    def answer(line: str) -> Answer:
        history = [line] if line in loaded else split(line)
        return history, loaded.predict(history, **rules)

    if everything:
        print_predictions(loaded.prediction_table(progress=keywords["progress"], **rules), as_json)
    elif words:
        print_answers([(words, loaded.predict(words, **rules))], "json" if as_json else "table")
    else:
        split = line_splitter(checked.reading(vectors_of(loaded).reading))
        answers = queries.answer_each(queries.typed_lines("history> ", keywords), answer)
        print_answers(answers, "json" if as_json else "titled")
