"""Moves the forms of a word so that, for example, walking - walked approaches the mean ing - ed.

A link is a pair of related words, and a rule is their change of spelling (see `refine.py`). A
rule's offset d is the mean difference between the two vectors of its links. The fit is retrofitting
(Faruqui et al. 2015), extended with these offsets. Over the words w and the links (a, b), the fit
minimises

    Σ anchor(w) ‖v(w) - start(w)‖² + strength · Σ weight(a, b) ‖v(b) - v(a) - d(rule)‖²

A word's anchor says how strongly the word is held at its starting vector. The anchor grows with the
word's count, so frequent words move less.
"""

import numpy as np

from w2vcli.basics.arrays import Doubles, Floats
from w2vcli.basics.csr import CSR
from w2vcli.basics.parallel import for_each
from w2vcli.model.morphology.pairs import Pairs

SWEEPS = 3
# Without damping, the two words of an isolated pair would swap places at every sweep.
DAMPING = 0.8
FORM_ANCHOR = 0.01
STRIP = 48  # Columns are independent, so each thread fits this many columns at a time.


class Fit:
    """Retrofits vectors to a set of links by Jacobi sweeps. Words without a link are unchanged."""

    def __init__(self, links: Pairs, trust: Doubles, units: Floats, counts: Doubles) -> None:
        """Computes the rules' offsets, the words' anchors and the links' weights.

        Args:
            links: The pairs of words to fit.
            trust: The weight of each link.
            units: The unit vector of every word, linked or not. The offsets are measured on these.
            counts: The count of every word, linked or not.
        """
        ends = np.column_stack([links.firsts, links.seconds]).ravel()
        self._rows, links_of = CSR(np.arange(0, len(ends) + 1, 2), ends).transposed()
        places = np.zeros(len(units), np.uint32)
        places[self._rows] = np.arange(len(self._rows))
        self._anchors = np.sqrt(np.sqrt(np.sqrt(counts[self._rows] / 100)))
        self._differences = _mean_differences(links, units, counts)

        # From here on, each link is listed twice, once for each of its words.
        self._owners, listed = links_of.owners(), links[links_of.members]
        is_second = listed.seconds == self._rows[self._owners]
        others = places[np.where(is_second, listed.firsts, listed.seconds)]
        self._others, self._rules = CSR(links_of.starts, others), CSR(links_of.starts, listed.rules)
        # A link's weight is reduced according to the degrees of its two words. Otherwise a word's
        # many forms would outweigh the word's own trained vector.
        trust = trust[links_of.members]
        degrees = np.bincount(self._owners, trust)
        self._weights = trust / np.sqrt(np.sqrt(degrees[self._owners] * degrees[others]))
        self._signed_weights = np.where(is_second, self._weights, -self._weights).astype(np.float32)

    def apply(self, units: Floats, strength: float, form_share: float, threads: int) -> None:
        """Fits the linked rows of `units` in place.

        The fit leaves the forms of a word too close together. So the fit is run a second time,
        starting from zero vectors. That solution is made of the rules' offsets alone, so it gives
        each word a vector for its grammatical category, such as "past tense". Adding that category
        vector separates the forms again.

        Args:
            units: The unit vector of every word.
            strength: The weight of the links relative to the anchors.
            form_share: The weight with which the category vector is added. 0 skips the second fit.
        """

        def fit_strip(first: int) -> None:
            strip = slice(first, first + STRIP)
            start = np.ascontiguousarray(units[self._rows, strip])
            offsets = np.zeros_like(start)
            differences = np.ascontiguousarray(self._differences[:, strip])
            self._rules.add_weighted_rows(self._signed_weights, differences, offsets)
            fitted = self._solve(start, offsets, self._anchors, strength)
            if form_share:
                offsets *= form_share
                fitted += self._solve(np.zeros_like(start), offsets, FORM_ANCHOR, strength)
            units[self._rows, strip] = fitted

        for_each(fit_strip, range(0, units.shape[1], STRIP), threads)

    def _solve(
        self, start: Floats, offsets: Floats, anchors: Doubles | float, strength: float
    ) -> Floats:
        """Returns the fitted rows. `start` is overwritten."""
        steps = DAMPING / (anchors + strength * np.bincount(self._owners, self._weights))
        weights = (strength * steps[self._owners] * self._weights).astype(np.float32)
        fixed = start * _column(anchors * steps)
        before, after = start, offsets * _column(strength * steps)
        fixed += after
        for _ in range(SWEEPS):
            np.multiply(before, 1 - DAMPING, out=after)
            after += fixed
            self._others.add_weighted_rows(weights, before, after)
            before, after = after, before
        return before


def _mean_differences(links: Pairs, units: Floats, counts: Doubles) -> Floats:
    """Returns each rule's offset: the weighted mean of v(b) - v(a) over the rule's links.

    Links between frequent words weigh more, because their vectors are less noisy.
    """
    weights = np.sqrt(np.minimum(counts[links.firsts], counts[links.seconds]))
    weights /= np.bincount(links.rules, weights)[links.rules]
    order = np.argsort(links.rules, kind="stable")
    starts = np.append(0, np.bincount(links.rules).cumsum())
    means = np.zeros((len(starts) - 1, units.shape[1]), np.float32)
    for ends, sign in ((links.seconds, 1), (links.firsts, -1)):
        signed = (sign * weights[order]).astype(np.float32)
        CSR(starts, ends[order]).add_weighted_rows(signed, units, means)
    return means


def _column(values: Doubles) -> Floats:
    return values.astype(np.float32)[:, None]
