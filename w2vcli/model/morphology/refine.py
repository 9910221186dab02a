"""Learns a language's affixes from its vectors, and lets the forms of a word share their evidence.

Two words share only if both their spelling and their contexts show them to be related (Soricut and
Och 2015). docs/methods.md describes the steps.
"""

from contextlib import closing

import numpy as np

from w2vcli._native.text.words import release_free_memory
from w2vcli.basics.arrays import Doubles, Floats, Ids, Ints, row_slices
from w2vcli.basics.parallel import Pool, matrix_threads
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


def refine(words: list[str], matrix: Floats, counts: Ints | None, threads: int) -> bool:
    """Improves the rows of the alphabetic words in place.

    Without `counts`, the words must be in order of falling frequency. Returns False, and changes
    nothing, if the vectors show no morphology.
    """
    if counts is None:  # Zipf's law
        counts = RAREST_COUNT * len(words) // np.arange(1, len(words) + 1)
    rows = np.flatnonzero(are_alphabetic(words) & matrix.any(axis=1))
    rows = rows[np.argsort(-counts[rows], kind="stable")]
    if not len(rows):
        return False
    alphabetic, uses = [words[row] for row in rows.tolist()], np.maximum(counts[rows], 1.0)

    with closing(Pool(1)) as pool:  # What depends on spelling alone is done on the side.
        spelled = pool.submit(lambda: _candidates(alphabetic))
        layout = pool.submit(lambda: NgramGroups(alphabetic, rare.NGRAMS))
        units = matrix[rows]
        mean = units.mean(axis=0)
        units -= mean
        lengths = row_lengths(units).astype(np.float32)[:, None]
        units /= lengths
        if not _share_between_forms(*spelled.result(), units, uses, threads):
            return False
        scale(units)
        rare.lean_on_spelling(layout.result(), units, uses, threads)
    # The rows return to the space of the other words, with their own lengths.
    for batch in row_slices(*units.shape):
        matrix[rows[batch]] = units[batch] * lengths[batch] + mean
    return True


def _candidates(words: list[str]) -> tuple[Pairs, Ids]:
    """Returns the candidate pairs, and each word's initial."""
    spellings = Spellings(words)
    return candidates(spellings), spellings.initials


def _share_between_forms(
    pairs: Pairs, initials: Ids, units: Floats, counts: Doubles, threads: int
) -> bool:
    """Changes the rows of `units` in place, and returns whether any words are linked."""
    release_free_memory()
    scratch = units.copy()
    links, trust = validated(pairs, scratch, threads)
    if len(links) <= LEAST_LINKED_SHARE * len(pairs):
        return False

    # A rare form may agree only with its whole family, so the pairs are validated once more.
    scratch[:] = units
    Fit(links, trust[links.rules], units, counts).apply(scratch, POOLING_STRENGTH, 0, threads)
    links, trust = validated(pairs, scratch, threads)
    del scratch

    with matrix_threads(1):  # The products are small, and more threads would only spin.
        irregular = irregular_forms(links, units, initials)
    trust = np.append(trust[links.rules], IRREGULAR_TRUST * trust[irregular.rules])
    Fit(links + irregular, trust, units, counts).apply(units, STRENGTH, FORM_SHARE, threads)
    return True
