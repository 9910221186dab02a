"""Tells whether a later corpus is a table with the layout that a model remembers."""

import re
from collections.abc import Sequence

from w2vcli.config.reading import Reading
from w2vcli.corpus.opening import first_bytes
from w2vcli.corpus.sources.files import AnySource
from w2vcli.corpus.table_source import JSON_LINES
from w2vcli.corpus.tables.frames import Frames
from w2vcli.corpus.tables.header import fits_layout
from w2vcli.files.database import PARQUET
from w2vcli.files.inputs import BOM

TABLE_SUFFIX = re.compile(r"\.(csv|tsv|(nd)?jsonl?|parquet|pq)(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)


def table_kind(sources: Sequence[AnySource], field: str, reading: Reading) -> str | None:
    """Returns "named" for a kind of table that always names its fields, "delimited", or None.

    The content decides. A file that does not fit, but is named as a table, is still read as one,
    so that the error says what it lacks.
    """
    if any(isinstance(source, Frames) for source in sources):
        return "named"
    head = first_bytes(sources, reading.include)
    text = re.sub("\r\n?", "\n", head.decode(reading.decoding.encoding, "replace")).lstrip(BOM)
    if head.startswith(PARQUET) or JSON_LINES.match(text.lstrip()):
        return "named"
    is_named_so = any(TABLE_SUFFIX.search(source.name) for source in sources)
    return "delimited" if is_named_so or fits_layout(text, field, reading.columns) else None
