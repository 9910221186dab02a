"""Turns a caller's training keywords into `Settings`.

An option takes its value from the first of these sources that sets it: the caller's keywords, the
preset, the earlier model in continued training, the defaults for graphs, and the usual defaults.

In this module, the *given* options are the caller's keywords. The *chosen* options are the given
options plus the preset's options.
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
    """Returns the keywords that are not None, with `iter` and `skip_gram` as `epochs` and `cbow`.

    Raises:
        SettingsError: An alias contradicts its setting, or `skip_gram` is not a boolean.
    """
    values = {name: value for name, value in keywords.items() if value is not None}
    if "skip_gram" in values:
        values["skip_gram"] = not checks.flag("skip_gram", values["skip_gram"])
    for alias, name in (("iter", "epochs"), ("skip_gram", "cbow")):
        if alias in values and values.setdefault(name, values[alias]) != values.pop(alias):
            raise SettingsError(f"`{alias}` contradicts `{name}`; give one of them")
    return values


def with_preset(given: Mapping[str, Any], start: Start) -> dict[str, Any]:
    """Returns the given options, together with the options of their preset, if they name one.

    A given option overrides the preset. An option of the preset is also left out if it would
    conflict with a given option or with the earlier model in `start`.

    Raises:
        SettingsError: The preset is unknown, or does not suit the objective.
    """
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
            "`preset='texts'` needs `objective='contrastive'`, and no other preset works with that "
            "objective"
        )
    ruled_out = dict.fromkeys(NOISE_SETTINGS, not traits.noise) | {
        "matrix": not traits.has_outputs,
        "subwords": now.get("tie") or now.get("unit_input"),
        # A user who gives `subwords` wants n-grams to be trained, which morphology would prevent.
        "morphology": ngram_lengths("subwords", given.get("subwords"))
        or now.get("graph")
        or now.get("unit_input"),
        "next_epochs": objective != "negative" or now.get("unit_input"),
        # A preset's learning rate suits only the preset's own choice of CBOW or skip-gram.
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
    """Adds the inherited options, and the defaults that depend on other options, to `chosen`.

    Args:
        start: The earlier model or vectors to inherit from, if any.
        team: The MPI ranks. More ranks get a higher default learning rate.

    Raises:
        SettingsError: A chosen option does not apply to the objective, or needs `graph` or
            `subwords`.
    """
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
    """Returns the values that cancel a model's inherited options for the columns of an edge list.

    Those options are `ends`, `weight` and `adjacency`. They are cancelled if `given` describes a
    file with other columns. For example, if the user gives `ends`, the model's `weight` and
    `adjacency` are not inherited.
    """
    if "ends" in given or given.get("adjacency"):
        return {"ends": None, "weight": None, "adjacency": False}
    return {"adjacency": False} if given.get("weight", "none") != "none" else {}


def picked(group: Any, values: Mapping[str, Any]) -> Any:
    """Builds the dataclass `group` from the `values` that are its options, and ignores the rest."""
    return group(**{name: values[name] for name in options_of(group) if name in values})
