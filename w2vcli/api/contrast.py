"""Finds how the use of words differs between slices of one corpus.

A slice is a group of documents, such as those of one decade, one author or one folder.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from w2vcli._native.text.words import UNKNOWN
from w2vcli.analysis import lookup
from w2vcli.analysis.contrast.findings import Describer, Difference
from w2vcli.analysis.contrast.significance import FALSE_DISCOVERIES, WordTests
from w2vcli.analysis.contrast.slices import (
    FEWEST_DOCUMENTS,
    Slice,
    by_slice,
    find_copies,
    folders_of,
    slices_of,
)
from w2vcli.analysis.contrast.uses import Uses
from w2vcli.analysis.queries.embedding import UNKNOWN_WARNING, word_parts
from w2vcli.api.load import VectorsOrPath, vectors_of
from w2vcli.api.shared.arguments import CORPUS_OPTIONS, Path, documented, one_or_many, paths_among
from w2vcli.api.shared.given_corpus import GivenCorpus
from w2vcli.api.shared.progress import Status, each_answer
from w2vcli.api.shared.writing import checked_drawing, write_drawing
from w2vcli.basics.arrays import Floats, Ids, Ints
from w2vcli.basics.parallel import matrix_threads
from w2vcli.config import checks, limits
from w2vcli.config.reading import Reading
from w2vcli.corpus.given import Corpus
from w2vcli.corpus.indexed import IndexedCorpus
from w2vcli.errors import SettingsError, W2VError, warn
from w2vcli.model.sif import SifWeighting
from w2vcli.model.vectors import Vectors
from w2vcli.model.vocabulary import Word
from w2vcli.reports.contrast_report import contrast_page


@dataclass
class Contrast:
    """The result of `contrast`.

    Attributes:
        slices: The `name` of each slice and its number of `documents`.
        tested: The number of words that were tested.
        left_out: The number of words that occur in too few documents to be tested.
        significant: How many tested words differ between slices, at a false-discovery rate of 5%.
        verdict: A summary in a few sentences.
        words: A `Difference` for each listed word, the largest difference first. Its `difference`
            is near 0 if the `word` has the same contexts in all slices, and about 1 for unrelated
            contexts. `interval` is the 95% confidence interval of that figure, `p` is its p-value,
            and `q` is the p-value adjusted for the false-discovery rate. `slices` has the word's
            counts and neighbours in each slice.
    """

    slices: list[Slice]
    tested: int
    left_out: int
    significant: int
    verdict: str
    words: list[Difference]


@documented(CORPUS_OPTIONS)
def contrast(
    model: VectorsOrPath,
    corpus: Corpus,
    *,
    by: str,
    cuts: str | float | Iterable[float] | None = None,
    word: Word | Iterable[Word] | None = None,
    n: int = 10,
    seed: int = 1,
    report: Path | None = None,
    documents: str | None = None,
    threads: int | None = None,
    progress: bool | Status = False,
    **options: Any,
) -> Contrast:
    """Finds the words whose use differs most between slices (groups of documents) of a corpus.

    The same model turns a word's contexts into vectors in all slices, so nothing is retrained or
    aligned. A permutation test, which shuffles the documents among the slices, shows whether a
    difference is more than chance. Duplicate documents are left out.

    Args:
        model: A `WordVectors` or `TrainedModel`, or the path of a vector or model file.
        by: The field whose value assigns each record of a table to a slice. Each record is one
            document. If each file is a document, give "folder", and each folder is a slice.
        cuts: For a numeric `by`, the ascending values at which a new slice starts, as in
            `[1900, 1950]` or "1900,1950". By default, each distinct value is a slice.
        word: A word or several words to report on, instead of the `n` that differ most.
        n: The number of words to list if `word` is not given.
        seed: The random seed. The same seed gives the same result.

    Returns:
        A `Contrast`. Its `words` has each listed word's difference, p-value and neighbours in each
        slice, and its `verdict` sums up the result.

    Raises:
        UnknownWord: `word` is a single word that does not occur in the corpus.
        SettingsError: An argument is invalid, or the corpus has no documents that `by` can group.
        W2VError: A file cannot be read or written, there are too few or too many slices, the model
            knows none of the tokens, or no word occurs in enough documents to be tested.
    """
    checks.text("by", by or "")
    edges = _checked_cuts(cuts)
    n = checks.whole("n", n)
    seed = checks.whole("seed", seed, 0, 2**64 - 1)
    given = GivenCorpus(corpus, options, threads, progress)
    status, threads = given.status, given.threads
    report = checked_drawing("report", report, paths_among(model) + given.files)
    vectors = vectors_of(model, given.decoding)
    by_file = given.is_by_file(vectors, documents)
    _require_documents(given.reading_for(vectors), by, by_file)
    reading = given.reading_for(
        vectors, id=None if by_file else by, by_record=True, by_file=by_file
    )

    indexed = IndexedCorpus(given.found, reading, threads, status.on_reading, allows_blanks=True)
    texts = indexed[0 : len(indexed)]
    labels = folders_of(indexed.names) if by_file else indexed.names
    # The permutation test needs independent documents, so duplicates are left out.
    is_copy = find_copies(texts)
    slices, owners = slices_of(labels, (texts.lengths > 0) & ~is_copy, by, edges)
    rows, table = _context_rows(vectors, indexed)
    texts, owners = by_slice(texts, owners, seed)
    uses = Uses(texts, owners, rows, table)
    del texts
    corpus_words = Vectors(indexed.words, np.empty((len(rows), 0), np.float32), reading=reading)
    asked = _find(corpus_words, [] if word is None else one_or_many(word), uses.counts, status)
    tests = WordTests(
        uses, indexed.words, seed, threads, lambda share: status.update("shuffling", share)
    )
    if not tests.tested:
        raise W2VError(f"no word is in {FEWEST_DOCUMENTS} documents of each of two slices")

    listed = asked if len(asked) else tests.leading(n)
    listed = listed[np.argsort(-tests.difference[listed], kind="stable")]
    with matrix_threads(1):
        words, means = Describer(uses, tests, slices, indexed.words, threads).describe(listed)
    left_out = int(np.count_nonzero(uses.counts)) - tests.tested
    significant = int(np.count_nonzero(tests.q <= FALSE_DISCOVERIES))
    verdict = _verdict(tests.tested, left_out, significant)
    if copies := int(is_copy.sum()):
        verdict += f" {copies:,} record(s) are copies of earlier ones, and were left out."
    if tests.wholes.differ:
        verdict += (
            " The slices also differ overall, for example in style, which adds to every word's "
            "difference."
        )
    write_drawing(report, lambda: contrast_page(by, slices, verdict, words, means), status)
    return Contrast(slices, tests.tested, left_out, significant, verdict, words)


def _checked_cuts(cuts: str | float | Iterable[float] | None) -> list[float]:
    if cuts is None:
        return []
    parts = cuts.split(",") if isinstance(cuts, str) else cuts
    try:
        edges = list(map(float, parts if isinstance(parts, Iterable) else [parts]))
    except (TypeError, ValueError):
        edges = [np.nan]
    if not np.isfinite(edges).all() or any(low >= high for low, high in pairwise(edges)):
        raise SettingsError(
            f"`cuts` must be ascending numbers, as in `cuts='1900,1950'`, not {cuts!r}"
        )
    if len(edges) > limits.MOST_CUTS:
        raise SettingsError(
            f"`cuts` has {len(edges):,} numbers, and the limit is {limits.MOST_CUTS:,}; "
            f"at most {limits.MOST_SLICES} slices can be compared"
        )
    return edges


def _require_documents(reading: Reading, by: str, by_file: bool) -> None:
    if not reading.field and not (by_file and by == "folder"):
        raise SettingsError(
            "`by` needs a table with a document in each record; give `field` too. If each file is "
            "a document, use `by='folder'` and `documents='files'`"
        )
    if reading.group_by:
        raise SettingsError("a document is one record, so `by` cannot be used with `group_by`")


def _context_rows(vectors: Vectors, corpus: IndexedCorpus) -> tuple[Ids, Floats]:
    """Returns each word's row (or UNKNOWN) in a table of SIF-weighted vectors, and that table.

    A word's row is what that word contributes to the vector of a context.
    """
    rows, table = word_parts(SifWeighting(vectors), corpus.words)
    fix = "is the text tokenized like the model's training corpus? See `tokenize` and `lowercase`"
    if not len(table):
        raise W2VError(f"the model knows none of the corpus's tokens; {fix}")
    if (unknown := corpus.counts[rows == UNKNOWN].sum() / corpus.counts.sum()) > UNKNOWN_WARNING:
        warn(f"the model does not know {unknown:.0%} of the tokens; {fix}")
    return rows, table


def _find(corpus_words: Vectors, words: Iterable[Word], counts: Ints, status: Status) -> Ints:
    def find(word: Word) -> int:
        row = corpus_words.row(lookup.find_word(corpus_words, word))
        if not counts[row]:
            raise W2VError(f"{word!r} occurs only in documents that were left out")
        return row

    listed = list(words)
    found = map(find, listed) if len(listed) == 1 else each_answer(listed, find, status.line)
    return np.array(list(dict.fromkeys(found)), np.int64)


def _verdict(tested: int, left_out: int, significant: int) -> str:
    rate = f"at a false-discovery rate of {100 * FALSE_DISCOVERIES:.0f} %"
    if significant:
        finding = f"{significant:,} of {tested:,} words differ between the slices, {rate}."
    else:
        finding = (
            f"The {tested:,} tested words do not show a difference between the slices, {rate}."
        )
    return f"{finding} Another {left_out:,} are in too few documents to be tested."
