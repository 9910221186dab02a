"""Turns a caller's training keywords into `Settings`.

An option comes from the first of these that has it: the keywords, their preset, the model that the
run goes on from, the defaults for graphs, and the usual defaults.
"""

from collections.abc import Mapping
from typing import Any

from w2vcli.config import checks, objectives, presets
from w2vcli.config.options import options_of
from w2vcli.config.reading import Reading
from w2vcli.config.settings import (
    NOISE_SETTINGS,
    NOT_FOR_TEXTS,
    TEXT_DEFAULTS,
    Settings,
    Walks,
    default_alpha,
    default_optimizer,
    ngram_lengths,
)
from w2vcli.errors import SettingsError
from w2vcli.training.mpi.team import Team
from w2vcli.training.start import Start

PRESET_READING = ("lowercase", "tokenize")  # A preset may set these corpus options.


def given_options(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the keywords that are not None, with each alias under its setting's own name."""
    values = {name: value for name, value in keywords.items() if value is not None}
    if "skip_gram" in values:
        values["skip_gram"] = not checks.flag("skip_gram", values["skip_gram"])
    for alias, name in (("iter", "epochs"), ("skip_gram", "cbow")):
        if alias in values and values.setdefault(name, values[alias]) != values.pop(alias):
            raise SettingsError(f"`{alias}` contradicts `{name}`; give one of them")
    return values


def with_preset(given: Mapping[str, Any], start: Start) -> dict[str, Any]:
    """Returns the given options, with those of their preset that suit them and the start."""
    if "preset" not in given:
        return dict(given)
    options = presets.BY_NAME[checks.choice("preset", given["preset"], presets.BY_NAME)].options
    now = {**start.inherited(), **given}
    objective = _objective({**start.inherited(), **options, **given})
    traits = objectives.BY_NAME[objective]
    if traits.compares_texts != objectives.BY_NAME[_objective(options)].compares_texts:
        origin = "" if "objective" in given else ", which `from_` was trained with"
        raise SettingsError(
            f"`preset={given['preset']!r}` does not suit `objective={objective!r}`{origin}; "
            "`preset='texts'` and `objective='contrastive'` go only with each other"
        )
    ruled_out = dict.fromkeys(NOISE_SETTINGS, not traits.noise) | {
        "matrix": not traits.has_outputs,
        "subwords": now.get("tie") or now.get("unit_input"),
        # Morphology would keep the n-grams that the user asks for out of training.
        "morphology": ngram_lengths("subwords", given.get("subwords"))
        or now.get("graph")
        or now.get("unit_input"),
        "next_epochs": objective != "negative" or now.get("unit_input"),
        "alpha": given.get("cbow") not in (None, options.get("cbow")),
    }
    has_own_tokens = start.words or given.keys() & {"vocab", "separator", "group_by"}
    ruled_out |= dict.fromkeys(PRESET_READING, has_own_tokens)
    ruled_out |= dict.fromkeys(start.fixed_settings(), True)
    return {name: value for name, value in options.items() if not ruled_out.get(name)} | dict(given)


def preset_reading(chosen: Mapping[str, Any], given: Mapping[str, Any]) -> Reading:
    """Returns the corpus options that a preset has added to the `given` options."""
    added = chosen.keys() - given.keys()
    return Reading(**{name: chosen[name] for name in PRESET_READING if name in added})


def with_defaults(chosen: Mapping[str, Any], start: Start, team: Team) -> dict[str, Any]:
    """Adds to the chosen options those that are inherited, and the defaults that depend on them."""
    values = start.inherited()
    if objectives.BY_NAME[_objective({**values, **chosen})].compares_texts:
        _refuse_window_settings(chosen)
        values = TEXT_DEFAULTS | values
    if chosen.get("graph", values.get("graph")):
        usual = dict(presets.GRAPH_DEFAULTS.options)
        if chosen.get("directed") and not start.words:
            usual |= presets.DIRECTED_DEFAULTS
            if chosen.get("objective") == "hs":
                del usual["matrix"]
        if start.words and not start.is_smoothed():
            usual["smooth"] = 0
        values = usual | values
        values["alpha"] *= team.rate_factor(cbow=False)
        values |= other_layout(chosen)
    else:
        for name in options_of(Walks):
            is_used = chosen.get(name, False) is not False
            checks.needs(name, is_used or (name == "bipartite" and name in chosen), "graph", False)
            values.pop(name, None)
    values |= chosen
    cbow = values.get("cbow", Settings.cbow)
    if not (subwords := ngram_lengths("subwords", values.get("subwords"))):
        checks.needs("buckets", "buckets" in chosen, "subwords", subwords)
        values.pop("buckets", None)
    fitting = default_optimizer(values.get("alpha"), values.get("next_epochs"))
    optimizer = values.get("optimizer", fitting)
    alpha = default_alpha(cbow, bool(subwords) and not values.get("morphology"), optimizer)
    return {"alpha": alpha * team.rate_factor(cbow)} | values


def _objective(values: Mapping[str, Any]) -> str:
    return checks.choice("objective", values.get("objective", "negative"), objectives.BY_NAME)


def _refuse_window_settings(chosen: Mapping[str, Any]) -> None:
    for name in NOT_FOR_TEXTS:
        if chosen.get(name) or (name == "cbow" and name in chosen):
            shown = "skip_gram" if name == "cbow" and not chosen[name] else name
            raise SettingsError(
                f"`{shown}` has no meaning for `objective='contrastive'`, which compares the mean "
                "vectors of whole texts; leave it out"
            )


def other_layout(given: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the settings that undo what a model remembers of another layout of edges."""
    if "ends" in given or given.get("adjacency"):
        return {"ends": None, "weight": None, "adjacency": False}
    return {"adjacency": False} if given.get("weight", "none") != "none" else {}


def picked(group: Any, values: Mapping[str, Any]) -> Any:
    """Builds a dataclass of options from those of the values that belong to it."""
    return group(**{name: values[name] for name in options_of(group) if name in values})
