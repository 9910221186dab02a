"""Compares the use of words in two sets of vectors."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from w2vcli import checks, lookup
from w2vcli.analysis.comparison.findings import Change, Findings, Neighborhoods
from w2vcli.analysis.comparison.shared import Shared
from w2vcli.analysis.figures.canvas import require_matplotlib
from w2vcli.analysis.figures.comparison_report import comparison_page
from w2vcli.analysis.neighbors import Ranking, near_vector
from w2vcli.api.arguments import Path, Paths, one_or_many, output_path, output_paths, paths_among
from w2vcli.api.load import VectorsOrPath, contents_of
from w2vcli.api.progress import Status, status_for
from w2vcli.errors import SettingsError, W2VError, warn
from w2vcli.escapes import examples
from w2vcli.files.writing import write_file
from w2vcli.formats import save
from w2vcli.parallel import matrix_threads, thread_count
from w2vcli.reading import Decoding
from w2vcli.vectors import UnknownWord, Vectors
from w2vcli.vocab import Word, as_word

FEWEST_SHARED = 3
MOST_REPORTED = 200
REPORT_NEIGHBORS = 8


@dataclass
class Comparison:
    shared: int  # This counts the words that both sides have.
    overlap: float  # This is the mean share of its ten neighbours that a word has on both sides.
    control_overlap: float | None  # This is the overlap of A and the control.
    beyond_noise: int  # This counts all the shared words that changed beyond noise.
    verdict: str
    changed: list[Change]
    words: list[Neighborhoods] = field(default_factory=list)


def compare(
    a: VectorsOrPath,
    b: VectorsOrPath,
    words: Word | Iterable[Word] = (),
    *,
    n: int = 10,
    control: VectorsOrPath | None = None,
    aligned: Paths | None = None,
    format: str | None = None,
    report: Path | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
    threads: int | None = None,
    progress: bool | Status = False,
) -> Comparison:
    """Finds the `n` words whose use differs most between `a` and `b`.

    For any given `words`, it also lists `n` neighbours on each side.
    """
    listed = one_or_many(words)
    n = checks.whole("n", n)
    status = status_for(progress)
    checks.needs("format", format, "aligned", aligned)
    targets = save.Output.all_named(output_paths("aligned", aligned), format)
    report = output_path("report", report)
    if any(target.traits.whole_model for target in targets):
        raise SettingsError("`aligned` writes vectors, not a model; name a .bin or .parquet")
    save.check(targets, paths_among(report), paths_among(a, b, control))
    if report:
        require_matplotlib()
    decoding = Decoding(encoding, errors)
    first, second = (contents_of(side, decoding).vectors for side in (a, b))
    shared = _shared(first, second)
    if aligned and len(shared) < min(first.size, second.size):
        raise W2VError(
            f"`aligned`: {len(shared):,} shared words do not fix a rotation at size "
            f"{min(first.size, second.size)}; that takes as many words as the size"
        )
    with matrix_threads(threads):
        asked = {as_word(word): _neighbors(first, second, word, n) for word in listed}

    def findings(pair: Shared, control: Findings | None = None) -> Findings:
        with matrix_threads(1):  # Each of our threads makes matrix products of its own.
            return Findings(
                pair, control, thread_count(threads), lambda done: status.update("comparing", done)
            )

    again = None if control is None else _shared(first, contents_of(control, decoding).vectors)
    found = findings(shared, findings(again) if again else None)
    with matrix_threads(threads):
        overlap = shared.overlap()
        control_overlap = again.overlap() if again else None
        result = Comparison(
            shared=len(shared),
            overlap=overlap,
            control_overlap=control_overlap,
            beyond_noise=int(found.is_beyond.sum()),
            verdict=_verdict(found, overlap, control_overlap),
            changed=found.most_changed(n),
            words=[
                Neighborhoods.of(word, near, found.of_word(lookup.find_word(first, word)))
                for word, near in asked.items()
            ],
        )
        status.clear()
        for target in targets:
            rotated = second.matrix @ shared.rotation.astype(np.float32)
            save.save_vectors(target, second.with_matrix(rotated))
            status.line(f"wrote {target.path}: {len(second):,} x {first.size}, {target.format}")
        for path in paths_among(report):
            write_file(path, [_page(first, second, found, result)])
            status.line(f"wrote {path}")
    return result


def _shared(a: Vectors, b: Vectors) -> Shared:
    shared = Shared(a, b)
    fact = f"{a.name} and {b.name} share {len(shared):,} word(s)"
    if len(shared) < FEWEST_SHARED:
        raise W2VError(
            f"{fact}, too few to compare; one starts with {examples(a.words[:5])} and the other "
            f"with {examples(b.words[:5])}. Were both corpora read in the same way?"
        )
    if len(shared) < 2 * max(a.size, b.size):
        warn(f"{fact}, few for vectors of size {max(a.size, b.size)}, so the scores are rough")
    if a.size != b.size:
        warn(f"the sizes differ, {a.size} and {b.size}, which adds to every word's change")
    return shared


def _neighbors(a: Vectors, b: Vectors, word: Word, n: int) -> list[Ranking]:
    """Returns the word's neighbours on each side. It is an error if neither side knows it."""
    found: list[Ranking] = []
    for side, other in ((a, b), (b, a)):
        try:
            asked = lookup.query_vectors(side, [word])
            found.append(near_vector(side, asked.matrix[0], n, asked.words))
        except UnknownWord as error:
            if lookup.find_word(other, word) not in other.index and not lookup.find_unseen(
                other, [word]
            ):
                raise
            warn(f"{side.name}: {error}")
            found.append([])
    return found


def _verdict(found: Findings, overlap: float, control_overlap: float | None) -> str:
    control = "" if control_overlap is None else f", and {control_overlap:.0%} in the control"
    beyond = int(found.is_beyond.sum())
    some = {0: "No word has", 1: "One word has"}.get(beyond, f"{beyond:,} words have")
    return (
        f"{len(found.shared):,} shared words keep {overlap:.0%} of their ten neighbours{control}. "
        f"{some} changed{' beyond noise' if found.scores.any() else ''}."
    )


def _page(a: Vectors, b: Vectors, found: Findings, result: Comparison) -> bytes:
    changed = [change for change in result.changed[:MOST_REPORTED] if change.change]
    rows = result.words + [
        Neighborhoods.of(c.word, _neighbors(a, b, c.word, REPORT_NEIGHBORS), c)
        for c in changed
        if all(asked.change != c for asked in result.words)
    ]
    names = os.path.basename(a.name), os.path.basename(b.name)
    return comparison_page(names, result.verdict, found, rows)
