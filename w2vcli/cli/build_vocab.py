import click

from w2vcli.cli import options
from w2vcli.cli.display import Status, to_json
from w2vcli.settings import Reading


@click.command("build-vocab", epilog=options.example("w2v build-vocab corpus.txt -o vocab.txt"))
@options.corpus
@options.output
@options.min_count
@options.max_vocab
@options.reading
@options.common
def command(
    corpus: tuple[str, ...],
    output: str,
    min_count: int,
    max_vocab: int | None,
    reading: Reading,
    threads: int,
    as_json: bool,
    quiet: bool,
) -> None:
    """Count a corpus's words.

    CORPUS is files, folders, pipes or -, compressed or not."""
    options.one_stdout(as_json, output)
    options.blas_threads(1)
    from w2vcli.corpus.counting import CountedCorpus
    from w2vcli.corpus.sources import find_sources
    from w2vcli.files.writing import check_outputs
    from w2vcli.formats.vocabulary import write_vocabulary

    sources = find_sources(corpus)
    check_outputs([output], [source.path for source in sources])
    status = Status(quiet)
    counts = CountedCorpus(sources, reading, threads, on_progress=status.reading).counts
    vocabulary = counts.require_vocabulary(min_count, max_vocab)
    write_vocabulary(output, vocabulary)
    status.line(
        f"kept {len(vocabulary):,} of {len(counts.table):,} words, from {counts.tokens:,} tokens"
    )
    if as_json:
        print(to_json({"vocab_size": len(vocabulary), "tokens": int(vocabulary.counts.sum())}))
