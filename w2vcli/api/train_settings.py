"""Turns a caller's training keywords into `Settings`.

A setting comes from the first of these that has it: the keywords, their preset, the model that the
run goes on from, the defaults for graphs, and the usual defaults.
"""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

from w2vcli.config import checks, objectives, presets
from w2vcli.config.settings import (
    GRAPH_SETTINGS,
    NOISE_SETTINGS,
    Settings,
    default_alpha,
    ngram_lengths,
    rate_factor,
)
from w2vcli.errors import SettingsError
from w2vcli.model.model import Model
from w2vcli.model.vectors import Vectors


def settings_from(
    given: Mapping[str, Any],
    earlier: Model | Vectors | None = None,
    first_rate: Callable[[bool], float] = default_alpha,
    old_preset: dict[str, Any] | None = None,
) -> Settings:
    """Builds the Settings. `first_rate` gives the default learning rate, for CBOW or skip-gram.

    Besides the keywords, `given` may say under `is_table` that the corpus looks like a table.
    """
    chosen = with_preset(given, earlier, old_preset)
    names = [setting.name for setting in dataclasses.fields(Settings)]
    values = _inherited(earlier)
    if chosen.get("graph", values.get("graph")):
        values = presets.GRAPH_DEFAULTS.options | values
        values["alpha"] *= first_rate(False) / default_alpha(False)  # MPI raises the rate.
        if "ends" in chosen or (values.get("ends") and not given.get("is_table")):
            values |= {"ends": None, "weight": None}  # They describe another layout.
    else:
        for name in GRAPH_SETTINGS:
            checks.needs(name, chosen.get(name, False) is not False, "graph", False)
            values.pop(name, None)
    values = {name: value for name, value in (values | chosen).items() if name in names}
    cbow = values.get("cbow", Settings.cbow)
    subwords = ngram_lengths(values.get("subwords"))
    if not subwords:
        checks.needs("buckets", given.get("buckets") is not None, "subwords", subwords)
        values.pop("buckets", None)
    values.setdefault("alpha", first_rate(cbow) * rate_factor(cbow, subwords))
    return Settings(**values)


def with_preset(
    given: Mapping[str, Any],
    earlier: Model | Vectors | None = None,
    old_preset: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """Returns the given keywords, with those of their preset that suit them and `earlier`.

    A run that was begun by a past release keeps the options that its preset had then.
    """
    own = _without_aliases(given)
    if "preset" not in own:
        return own
    preset = presets.BY_NAME[checks.choice("preset", own["preset"], presets.BY_NAME)]
    options = old_preset or preset.options
    start = earlier.settings if isinstance(earlier, Model) else Settings()
    objective = own.get("objective", start.objective)
    traits = objectives.BY_NAME[checks.choice("objective", objective, objectives.BY_NAME)]
    ruled_out: list[str] = []
    if not traits.noise:
        ruled_out += NOISE_SETTINGS
    if earlier is not None:
        ruled_out.append("size")
    if not traits.has_outputs or isinstance(earlier, Vectors):  # Plain vectors become the inputs.
        ruled_out.append("matrix")
    if own.get("freeze") and earlier is not None:  # These would change the frozen vectors.
        ruled_out += ["matrix", "subwords"] if earlier.subwords else ["matrix"]
    if any(own.get(name, getattr(start, name)) for name in ("tie", "unit_input")):
        ruled_out.append("subwords")
    if objective != "negative" or own.get("unit_input", start.unit_input):
        ruled_out.append("next_epochs")
    if own.get("cbow", options["cbow"]) != options["cbow"]:
        ruled_out.append("alpha")
    return {name: value for name, value in options.items() if name not in ruled_out} | own


def _without_aliases(given: Mapping[str, Any]) -> dict[str, Any]:
    values = {name: value for name, value in given.items() if value is not None}
    if "skip_gram" in values:
        values["skip_gram"] = not checks.flag("skip_gram", values["skip_gram"])
    for alias, name in (("iter", "epochs"), ("skip_gram", "cbow")):
        if alias in values and values.setdefault(name, values[alias]) != values[alias]:
            raise SettingsError(f"`{alias}` contradicts `{name}`; give one of them")
    return values


def _inherited(earlier: Model | Vectors | None) -> dict[str, Any]:
    if earlier is None:
        return {}
    if isinstance(earlier, Model):
        kept = (field for field in dataclasses.fields(Settings) if "per_run" not in field.metadata)
        return {field.name: getattr(earlier.settings, field.name) for field in kept}
    if not earlier.subwords:
        return {"size": earlier.size}
    ngrams = earlier.subwords.ngrams
    return {"size": earlier.size, "subwords": ngrams.lengths, "buckets": ngrams.buckets}
