from typing import Any

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.subcommand import Summary, subcommand
from w2vcli.config.run_options import RunOptions


@subcommand("w2v build-vocab corpus.txt -o vocab.txt")
@options.corpus
@options.output
@options.min_count
@options.declared(RunOptions, only=["max_vocab"])
@options.vocabulary_options
def command(corpus: tuple[str, ...], **keywords: Any) -> Summary:
    """Count the words of a corpus, and write its vocabulary.

    CORPUS is one or more files, folders, archives or pipes, or - for standard input. Files may be
    compressed. The output has a 'word count' line for each word, and 'w2v train --vocab' can read
    it.
    """
    options.blas_threads(1)
    vocabulary = w2vcli.build_vocab(options.files(corpus), **keywords)
    return {"vocab_size": len(vocabulary), "tokens": int(vocabulary.counts.sum())}
