from typing import Any

import w2vcli
from w2vcli.cli import options
from w2vcli.cli.subcommand import Summary, subcommand
from w2vcli.config.export_options import ExportOptions


@subcommand(
    "w2v export model.w2v -o vectors.bin",
    "w2v export vectors.bin --top 10000 --format projector -o projector/",
    "w2v export model.w2v --top 30000 --dtype int8 -o small.w2v",
    "w2v export model.w2v --format model2vec --dtype float16 -o embedder",
)
@options.vectors
@options.outputs
@options.output_format
@options.declared(ExportOptions)
@options.decoding
def command(**keywords: Any) -> Summary:
    """Convert vectors to another format, or shrink or transform them.

    VECTORS is a vector or model file. With --top, --size, --buckets or --dtype, a .w2v output is a
    small model, which keeps only what queries such as 'w2v neighbors' need.

    In this command, --encoding also applies to VECTORS, so you can use it to convert a vector file
    to UTF-8.
    """
    from w2vcli.formats.save import Output

    vectors = w2vcli.export(**keywords)
    format = Output.all_named(keywords["output"], keywords["format"])[0].format
    return {"vocab_size": len(vectors), "size": vectors.size, "format": format}
