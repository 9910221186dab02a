import os
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from w2vcli import checks
from w2vcli.analysis.comparison.findings import Change, Findings, Neighborhoods
from w2vcli.analysis.comparison.shared import Shared
from w2vcli.analysis.figures.canvas import require_matplotlib
from w2vcli.analysis.figures.comparison_report import comparison_page
from w2vcli.analysis.neighbors import Ranking
from w2vcli.api.load import VectorsOrPath, vectors_from
from w2vcli.api.paths import Path, paths_among
from w2vcli.api.progress import Status, status_for
from w2vcli.api.threads import matrix_threads, thread_count
from w2vcli.api.vectors import WordVectors
from w2vcli.api.word_lists import Word, examples
from w2vcli.errors import SettingsError, W2VError, warn
from w2vcli.files.writing import write_file
from w2vcli.formats import save
from w2vcli.vectors import UnknownWord
from w2vcli.vocab import spelled

FEWEST_SHARED = 3
MOST_REPORTED, REPORT_NEIGHBORS = 200, 8


@dataclass
class Comparison:
    shared: int  # words
    overlap: float  # the mean share of ten neighbours that a word has on both sides
    control_overlap: float | None  # the same for A and the control
    beyond_noise: int  # of all the shared words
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
    aligned: Path | None = None,
    format: str | None = None,
    report: Path | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
    threads: int | None = None,
    progress: bool | Status = False,
) -> Comparison:
    """The `n` words whose use differs most; and for any `words`, `n` neighbours on each side."""
    listed = [words] if isinstance(words, str) or not isinstance(words, Iterable) else list(words)
    n, status = checks.whole("n", n), status_for(progress)
    checks.needs("format", format, "aligned", aligned)
    targets = [save.Output.named(path, format) for path in paths_among(aligned)]
    if any(target.traits.whole_model for target in targets):
        raise SettingsError("`aligned` takes vectors, and no model; write them as .bin or .parquet")
    save.check(targets, paths_among(report), paths_among(a, b, control))
    if report:
        require_matplotlib()
    first, second = (vectors_from(side, encoding, errors) for side in (a, b))
    shared = _shared(first, second)
    if aligned and len(shared) < min(first.size, second.size):
        raise W2VError(
            f"`aligned`: {len(shared):,} shared words do not fix a rotation at size "
            f"{min(first.size, second.size)}; that takes as many words as the size"
        )
    with matrix_threads(threads):
        asked = {spelled(word): _neighbors(first, second, word, n) for word in listed}

    def findings(pair: Shared, control: Findings | None = None) -> Findings:
        with matrix_threads(1):  # each of our threads has products of its own
            return Findings(
                pair, control, thread_count(threads), lambda done: status.update("comparing", done)
            )

    again = None if control is None else _shared(first, vectors_from(control, encoding, errors))
    found = findings(shared, findings(again) if again else None)
    with matrix_threads(threads):
        overlaps = shared.overlap(), again.overlap() if again else None
        result = Comparison(
            len(shared),
            *overlaps,
            int(found.is_beyond.sum()),
            _verdict(found, *overlaps),
            found.most_changed(n),
            [
                Neighborhoods.of(w, near, found.of_word(first._spelling(w)))
                for w, near in asked.items()
            ],
        )
        status.clear()
        for target in targets:
            _rotated(second, shared)._write(target)
            status.line(f"wrote {target.path}: {len(second):,} x {first.size}, {target.format}")
        for path in paths_among(report):
            write_file(path, [_page(first, second, found, result)])
            status.line(f"wrote {path}")
    return result


def _shared(a: WordVectors, b: WordVectors) -> Shared:
    shared = Shared(a._vectors, b._vectors)
    fact = f"{a._name} and {b._name} share {len(shared):,} word(s)"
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


def _neighbors(a: WordVectors, b: WordVectors, word: Word, n: int) -> list[Ranking]:
    found: list[Ranking] = []
    for side, other in ((a, b), (b, a)):
        try:
            found.append(side.neighbors(word, n))
        except UnknownWord as error:
            if other._spelling(word) not in other and not other.unseen(word):
                raise
            warn(f"{side._name}: {error}")
            found.append([])
    return found


def _verdict(found: Findings, overlap: float, control_overlap: float | None) -> str:
    control = "" if control_overlap is None else f", and {control_overlap:.0%} in the control"
    beyond = int(found.is_beyond.sum())
    some = {0: "No word has", 1: "One word has"}.get(beyond, f"{beyond:,} words have")
    return (
        f"{len(found.shared):,} shared words keep {overlap:.0%} of their ten neighbours{control}. "
        f"{some} changed{' beyond noise' * bool(found.scores.any())}."
    )


def _rotated(b: WordVectors, shared: Shared) -> WordVectors:
    rows = b._vectors.matrix @ shared.rotation.astype(np.float32)
    return WordVectors(b._vectors.with_matrix(rows), b._name)


def _page(a: WordVectors, b: WordVectors, found: Findings, result: Comparison) -> bytes:
    changed = [change for change in result.changed[:MOST_REPORTED] if change.change]
    rows = result.words + [
        Neighborhoods.of(c.word, _neighbors(a, b, c.word, REPORT_NEIGHBORS), c)
        for c in changed
        if all(asked.change != c for asked in result.words)
    ]
    names = os.path.basename(a._name), os.path.basename(b._name)
    return comparison_page(names, result.verdict, found, rows)
