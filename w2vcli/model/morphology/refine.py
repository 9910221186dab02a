"""Learns a language's affixes from its vectors, and lets the forms of a word share information.

Two words are linked only if both their spellings and their vectors show that they are related
(Soricut and Och 2015). docs/methods.md describes the steps. The package uses these terms:

- A rule is a change of spelling, such as ed → ing.
- A candidate is a pair of words whose spellings differ by a rule.
- A link is a pair that the vectors confirm.
- A rule's offset is the mean difference between the two vectors of its links.
- A rule's trust is the share of its candidates that the vectors confirm.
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

# A vocabulary has morphology only if more than this share of the candidates become links. Even
# random ids that are made of letters give a few links by chance, but fewer than this share.
LEAST_LINKED_SHARE = 0.01
POOLING_STRENGTH, STRENGTH = 1.5, 0.6
FORM_SHARE = 0.8
# An irregular form has fewer links than a regular form, so each of its links weighs more.
IRREGULAR_TRUST = 2
RAREST_COUNT = 10  # If there are no counts, the last word is assumed to have this count.


class Forms(NamedTuple):
    """The results of analysing a vocabulary's spelling, which do not depend on the vectors.

    Only alphabetic words are included. They are numbered by descending frequency.

    Attributes:
        rows: Each word's row in the whole vocabulary.
        uses: Each word's count, which is at least 1.
        pairs: The candidate pairs.
        initials: The code point of each word's first letter, without its accent.
        layout: The record of which words share which character n-grams.
    """

    rows: Ints
    uses: Doubles
    pairs: Pairs
    initials: Ids
    layout: NgramGroups


def forms_of(
    words: list[str], counts: Ints | None, has_vector: Flags | bool = True
) -> Forms | None:
    """Analyses the spelling of the alphabetic words. Returns None if there are no such words.

    Args:
        words: The whole vocabulary.
        counts: The count of each word. With None, the words must be sorted by descending frequency,
            and their counts are estimated by Zipf's law.
        has_vector: A flag for each word, or True for all words. Only flagged words are included.
    """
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
    """Improves the vectors of the alphabetic words in place.

    Args:
        words: The whole vocabulary.
        matrix: The vector of each word. Rows of zeros are left out.
        counts: The count of each word. With None, the words must be sorted by descending frequency.
        forms: The result of `forms_of` for these words, if the caller has already computed it.

    Returns:
        Whether the vectors show any morphology. If they show none, the matrix is unchanged.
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
        """Undoes the centring and scaling, so that the rows are comparable with untouched rows."""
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
    """Finds the links, and fits `units` to them in place.

    Returns False, and leaves `units` unchanged, if too few candidates become links.
    """
    pairs, counts = forms.pairs, forms.uses
    release_free_memory()
    scratch = np.empty_like(units)
    _copy(units, scratch, threads)
    links, trust = validated(pairs, scratch, threads)
    if len(links) <= LEAST_LINKED_SHARE * len(pairs):
        return False

    # A rare form's vector may be too noisy to confirm a pair until it has been pooled with the
    # word's other forms. So the candidates are validated again on a fitted copy of the vectors.
    _copy(units, scratch, threads)
    Fit(links, trust[links.rules], units, counts).apply(scratch, POOLING_STRENGTH, 0, threads)
    links, trust = validated(pairs, scratch, threads)
    del scratch

    with matrix_threads(1):  # The matrices are small, so more BLAS threads would only busy-wait.
        irregular = irregular_forms(links, units, forms.initials)
    trust = np.append(trust[links.rules], IRREGULAR_TRUST * trust[irregular.rules])
    Fit(links + irregular, trust, units, counts).apply(units, STRENGTH, FORM_SHARE, threads)
    return True


def _copy(source: Floats, target: Floats, threads: int) -> None:
    for_each(lambda rows: np.copyto(target[rows], source[rows]), row_slices(*source.shape), threads)
