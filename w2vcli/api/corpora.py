"""From a caller's keywords to a Reading. What is left out is as a model remembers it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from w2vcli import checks
from w2vcli.api.paths import paths_among
from w2vcli.corpus.kinds import look_like_tables
from w2vcli.corpus.source import AnySource
from w2vcli.errors import SettingsError
from w2vcli.formats import phrase_table
from w2vcli.settings import _LAYOUT, Decoding, Reading

CONFLICTS = {
    ("separator", "tokenize"): "both say where tokens end",
    ("group_by", "tokenize"): "an event is one token",
    ("group_by", "separator"): "an event is one token",
    ("field", "paragraphs"): "a record is one sentence",
}


def asked(given: Mapping[str, Any]) -> Reading:
    """What the keywords alone say, for use before any file has been read."""
    return Reading(
        **_values({**given, "phrases": None, "order_by": None, "group_by": None, "id": None})
    )


def reading_from(
    given: Mapping[str, Any], remembered: Reading | None = None, sources: Sequence[AnySource] = ()
) -> Reading:
    own, kept = _values(given), (remembered or Reading()).stored()
    replaced = ["separator", "tokenize"] if own.keys() & {"separator", "tokenize"} else []
    if "field" in own or not look_like_tables(sources) or "separator" in own.keys() - kept.keys():
        replaced += _LAYOUT
    reading = Reading(**{name: kept[name] for name in kept if name not in replaced} | own)
    checks.needs("language", "language" in own, "lowercase", reading.lowercase)
    return reading


def inputs(sources: Sequence[AnySource], given: Mapping[str, Any]) -> list[str]:
    """The files that reading the corpus needs."""
    return paths_among(given.get("phrases"), *(source.path for source in sources))


def _values(given: Mapping[str, Any]) -> dict[str, Any]:
    decoding, values = (
        {f.name: given[f.name] for f in fields(kind) if given.get(f.name) is not None}
        for kind in (Decoding, Reading)
    )
    values["decoding"] = Decoding(**decoding)
    for pair, reason in CONFLICTS.items():
        if all(values.get(name) not in (None, getattr(Reading, name)) for name in pair):
            raise SettingsError(f"give `{pair[0]}` or `{pair[1]}`, as {reason}")
    if values.get("separator") == r"\t":  # a tab is hard to type
        values["separator"] = "\t"
    if isinstance(globs := values.get("include", ()), str):
        globs = [globs]
    if "phrases" in values:
        values["phrases"] = phrase_table.read(os.fspath(values["phrases"]), values["decoding"])
    return values | {"include": tuple(globs)}
