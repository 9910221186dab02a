"""Compares the use of words in two sets of vectors."""

import os
from collections.abc import Iterable, Mapping, Sized
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np

from w2vcli.analysis import lookup
from w2vcli.analysis.compare.findings import Change, Findings, Neighborhoods
from w2vcli.analysis.compare.shared import Shared
from w2vcli.analysis.queries.neighbors import near_vector
from w2vcli.analysis.top_k import Ranking
from w2vcli.api.load import VectorsOrPath, vectors_of
from w2vcli.api.shared.arguments import (
    Path,
    Paths,
    documented,
    one_or_many,
    output_paths,
    paths_among,
)
from w2vcli.api.shared.progress import Status, status_for
from w2vcli.api.shared.writing import checked_drawing, write_drawing, write_vectors
from w2vcli.basics.escapes import examples
from w2vcli.basics.parallel import matrix_threads, thread_count
from w2vcli.config import checks
from w2vcli.config.reading import Decoding
from w2vcli.errors import SettingsError, W2VError, WrongKind, warn
from w2vcli.formats import save
from w2vcli.formats.testsets import read_dictionary
from w2vcli.model.vectors import UnknownWord, Vectors
from w2vcli.model.vocabulary import Word, as_word
from w2vcli.reports.comparison_report import comparison_page

FEWEST_SHARED = 3
MOST_REPORTED = 200
REPORT_NEIGHBORS = 8


@dataclass
class Comparison:
    """The result of `compare`.

    Attributes:
        shared: The number of words that are trained in both `a` and `b`.
        overlap: The mean share of a word's ten nearest neighbours that are the same in `a` and `b`.
        control_overlap: The same figure for `a` and `control`, or None if there is no control.
        beyond_noise: How many of the shared words stand out: their change is too large to be
            chance, judging by the other words' changes and by any `control`.
        verdict: A summary in a few sentences.
        changed: A `Change` for each of the `n` most changed words, the highest `score` first. The
            score says by how many standard deviations a word's change exceeds the usual change of
            words with a similar frequency and vector length.
        words: A `Neighborhoods` for each requested word: its neighbours in `a` and in `b`.
    """

    shared: int
    overlap: float
    control_overlap: float | None
    beyond_noise: int
    verdict: str
    changed: list[Change]
    words: list[Neighborhoods] = field(default_factory=list)


@documented()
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
    dictionary: Path | Mapping[Word, Word] | Iterable[tuple[Word, Word]] | None = None,
    threads: int | None = None,
    progress: bool | Status = False,
) -> Comparison:
    """Finds the words whose use differs most between two sets of vectors.

    The sets may come from separate training runs, for example on texts from two periods.

    Args:
        a: The first set: a `WordVectors`, or the path of a vector or model file.
        b: The second set, in the same form.
        words: A word or several words whose neighbours in `a` and in `b` are listed too.
        n: The number of changed words to list, and of neighbours for each of `words`.
        control: Vectors from a second run on the corpus of `a`, with another seed. They show how
            much words move by chance.
        aligned: One or more paths to which `b` is written after it is rotated into the space of
            `a`.
        dictionary: For vectors of two languages, the translations from words of `a` to words of
            `b`: a dict, an iterable of pairs, or the path of a file with one pair per line.

    Returns:
        A `Comparison`. Its `changed` lists the most changed words, its `words` has the requested
        neighbours, and its `verdict` sums up the result.

    Raises:
        UnknownWord: One of `words` has a vector in neither `a` nor `b`.
        SettingsError: An argument is invalid, or `aligned` names a model file.
        W2VError: A file cannot be read or written, or the sets have fewer than three trained words
            in common. `aligned` needs at least as many common words as there are dimensions.
    """
    listed = one_or_many(words)
    n = checks.whole("n", n)
    status = status_for(progress)
    checks.needs("format", format, "aligned", aligned)
    targets = save.Output.all_named(output_paths("aligned", aligned), format)
    report = checked_drawing("report", report, [])
    if any(target.traits.whole_model for target in targets):
        raise SettingsError("`aligned` writes vectors, not a model; name a .bin or .parquet")
    save.check(targets, paths_among(report), paths_among(a, b, control, dictionary))
    decoding = Decoding(encoding, errors)
    first, second = (vectors_of(side, decoding) for side in (a, b))
    pairs = None if dictionary is None else _paired(first, second, dictionary, decoding, status)
    shared = _shared(first, second, pairs)
    if aligned and len(shared) < min(first.size, second.size):
        raise W2VError(
            f"`aligned`: {len(shared):,} shared words do not determine a rotation in "
            f"{min(first.size, second.size)} dimensions; at least as many words as dimensions are "
            "needed"
        )
    with matrix_threads(threads):
        asked = {as_word(word): _neighbors(first, second, word, n, pairs) for word in listed}

    def findings(pair: Shared, control: Findings | None = None) -> Findings:
        with matrix_threads(1):  # Findings starts its own threads, and each one calls BLAS.
            return Findings(
                pair, control, thread_count(threads), lambda done: status.update("comparing", done)
            )

    again = None if control is None else _shared(first, vectors_of(control, decoding))
    found = findings(shared, findings(again) if again else None)
    with matrix_threads(threads):
        overlaps = (
            shared.overlap(thread_count(threads)),
            again.overlap(thread_count(threads)) if again else None,
        )
        described = [
            Neighborhoods.of(word, near, found.of_word(lookup.find_word(first, word)), pairs or {})
            for word, near in asked.items()
        ]
        verdict, changed = _verdict(found, *overlaps), found.most_changed(n)
        beyond = int(found.is_beyond.sum())
        result = Comparison(len(shared), *overlaps, beyond, verdict, changed, described)
        if targets:
            write_vectors(targets, second.turned(shared.rotation.astype(np.float32)), status)
        write_drawing(report, lambda: _page(first, second, found, result), status)
    return result


def _paired(
    a: Vectors, b: Vectors, dictionary: Any, decoding: Decoding, status: Status
) -> dict[str, str]:
    """Returns the dictionary's pairs whose words are in the vocabularies of `a` and `b`.

    The result is one-to-one: a pair is dropped if an earlier pair has used either of its words.
    """
    if paths_among(dictionary):
        dictionary = read_dictionary(os.fspath(dictionary), decoding)
    listed = list(dictionary.items() if isinstance(dictionary, Mapping) else dictionary)
    pairs: dict[str, str] = {}
    taken = set()
    for pair in listed:
        if isinstance(pair, str) or not isinstance(pair, Sized) or len(pair) != 2:
            raise WrongKind("`dictionary` must be a path, a dict, or pairs of words", pair)
        word, other = map(lookup.find_word, (a, b), cast(Iterable[Word], pair))
        if word in a.index and other in b.index and word not in pairs and other not in taken:
            pairs[word] = other
            taken.add(other)
    summary = f"used {len(pairs):,} of the dictionary's {len(listed):,} pairs"
    if len(pairs) < FEWEST_SHARED:
        raise W2VError(
            f"{summary}; each pair must be a word of {a.name} followed by a word of {b.name}"
        )
    status.line(f"{summary}; a pair is skipped if a word is unknown or is in an earlier pair")
    return pairs


def _shared(a: Vectors, b: Vectors, pairs: dict[str, str] | None = None) -> Shared:
    shared = Shared(a, b, pairs)
    fact = f"{a.name} and {b.name} share {len(shared):,} word(s)"
    if shared.untrained:
        fact += f" (not counting {shared.untrained:,} that are barely trained in one or both)"
    if len(shared) < FEWEST_SHARED:
        raise W2VError(
            f"{fact}, too few to compare; one starts with {examples(a.words[:5])} and the other "
            f"with {examples(b.words[:5])}. Were both corpora read in the same way?"
        )
    if len(shared) < 2 * max(a.size, b.size):
        warn(f"{fact}, few for vectors of size {max(a.size, b.size)}, so the scores are rough")
    if a.size != b.size:
        warn(f"the sizes differ, {a.size} and {b.size}, which adds to every word's change")
    elif not shared.by_counts and 0 < (same := shared.unmoved()) < len(shared):
        warn(
            f"{same:,} words have the same vector on both sides, so both sides seem to be "
            "fine-tuned from one model, and some words may have been trained on one side only; "
            "compare .w2v files, which record the words that each run trained"
        )
    return shared


def _neighbors(
    a: Vectors, b: Vectors, word: Word, n: int, pairs: dict[str, str] | None
) -> list[Ranking]:
    """Returns the word's neighbours in `a` and in `b`.

    A side that lacks the word gets an empty list and a warning. If both sides lack the word,
    UnknownWord is raised.
    """
    translated = (pairs or {}).get(lookup.find_word(a, word), word)
    found: list[Ranking] = []
    failures = []
    for side, own in ((a, word), (b, translated)):
        try:
            asked = lookup.query_vectors(side, [own])
            found.append(near_vector(side, asked.matrix[0], n, asked.words))
        except UnknownWord as error:
            failures.append((side.name, error))
            found.append([])
    if len(failures) == 2:
        raise failures[0][1]
    for name, failure in failures:
        warn(f"{name}: {failure}")
    return found


def _verdict(found: Findings, overlap: float, control_overlap: float | None) -> str:
    shared, beyond = found.shared, int(found.is_beyond.sum())
    control = "" if control_overlap is None else f", and {control_overlap:.0%} in the control"
    sentences = [
        f"{len(shared):,} shared words keep {overlap:.0%} of their ten neighbours{control}."
    ]
    if shared.untrained:
        sentences.append(f"Another {shared.untrained:,} are not trained on both sides.")
    if beyond:
        some = "One word stands" if beyond == 1 else f"{beyond:,} words stand"
        sentences.append(f"{some} out from the others.")
    else:
        sentences.append("No word stands out from the others; all may have moved alike.")
    if control_overlap is not None:
        sentences.append(
            "The second seed measures only the randomness of training, so there is no control for "
            "the choice of texts."
        )
    sentences.append(
        "A difference may be due to which documents each corpus happens to include; w2v contrast "
        "tests for that."
    )
    return " ".join(sentences)


def _page(a: Vectors, b: Vectors, found: Findings, result: Comparison) -> bytes:
    pairs = found.shared.dictionary
    changed = [change for change in result.changed[:MOST_REPORTED] if change.change]
    rows = result.words + [
        Neighborhoods.of(c.word, _neighbors(a, b, c.word, REPORT_NEIGHBORS, pairs), c, pairs or {})
        for c in changed
        if all(asked.change != c for asked in result.words)
    ]
    names = os.path.basename(a.name), os.path.basename(b.name)
    return comparison_page(names, result.verdict, found, rows)
