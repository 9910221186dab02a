"""Learns a language's affixes from its vectors, and lets the forms of a word share their evidence.

Two words share only if both their spelling and their contexts show them to be related (Soricut and
Och 2015). docs/methods.md describes the steps.
"""

from typing import NamedTuple

import numpy as np

from w2vcli._native.text.words import release_free_memory
from w2vcli.basics.arrays import Doubles, Flags, Floats, Ids, Ints, row_slices
from w2vcli.basics.parallel import for_each, matrix_threads
from w2vcli.model.morphology import rare
from w2vcli.model.morphology.candidates import candidates
from w2vcli.model.morphology.fit import Fit
from w2vcli.model.morphology.irregular import irregular_forms
from w2vcli.model.morphology.pairs import Pairs
from w2vcli.model.morphology.spellings import Spellings, are_alphabetic
from w2vcli.model.morphology.units import scale
from w2vcli.model.morphology.validation import validated
from w2vcli.model.subwords.groups import NgramGroups
from w2vcli.model.vectors import row_lengths

LEAST_LINKED_SHARE = 0.01  # Among ids that are made of letters, fewer candidates pass by chance.
POOLING_STRENGTH, STRENGTH = 1.5, 0.6
FORM_SHARE = 0.8
IRREGULAR_TRUST = 2  # An irregular form has fewer links than a regular one, so each weighs more.
RAREST_COUNT = 10  # Without counts, the last word is taken to have been seen this often.


class Forms(NamedTuple):
    """The alphabetic words, the most frequent first, and all that their spelling alone tells."""

    rows: Ints
    uses: Doubles
    pairs: Pairs
    initials: Ids
    layout: NgramGroups


def forms_of(
    words: list[str], counts: Ints | None, has_vector: Flags | bool = True
) -> Forms | None:
    """Studies the spelling of the words. Returns None if no word is alphabetic."""
    if counts is None:  # Zipf's law
        counts = RAREST_COUNT * len(words) // np.arange(1, len(words) + 1)
    rows = np.flatnonzero(are_alphabetic(words) & has_vector)
    rows = rows[np.argsort(-counts[rows], kind="stable")]
    if not len(rows):
        return None
    alphabetic, uses = [words[row] for row in rows.tolist()], np.maximum(counts[rows], 1.0)
    spellings, layout = Spellings(alphabetic), NgramGroups(alphabetic, rare.NGRAMS)
    return Forms(rows, uses, candidates(spellings), spellings.initials, layout)


def refine(
    words: list[str], matrix: Floats, counts: Ints | None, threads: int, forms: Forms | None = None
) -> bool:
    """Improves the rows of the alphabetic words in place.

    Without `counts`, the words must be in order of falling frequency. A caller that already has the
    words' `forms` may pass them. Returns False, and changes nothing, if the vectors show no
    morphology.
    """
    has_vector = np.asarray(matrix.any(axis=1))
    if not (forms and has_vector[forms.rows].all()):
        forms = forms_of(words, counts, has_vector)
    if not forms:
        return False
    rows = forms.rows
    units = np.empty((len(rows), matrix.shape[1]), np.float32)
    lengths = np.empty((len(rows), 1), np.float32)

    def to_unit_length(batch: slice) -> None:
        units[batch] -= mean
        lengths[batch, 0] = row_lengths(units[batch])
        units[batch] /= lengths[batch]

    def put_back(batch: slice) -> None:
        """The rows return to the space of the other words, with their own lengths."""
        matrix[rows[batch]] = units[batch] * lengths[batch] + mean

    batches = list(row_slices(*units.shape))
    for_each(lambda batch: np.copyto(units[batch], matrix[rows[batch]]), batches, threads)
    mean = units.mean(axis=0)
    for_each(to_unit_length, batches, threads)
    if not _share_between_forms(forms, units, threads):
        return False
    for_each(lambda batch: scale(units[batch]), batches, threads)
    rare.lean_on_spelling(forms.layout, units, forms.uses, threads)
    for_each(put_back, batches, threads)
    return True


def _share_between_forms(forms: Forms, units: Floats, threads: int) -> bool:
    """Changes the rows of `units` in place, and returns whether any words are linked."""
    pairs, counts = forms.pairs, forms.uses
    release_free_memory()
    scratch = np.empty_like(units)
    _copy(units, scratch, threads)
    links, trust = validated(pairs, scratch, threads)
    if len(links) <= LEAST_LINKED_SHARE * len(pairs):
        return False

    # A rare form may agree only with its whole family, so the pairs are validated once more.
    _copy(units, scratch, threads)
    Fit(links, trust[links.rules], units, counts).apply(scratch, POOLING_STRENGTH, 0, threads)
    links, trust = validated(pairs, scratch, threads)
    del scratch

    with matrix_threads(1):  # The products are small, and more threads would only spin.
        irregular = irregular_forms(links, units, forms.initials)
    trust = np.append(trust[links.rules], IRREGULAR_TRUST * trust[irregular.rules])
    Fit(links + irregular, trust, units, counts).apply(units, STRENGTH, FORM_SHARE, threads)
    return True


def _copy(source: Floats, target: Floats, threads: int) -> None:
    for_each(lambda rows: np.copyto(target[rows], source[rows]), row_slices(*source.shape), threads)
