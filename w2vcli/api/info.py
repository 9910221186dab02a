"""Describes vectors or a model."""

import os
from typing import Any

from w2vcli.analysis.queries.inspection import describe
from w2vcli.api.load import VectorsOrPath
from w2vcli.api.objects.word_vectors import WordVectors, unwrap
from w2vcli.api.shared.arguments import documented
from w2vcli.config.reading import Decoding
from w2vcli.formats.load import load_as_is


@documented()
def info(
    vectors: VectorsOrPath, *, encoding: str = "utf-8", errors: str = "strict"
) -> dict[str, Any]:
    """Describes vectors or a model.

    Unlike `load`, this accepts a file with NaN or infinite values, and counts the rows that have
    them.

    Args:
        encoding: The encoding of the words in the file.

    Returns:
        A dict with the keys of `w2v info --json`. It always has `format`, `vocab_size` and `size`;
        the counts `zero_rows`, `duplicate_rows` and `nonfinite_rows`; and `examples`, with a few
        words of each such kind. A model adds keys such as `settings`, `tokens` and `loss`.

    Raises:
        SettingsError: `encoding` or `errors` is invalid.
        FileNotFoundError: The file does not exist.
        OSError: The operating system cannot open the file for another reason.
        W2VError: The file is malformed.
    """
    if isinstance(vectors, WordVectors):
        return describe(unwrap(vectors))
    decoding = Decoding(encoding, errors)
    decoding = decoding.for_own_files if decoding.is_utf8 else decoding
    return describe(load_as_is(os.fspath(vectors), decoding, inputs_only=True, mapped=True))
