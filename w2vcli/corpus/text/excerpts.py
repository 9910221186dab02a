"""Takes excerpts from a corpus's files, so that the bulk of the corpus can be judged.

Files are drawn by their size, so their order does not matter. Input that can be read only once,
such as a pipe, gives an excerpt from its start.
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
# A file of this many characters is also judged alone, if it is this share of the corpus, or if it
# is the largest one that is named as a table or as markup.
ALONE_LENGTH, ALONE_SHARE = 1 << 14, 1 / 8
NOT_TEXT = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".html", ".htm", ".xml", ".srt", ".vtt"}
LISTED_BYTES = 1 << 23  # A compressed tar is judged by the files in this much of its start.


class Excerpt(NamedTuple):
    """The start of a file, and the share of the corpus that it stands for."""

    name: str
    text: str
    share: float
    is_judged_alone: bool = False


def from_files(sources: Sequence[AnySource], reading: Reading) -> list[Excerpt] | None:
    """Returns the excerpts, or None if the corpus is one file, or is not plain files at all."""
    files = [s for s in sources if isinstance(s, Source) and os.path.isfile(s.path)]
    if reading.field or len(files) < len(sources) or not files:
        return None
    if len(files) == 1 and not is_archive(files[0].path):
        return None
    return list(_drawn([(file, os.path.getsize(file.path)) for file in files], 1, reading))


def from_start(files: Iterator[FileText]) -> tuple[Iterator[FileText], list[Excerpt]]:
    """Reads the first text of the files. Returns them with nothing lost, and the excerpts."""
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
    """Yields excerpts of some of the files, which come with sizes and are this `whole` share."""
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
    if are_few:  # A compressed file holds more than its size says.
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
