from typing import Any

import click

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.display import to_json


@click.command("build-vocab", epilog=options.example("w2v build-vocab corpus.txt -o vocab.txt"))
@options.corpus
@options.output
@options.min_count
@options.max_vocab
@options.corpus_options
@options.common
def command(
    corpus: tuple[str, ...],
    output: str,
    min_count: int,
    max_vocab: int | None,
    corpus_options: dict[str, Any],
    threads: int,
    as_json: bool,
    quiet: bool,
) -> None:
    """Count a corpus's words.

    CORPUS is files, folders, archives, pipes or -, compressed or not."""
    options.one_stdout(as_json, output)
    options.blas_threads(1)
    vocabulary = w2vcli.build_vocab(
        options.files(corpus),
        output,
        min_count=min_count,
        max_vocab=max_vocab,
        threads=threads,
        progress=not quiet,
        **corpus_options,
    )
    if as_json:
        print(to_json({"vocab_size": len(vocabulary), "tokens": int(vocabulary.counts.sum())}))
