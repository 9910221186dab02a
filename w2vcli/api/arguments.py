"""From a caller's keywords to settings. What is left out is inherited, or else the default."""

import dataclasses
import difflib
import inspect
import sys
from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeVar

from w2vcli import checks, objectives, presets
from w2vcli.errors import SettingsError
from w2vcli.model import Model
from w2vcli.settings import (
    _OF_NOISE,
    Decoding,
    Reading,
    Settings,
    default_alpha,
    ngram_lengths,
    rate_factor,
)
from w2vcli.vectors import Vectors

if sys.version_info >= (3, 11):
    from typing import Unpack as Unpack
else:
    from typing_extensions import Unpack as Unpack

Function = TypeVar("Function", bound=Callable[..., Any])

GENSIM_NAMES = {
    "vector_size": "size",
    "sg": "skip_gram",
    "hs": "objective",
    "workers": "threads",
    "ns_exponent": "noise_power",
    "max_final_vocab": "max_vocab",
    "shrink_windows": "fixed_window",
    "min_n": "subwords",
    "max_n": "subwords",
    "callbacks": "callback",
}


def settings_from(
    given: Mapping[str, Any],
    earlier: Model | Vectors | None = None,
    first_rate: Callable[[bool], float] = default_alpha,
) -> Settings:
    values: dict[str, Any] = {}
    if isinstance(earlier, Model):
        kept = (field for field in dataclasses.fields(Settings) if "per_run" not in field.metadata)
        values = {field.name: getattr(earlier.settings, field.name) for field in kept}
    elif earlier is not None:
        values = {"size": earlier.size}
        if earlier.subwords:
            ngrams = earlier.subwords.ngrams
            values |= {"subwords": ngrams.lengths, "buckets": ngrams.buckets}
    values |= _among(with_preset(given, earlier), Settings)
    cbow, subwords = values.get("cbow", Settings.cbow), ngram_lengths(values.get("subwords"))
    if not subwords:
        checks.needs("buckets", given.get("buckets") is not None, "subwords", subwords)
        values.pop("buckets", None)
    values.setdefault("alpha", first_rate(cbow) * rate_factor(cbow, subwords))
    return Settings(**values)


def with_preset(given: Mapping[str, Any], earlier: Model | Vectors | None = None) -> dict[str, Any]:
    """The keywords, and those of their preset that neither they nor `earlier` rule out."""
    own = _without_aliases(given)
    if "preset" not in own:
        return own
    options = presets.BY_NAME[checks.choice("preset", own["preset"], presets.BY_NAME)].options
    start = earlier.settings if isinstance(earlier, Model) else Settings()
    objective = own.get("objective", start.objective)
    traits = objectives.BY_NAME[checks.choice("objective", objective, objectives.BY_NAME)]
    ruled_out = [*_OF_NOISE] * (not traits.noise) + ["size"] * (earlier is not None)
    if not traits.has_outputs or isinstance(earlier, Vectors):  # whose vectors are the inputs
        ruled_out.append("matrix")
    if any(own.get(name, getattr(start, name)) for name in ("tie", "unit_input")):
        ruled_out.append("subwords")
    if own.get("cbow", options["cbow"]) != options["cbow"]:
        ruled_out.append("alpha")
    return {name: value for name, value in options.items() if name not in ruled_out} | own


def check_cut(min_count: int | None, max_vocab: int | None) -> None:
    for name, value, least in (("min_count", min_count, 0), ("max_vocab", max_vocab, 1)):
        if value is not None:
            checks.whole(name, value, least)


def refuse_unknown(function: Callable[..., Any], given: Collection[str]) -> None:
    known = inspect.signature(function).parameters
    for name in given:
        if name not in known:
            close = GENSIM_NAMES.get(name) or next(iter(difflib.get_close_matches(name, known)), "")
            hint = f"; use {close!r}" if close in known else ""
            raise TypeError(f"{function.__name__}() has no keyword {name!r}{hint}")


def listing(table: type) -> Callable[[Function], Function]:
    """Puts the table's keywords into a signature, where help() and notebooks look for them."""
    defaults = vars(Settings()) | vars(Reading()) | vars(Decoding())
    defaults |= {"iter": Settings.epochs, "skip_gram": False}
    defaults |= dict.fromkeys(
        ("alpha", "min_alpha", "noise_sharing", "buckets", "phrases", "include")
    )
    listed = [
        inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=defaults[name], annotation=kind
        )
        for name, kind in table.__annotations__.items()
    ]

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        vars(function)["__signature__"] = signature.replace(parameters=[*own, *listed])
        return function

    return decorate


def _without_aliases(given: Mapping[str, Any]) -> dict[str, Any]:
    values = {name: value for name, value in given.items() if value is not None}
    if "skip_gram" in values:
        values["skip_gram"] = not checks.flag("skip_gram", values["skip_gram"])
    for alias, name in (("iter", "epochs"), ("skip_gram", "cbow")):
        if alias in values and values.setdefault(name, values[alias]) != values[alias]:
            raise SettingsError(f"`{alias}` contradicts `{name}`; give one of them")
    return values


def _among(given: Mapping[str, Any], kind: type) -> dict[str, Any]:
    names = (field.name for field in dataclasses.fields(kind))
    return {name: given[name] for name in names if given.get(name) is not None}
