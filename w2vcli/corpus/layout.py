"""Tells whether a later corpus is a table with the layout that a model remembers."""

import re
from collections.abc import Sequence

from w2vcli.config.reading import Reading
from w2vcli.corpus.opening import first_bytes
from w2vcli.corpus.sources.files import AnySource
from w2vcli.corpus.table_source import JSON_LINES
from w2vcli.corpus.tables.frames import Frames
from w2vcli.files.database import PARQUET
from w2vcli.files.inputs import BOM
from w2vcli.files.tables.cells import SPACES, Hints, places_of
from w2vcli.files.tables.dialect import dialect_of

TABLE_SUFFIX = re.compile(r"\.(csv|tsv|(nd)?jsonl?|parquet|pq)(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
FEWEST_SPACED_ROWS = 20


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
    dialect = dialect_of(text, "", Hints([field], reading.columns))
    fits = bool(places_of(field, dialect.header or ()))
    if len(reading.columns) > 1 and not fits:  # A few sentences may have that many words by chance.
        has_enough = dialect.delimiter != SPACES or len(dialect.rows) >= FEWEST_SPACED_ROWS
        fits = dialect.fit > 0.5 and has_enough
    is_named_so = any(TABLE_SUFFIX.search(source.name) for source in sources)
    return "delimited" if is_named_so or fits else None
