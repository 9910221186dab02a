"""The words file: NAME.words.txt, which lists the words of NAME.npy or NAME.safetensors.

A matrix that w2v writes contains a digest (a hash) of its words. So loading can tell when the words
file has been replaced, even by a list of the same length.
"""

import codecs
import hashlib
import os
import shlex
from collections.abc import Iterable

from w2vcli.errors import W2VError
from w2vcli.files.inputs import decode, read_chunks, split_suffix
from w2vcli.formats.opened import Opened
from w2vcli.formats.registry import WORDS_SUFFIX

DIGEST_LENGTH = 16


def digest(chunks: Iterable[bytes]) -> str:
    """Returns the digest of a words file's bytes, ignoring a BOM, CRLF and a final line feed."""
    lines = b"".join(chunks).removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    return hashlib.sha256(lines.removesuffix(b"\n")).hexdigest()[:DIGEST_LENGTH]


def path_beside(matrix: Opened, kind: str) -> str:
    """Returns the path of a matrix file's words file.

    Args:
        matrix: The open matrix file.
        kind: What to call the matrix in an error message, such as "a NumPy array".

    Raises:
        W2VError: The words file does not exist.
    """
    if not os.path.isfile(path := split_suffix(matrix.name)[0] + WORDS_SUFFIX):
        raise W2VError(
            f"{matrix.name} is {kind}, which has no words; list the words in {path}, one on each "
            "line, or pass the words and the matrix to w2vcli.from_arrays"
        )
    return path


def read(path: str, matrix: Opened, rows: int, stored_digest: str | None) -> list[str]:
    """Reads a words file, checks that it belongs to the matrix, and returns the words.

    Args:
        path: The words file.
        matrix: The open matrix file.
        rows: The number of rows in the matrix.
        stored_digest: The digest in the matrix file, or None if another program wrote that file.

    Raises:
        W2VError: The number of words differs from `rows`, or the digest differs and the user has
            not approved the edited list by creating an `.ok` file.
    """
    chunks = list(read_chunks(path))
    words = "".join(decode(chunks, path, matrix.decoding)).removesuffix("\n").split("\n")
    if len(words) != rows:
        raise W2VError(f"{matrix.name} has {rows:,} rows, but {path} has {len(words):,} words")
    if stored_digest and (found := digest(chunks)) != stored_digest:
        # The name of the .ok file depends on the digests of both the original list and the edited
        # list. So the approval is no longer valid if either list changes.
        approval = f"{path}.{digest([f'{stored_digest}{found}'.encode()])}.ok"
        if not os.path.exists(approval):
            raise W2VError(
                f"{path} is not the list of words that {matrix.name} was written with; write both "
                "files again. If you edited the list on purpose, and each line still names its "
                f"row, accept the list with: touch {shlex.quote(approval)}"
            )
    return words
