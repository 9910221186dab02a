from typing import Any

import click

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.subcommand import Summary, subcommand
from w2vcli.config.defaults import DTYPES


@subcommand(
    "w2v embed model.w2v titles.txt -o titles.npy",
    "w2v embed model.w2v articles/ -o articles.parquet",
    "w2v embed model.w2v papers.jsonl --field abstract --id doi -o papers.bin",
)
@options.model
@options.corpus
@options.outputs
@options.output_format
@click.option("--dtype", type=click.Choice(DTYPES[:2]), help="The type of a tensor's values.")
@options.switch("--normalize", "Scale each row to length 1, as an index by inner product needs.")
@options.record_id
@options.documents
@options.corpus_options
def command(corpus: tuple[str, ...], **keywords: Any) -> Summary:
    """Write a vector for each line or record, or for each file of a folder.

    It is a mean of the words' vectors, in which rare words weigh more. Row n belongs to record n,
    and is zeros if that has no known word. MODEL may be any file of vectors.
    """
    options.blas_threads(1)
    result = w2vcli.embed(corpus=options.files(corpus), **keywords)
    return {"records": len(result), "empty": len(result.empty), "size": result.size}
