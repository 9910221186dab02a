"""The file of words that stands beside a .npy or a .safetensors, and the digest that ties the two.

A matrix that w2v writes holds the digest of its words. So loading can tell when the file of words
has been replaced, even by a list of the same length.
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
    """Returns the digest of a file of words. A BOM and the kind of line end do not count."""
    lines = b"".join(chunks).removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    return hashlib.sha256(lines.removesuffix(b"\n")).hexdigest()[:DIGEST_LENGTH]


def path_beside(matrix: Opened, kind: str) -> str:
    """Returns the path of a matrix's words, or refuses a matrix that has none."""
    if not os.path.isfile(path := split_suffix(matrix.name)[0] + WORDS_SUFFIX):
        raise W2VError(
            f"{matrix.name} is {kind}, which has no words; put them into {path}, a word a line, "
            "or give both to w2vcli.from_arrays"
        )
    return path


def read(path: str, matrix: Opened, rows: int, stored_digest: str | None) -> list[str]:
    """Returns the words of a matrix. A matrix that another program wrote has no digest."""
    chunks = list(read_chunks(path))
    words = "".join(decode(chunks, path, matrix.decoding)).removesuffix("\n").split("\n")
    if len(words) != rows:
        raise W2VError(f"{matrix.name} has {rows:,} rows, but {path} has {len(words):,} words")
    if stored_digest and (found := digest(chunks)) != stored_digest:
        # The name has both digests, so it approves only this list, and only for this matrix's rows.
        approval = f"{path}.{digest([f'{stored_digest}{found}'.encode()])}.ok"
        if not os.path.exists(approval):
            raise W2VError(
                f"{path} is not the list of words that {matrix.name} was written with; write both "
                "files again. If you edited the list on purpose, and each line still names its "
                f"row, accept the list with: touch {shlex.quote(approval)}"
            )
    return words
