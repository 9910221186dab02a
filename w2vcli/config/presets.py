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


BY_NAME = {
    "fast": Preset(
        "good vectors soonest",
        {
            "cbow": True,
            "size": 96,
            "window": 8,
            "negative": 7,
            "noise_power": 0.5,
            "sample": 4e-05,
            "epochs": 3,
            "alpha": 0.12,
            "subwords": "4-5",
            "matrix": "sum",
        },
    ),
    "best": Preset(
        "the best vectors that we found",
        {
            "cbow": True,
            "size": 160,
            "window": 13,
            "negative": 19,
            "noise_power": 0.35,
            "sample": 4e-05,
            "epochs": 17,
            "alpha": 0.085,
            "subwords": "4-5",
            "matrix": "sum",
        },
    ),
    "small": Preset(
        "for about a million words of text",
        {"cbow": False, "window": 15, "sample": 0.0001, "epochs": 10},
    ),
    "items": Preset(
        "for predict, on logs of items",
        {
            "cbow": False,
            "size": 64,
            "window": 12,
            "negative": 40,
            "noise_sharing": 1,
            "sample": 0,
            "epochs": 15,
            "alpha": 0.05,
            "min_count": 1,
            "next_epochs": 10,
        },
    ),
}


# `graph` puts these in place of the usual defaults.
GRAPH_DEFAULTS = Preset(
    "for nodes",
    {
        "cbow": False,
        "size": 64,
        "window": 10,
        "sample": 0,
        "epochs": 1,
        "alpha": 0.035,
        "min_count": 0,
    },
)
