"""Takes excerpts from a corpus's files, from which `first_look.py` detects the kind of text.

Files are sampled in proportion to their size, so their order does not matter. For input that can be
read only once, such as a pipe, the excerpts come from the start of the input.
"""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from w2vcli.config.reading import Reading
from w2vcli.corpus.opening import member_chooser
from w2vcli.corpus.sources.files import AnySource, FileText, Source
from w2vcli.files.archives import Entry, is_archive, listing
from w2vcli.files.inputs import chunks_of, decode, split_suffix

SAMPLE = 1 << 16  # All excerpts together have about this many characters.
SHORTEST = 1 << 12  # No excerpt is cut shorter than this.
FEWEST_DRAWS, MOST_DRAWS = 16, 256
# A corpus is normally refused only if most of it is unsuitable, for example CSV or HTML. A single
# unsuitable file is enough if it has at least ALONE_LENGTH characters, and either makes up at least
# ALONE_SHARE of the corpus or is the largest file with one of the extensions in NOT_TEXT.
ALONE_LENGTH, ALONE_SHARE = 1 << 14, 1 / 8
NOT_TEXT = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".html", ".htm", ".xml", ".srt", ".vtt"}
# Only the files in this many bytes at the start of a compressed tar archive are sampled.
LISTED_BYTES = 1 << 23


class Excerpt(NamedTuple):
    """The start of one file of a corpus.

    Attributes:
        share: The fraction of the corpus that the excerpt represents.
        is_judged_alone: Whether this file alone can cause the corpus to be refused, even if most of
            the corpus is fine.
    """

    name: str
    text: str
    share: float
    is_judged_alone: bool = False


def from_files(sources: Sequence[AnySource], reading: Reading) -> list[Excerpt] | None:
    """Returns excerpts from a sample of the files, including the files in archives.

    Returns None if `from_start` must be used instead: the corpus is a single file that is not an
    archive, is read with `field`, or has a source that is not a regular file.
    """
    files = [s for s in sources if isinstance(s, Source) and os.path.isfile(s.path)]
    if reading.field or len(files) < len(sources) or not files:
        return None
    if len(files) == 1 and not is_archive(files[0].path):
        return None
    return list(_drawn([(file, os.path.getsize(file.path)) for file in files], 1, reading))


def from_start(files: Iterator[FileText]) -> tuple[Iterator[FileText], list[Excerpt]]:
    """Takes excerpts from about the first `SAMPLE` characters of the corpus.

    Returns:
        An iterator to use in place of `files`, which still yields all of the text, and the
            excerpts.
    """
    begun, excerpts, room = [], [], SAMPLE
    for file in files:
        head, size = [], 0
        for text in file.texts:
            head.append(text)
            if (size := size + len(text)) >= room:
                break
        start = "".join(text[:SAMPLE] for text in head if isinstance(text, str))[:SAMPLE]
        begun.append(file._replace(texts=chain(head, file.texts)))
        excerpts.append(Excerpt(file.name, start, size / SAMPLE))
        if (room := room - size) <= 0:
            break
    return chain(begun, files), excerpts


def _drawn(
    files: Sequence[tuple[Source | Entry, int]], whole: float, reading: Reading
) -> Iterator[Excerpt]:
    """Yields excerpts from a sample of the files.

    Args:
        files: Pairs of a file and its size in bytes.
        whole: The fraction of the corpus that these files make up together.
    """
    if not files:
        return
    files = sorted(files, key=lambda file: (file[1], file[0].name))
    sizes = np.array([size for _, size in files]) + 1
    named = {split_suffix(file.name)[1].lower(): at for at, (file, _) in enumerate(files)}
    suspects = {named[suffix] for suffix in NOT_TEXT & named.keys()}
    weights = Counter(dict.fromkeys(suspects, 0))
    if are_few := len(files) <= FEWEST_DRAWS:
        weights.update(dict(enumerate(sizes.tolist())))
    else:  # Small files give short excerpts, so more of them are drawn.
        draws = np.clip(whole * SAMPLE // sizes.mean(), FEWEST_DRAWS, MOST_DRAWS)
        places = (np.arange(draws) + 0.5) * sizes.sum() / draws
        weights.update(sizes.cumsum().searchsorted(places).tolist())
    texts = {at: _first_text(files[at][0], reading) for at in sorted(weights)}
    if are_few:  # A compressed file holds more text than its size on disk suggests.
        weights |= {at: len(text or "") for at, text in texts.items()}
    for at, text in texts.items():
        file, share = files[at][0], whole * weights[at] / weights.total()
        if text is None:
            assert isinstance(file, Source)
            with listing(file.path, member_chooser(file, reading.include), LISTED_BYTES) as entries:
                yield from _drawn([(entry, entry.size) for entry in entries], share, reading)
            continue
        is_alone = len(text) >= ALONE_LENGTH and (share >= ALONE_SHARE or at in suspects)
        length = max(int(share * SAMPLE), ALONE_LENGTH if is_alone else SHORTEST)
        yield Excerpt(file.name, text[:length], share, is_alone)


def _first_text(file: Source | Entry, reading: Reading) -> str | None:
    """Returns the text of a file's first chunk, or None for an archive."""
    if isinstance(file, Source):
        return None if is_archive(file.path) else next(file.read(reading.decoding))
    with file.open() as data:
        return next(decode(chunks_of(data, file.name), file.name, reading.decoding))
