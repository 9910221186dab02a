"""Named sets of settings that were chosen by measurement. docs/presets.md has the figures."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Preset:
    """Options of `train` that belong together."""

    purpose: str
    options: dict[str, Any]  # These are keywords of `train`, under the names that `Settings` uses.

    def flags(self) -> str:
        """Returns the options as a shell user would give them."""
        words = []
        for name, value in self.options.items():
            if name == "cbow":
                words.append("--cbow" if value else "--skip-gram")
            else:
                words.append(f"--{'iter' if name == 'epochs' else name.replace('_', '-')} {value}")
        return " ".join(words)


# None leaves a setting alone.
# fmt: off
_TABLE: dict[str, tuple[Any, ...]] = {
    #                 fast    best    small   items   graph
    "cbow":          (True,   True,   False,  False,  False),
    "size":          (96,     160,    None,   64,     64),
    "window":        (8,      13,     15,     12,     10),
    "negative":      (7,      19,     None,   40,     None),
    "noise_power":   (0.5,    0.35,   None,   None,   None),
    "noise_sharing": (None,   None,   None,   1,      None),
    "sample":        (4e-5,   4e-5,   1e-4,   0,      0),
    "epochs":        (3,      17,     10,     15,     1),
    "alpha":         (0.12,   0.085,  None,   0.05,   0.035),
    "min_count":     (None,   None,   None,   1,      0),
    "next_epochs":   (None,   None,   None,   10,     None),
    "subwords":      ("4-5",  "4-5",  None,   None,   None),
    "matrix":        ("sum",  "sum",  None,   None,   None),
}
# fmt: on


def _column(number: int, purpose: str) -> Preset:
    return Preset(purpose, {k: row[number] for k, row in _TABLE.items() if row[number] is not None})


BY_NAME = {
    "fast": _column(0, "good vectors soonest"),
    "best": _column(1, "the best vectors that we found"),
    "small": _column(2, "for about a million words of text"),
    "items": _column(3, "for predict, on logs of items"),
}
GRAPH_DEFAULTS = _column(4, "for nodes")  # `graph` puts these in place of the usual defaults.
