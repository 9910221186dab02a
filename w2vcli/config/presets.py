"""Named sets of settings that were chosen by measurement. See docs/measurements.md."""

import math
from dataclasses import dataclass
from typing import Any

FULL_CORPUS = 10_000_000  # `fast` and `best` are stretched for fewer tokens than this.
MOST_STRETCH = 5


@dataclass(frozen=True)
class Preset:
    """Options of `train` that belong together."""

    purpose: str
    options: dict[str, Any]  # These are keywords of `train`, under the names that `Settings` uses.
    fits_corpus: bool = False

    def for_corpus(self, tokens: int) -> dict[str, Any]:
        """Returns the options that change for a corpus of this many tokens.

        A small corpus is subsampled less, and needs at least a few epochs. Its words are rare,
        and so have high learning rates of their own.
        """
        if not self.fits_corpus or tokens >= FULL_CORPUS:
            return {}
        stretch = min(math.sqrt(FULL_CORPUS / tokens), MOST_STRETCH)
        return {
            "sample": float(f"{self.options['sample'] * stretch:.2g}"),
            "epochs": max(self.options["epochs"], round(2 * stretch)),
            "alpha": float(f"{self.options['alpha'] / stretch**0.25:.2g}"),
        }

    def flags(self) -> str:
        """Returns the options as a shell user would give them."""
        words = []
        for name, value in self.options.items():
            if name == "cbow":
                words.append("--cbow" if value else "--skip-gram")
            elif value is True:
                words.append(f"--{name}")
            else:
                words.append(f"--{'iter' if name == 'epochs' else name.replace('_', '-')} {value}")
        return " ".join(words)


# None leaves a setting alone.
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
    "fast": _column(0, "good vectors soonest", fits_corpus=True),
    "best": _column(1, "the best vectors that we found", fits_corpus=True),
    "small": _column(2, "for about a million words, with no use of their spelling"),
    "items": _column(3, "for predict, on logs of items"),
    "texts": Preset(
        "for embed, to search, compare or cluster documents",
        {"objective": "contrastive", "size": 256, "epochs": 10, "min_count": 1, "subwords": "4-5"}
        | {"lowercase": True, "tokenize": "prose"},
    ),
}
GRAPH_DEFAULTS = _column(4, "for nodes")  # `graph` puts these in place of the usual defaults.
# An input then knows only the nodes after it, and an output those before it.
DIRECTED_DEFAULTS = {"window": 10, "matrix": "sum"}
