"""Named sets of settings that were chosen by measurement. See docs/measurements.md."""

import math
from dataclasses import dataclass
from typing import Any

FULL_CORPUS = 10_000_000  # `fast` and `best` adapt to a corpus with fewer tokens than this.
LARGEST_FACTOR = 5
FEWEST_TEXT_EPOCHS = 5


@dataclass(frozen=True)
class Preset:
    """A set of options for `train`.

    Attributes:
        purpose: What the preset is for, as `w2v train --help` shows it.
        options: Keywords of `train`, under their main names (`cbow`, and not `skip_gram`).
        fits_corpus: Whether some of the options adapt to a small corpus. See `for_corpus`.
    """

    purpose: str
    options: dict[str, Any]
    fits_corpus: bool = False

    def for_documents(self, length: float) -> dict[str, Any]:
        """Returns the options of `texts` that change for documents of this mean number of tokens.

        The contrastive objective splits each document anew in each epoch. A short document has few
        different splits, so it has taught all that it can after a few epochs.
        """
        epochs = max(round(2 * math.sqrt(length)), FEWEST_TEXT_EPOCHS)
        return {"epochs": min(epochs, self.options["epochs"])}

    def for_corpus(self, tokens: int) -> dict[str, Any]:
        """Returns the options that change for a corpus of this many tokens.

        A small corpus is subsampled less, and gets at least a few epochs. The learning rate is
        lowered, because all words of a small corpus are rare, and the scaled optimizer raises the
        learning rate of rare words.
        """
        if not self.fits_corpus or tokens >= FULL_CORPUS:
            return {}
        factor = min(math.sqrt(FULL_CORPUS / tokens), LARGEST_FACTOR)
        return {
            "sample": float(f"{self.options['sample'] * factor:.2g}"),
            "epochs": max(self.options["epochs"], round(2 * factor)),
            "alpha": float(f"{self.options['alpha'] / factor**0.25:.2g}"),
        }

    def flags(self) -> str:
        """Returns the options as command-line flags, such as "--cbow --size 96"."""
        words = []
        for name, value in self.options.items():
            if name == "cbow":
                words.append("--cbow" if value else "--skip-gram")
            elif value is True:
                words.append(f"--{name}")
            else:
                words.append(f"--{'iter' if name == 'epochs' else name.replace('_', '-')} {value}")
        return " ".join(words)


# None means that the preset does not set the option.
# fmt: off
_TABLE: dict[str, tuple[Any, ...]] = {
    #                 fast    best    small   items   graph
    "cbow":          (True,   True,   True,   False,  False),
    "size":          (96,     288,    None,   64,     128),
    "window":        (7,      8,      8,      12,     4),
    "negative":      (6,      7,      10,     40,     3),
    "noise_power":   (0.5,    0.3,    None,   None,   None),
    "noise_sharing": (None,   None,   None,   1,      None),
    "sample":        (4e-5,   5e-5,   3e-4,   0,      0),
    "epochs":        (2,      13,     12,     15,     1),
    "alpha":         (0.09,   0.043,  0.03,   0.05,   0.03),
    "min_count":     (None,   None,   None,   1,      0),
    "next_epochs":   (None,   None,   None,   10,     None),
    "morphology":    (True,   True,   None,   None,   None),
    "subwords":      ("4-5",  "3-5",  None,   None,   None),
    "matrix":        ("sum",  "sum",  "sum",  None,   None),
    "smooth":        (None,   None,   None,   None,   0.8),
}
# fmt: on


def _column(number: int, purpose: str, fits_corpus: bool = False) -> Preset:
    options = {name: row[number] for name, row in _TABLE.items() if row[number] is not None}
    return Preset(purpose, options, fits_corpus)


BY_NAME = {
    "fast": _column(0, "good vectors in the shortest time", fits_corpus=True),
    "best": _column(1, "the best vectors that we found", fits_corpus=True),
    "small": _column(2, "for a small corpus (about a million tokens) of ids or codes"),
    "items": _column(3, "for recommending items with predict, from an event log"),
    "texts": Preset(
        "for document vectors from embed, to search, compare or cluster",
        {"objective": "contrastive", "size": 256, "epochs": 15, "min_count": 1, "subwords": "4-5"}
        | {"lowercase": True, "tokenize": "prose"},
    ),
}
GRAPH_DEFAULTS = _column(4, "for nodes")  # With `graph`, these replace the usual defaults.
# In a directed graph, a node's input vector reflects only the nodes that follow it on walks, and
# its output vector only the nodes that precede it. The sum reflects both.
DIRECTED_DEFAULTS = {"window": 10, "matrix": "sum"}
