from typing import Any

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.display import (
    to_json,
)
from w2vcli.cli.subcommand import subcommand
from w2vcli.config.run_options import RunOptions


@subcommand("w2v build-vocab corpus.txt -o vocab.txt")
@options.corpus
@options.output
@options.min_count
@options.declared(RunOptions, only=["max_vocab"])
@options.corpus_options
def command(corpus: tuple[str, ...], as_json: bool, **keywords: Any) -> None:
    """Count a corpus's words.

    CORPUS is files, folders, archives, pipes or -, compressed or not."""
    options.blas_threads(1)
    vocabulary = w2vcli.build_vocab(options.files(corpus), **keywords)
    if as_json:
        print(to_json({"vocab_size": len(vocabulary), "tokens": int(vocabulary.counts.sum())}))
