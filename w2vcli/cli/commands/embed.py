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
@click.option(
    "--dtype", type=click.Choice(DTYPES[:2]), help="The data type of a .npy or .safetensors output."
)
@options.switch(
    "--normalize", "Scale each vector to length 1, so that an inner-product index ranks by cosine."
)
@options.record_id
@options.documents
@options.corpus_options
def command(corpus: tuple[str, ...], **keywords: Any) -> Summary:
    """Write a vector for each document of a corpus.

    A document is a line of text, a record of a table, or a file in a folder or an archive. Its
    vector is a weighted mean of its words' vectors, in which rare words weigh more (SIF weighting).
    Row n of the output belongs to document n, and is all zeros if that document has no known word.

    MODEL is a model or any vector file.
    """
    options.blas_threads(1)
    result = w2vcli.embed(corpus=options.files(corpus), **keywords)
    return {"records": len(result), "empty": len(result.empty), "size": result.size}
