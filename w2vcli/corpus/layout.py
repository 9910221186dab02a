"""Checks whether a new corpus is a table with the columns that a model was trained on.

A model stores its column settings, such as `field` and `group_by`. When the model is used with a
new corpus, for example to continue training or to evaluate, those settings are reused only if the
new corpus is a table too.
"""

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
    """Returns what kind of table the corpus is, judging by the start of its first file.

    A file with a table's extension, such as .csv, counts as a table even if it lacks the column
    `field`. Reading the file then fails with an error that names the missing column, instead of
    treating the file as plain text.

    Args:
        field: A column that a delimited table is expected to have in its header.
        reading: Supplies the encoding, `include`, and the `columns` of a table with no header.

    Returns:
        "named" for a format that always names its fields (Parquet, JSON Lines, a data frame),
            "delimited" for CSV or TSV, or None if the corpus is not a matching table.
    """
    if any(isinstance(source, Frames) for source in sources):
        return "named"
    head = first_bytes(sources, reading.include)
    text = re.sub("\r\n?", "\n", head.decode(reading.decoding.encoding, "replace")).lstrip(BOM)
    if head.startswith(PARQUET) or JSON_LINES.match(text.lstrip()):
        return "named"
    dialect = dialect_of(text, "", Hints([field], reading.columns))
    fits = bool(places_of(field, dialect.header or ()))
    # A table with no header is recognised by its number of columns. With spaces as the delimiter,
    # more rows are required, because a few sentences may have that many words by chance.
    if len(reading.columns) > 1 and not fits:
        has_enough = dialect.delimiter != SPACES or len(dialect.rows) >= FEWEST_SPACED_ROWS
        fits = dialect.fit > 0.5 and has_enough
    is_named_so = any(TABLE_SUFFIX.search(source.name) for source in sources)
    return "delimited" if is_named_so or fits else None
