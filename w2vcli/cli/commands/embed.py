from typing import Any

import click

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.display import to_json


@click.command(
    "embed",
    epilog=options.example(
        "w2v embed model.w2v titles.txt -o titles.npy",
        "w2v embed model.w2v papers.jsonl --field abstract --id doi -o papers.bin",
    ),
)
@options.model
@options.corpus
@options.outputs
@options.output_format
@options.record_id
@options.corpus_options
@options.common
def command(
    path: str,
    corpus: tuple[str, ...],
    outputs: tuple[str, ...],
    format: str | None,
    id: str | None,
    corpus_options: dict[str, Any],
    threads: int,
    as_json: bool,
    quiet: bool,
) -> None:
    """Write a vector for each line or record.

    It is a mean of the words' vectors, in which rare words weigh more. Row n belongs to record n,
    and is zeros if that has no known word. MODEL may be any file of vectors.
    """
    options.one_stdin(path, *corpus)
    options.one_stdout(as_json, *outputs)
    options.blas_threads(1)
    result = w2vcli.embed(
        path,
        options.files(corpus),
        outputs,
        id=id,
        format=format,
        threads=threads,
        progress=not quiet,
        **corpus_options,
    )
    if as_json:
        print(to_json({"records": len(result), "empty": len(result.empty), "size": result.size}))
