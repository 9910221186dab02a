"""Whatever a release offered is still there."""

import json

import pytest

import w2vcli
from tests.released import names, surface
from w2vcli.cli import main
from w2vcli.cli.commands import export


def broken_names():
    return list(names.breakages(surface.OFFERED_NAMES.read_text().splitlines()))


def lost(current, kind):
    released = json.loads(surface.COMMAND_LINE.read_text())
    return [
        f"{name} {item}".strip()
        for name, items in released.items()
        if name.startswith("JSON") == (kind == "JSON")
        for item in (items if name in current else [""])
        if item not in current.get(name, [])
    ]


def test_no_python_name_parameter_or_default_is_gone():
    assert broken_names() == []


@pytest.mark.parametrize(
    ("owner", "name", "replacement", "complaint"),
    [
        (w2vcli.WordVectors, "select", None, "w2vcli:TrainedModel.select is gone"),
        (w2vcli.WordVectors, "save", 5, "w2vcli:WordVectors.save cannot be called"),
        (w2vcli.WordVectors, "save", lambda self, path: 0, "format is gone"),
        (w2vcli.WordVectors, "save", lambda self, path, format: 0, "format is now required"),
        (w2vcli.WordVectors, "save", lambda self, path, format=7: 0, "format has another default"),
        (w2vcli.WordVectors, "save", lambda path, self, format=None: 0, "path has moved"),
        (w2vcli.WordVectors, "save", lambda self, path, format=None, *, x: 0, "x is new and req"),
    ],
)
def test_the_check_of_names_can_fail(owner, name, replacement, complaint, monkeypatch):
    if replacement is None:
        monkeypatch.delattr(owner, name)
    else:
        monkeypatch.setattr(owner, name, replacement)
    assert complaint in "\n".join(broken_names())


def test_the_check_of_names_finds_a_lost_module_and_a_lost_attribute():
    lines = ["w2vcli.nowhere", "w2vcli:WordVectors.nothing"]
    assert list(names.breakages(lines)) == [f"{line} is gone" for line in lines]


def test_no_command_or_flag_is_gone(monkeypatch):
    assert lost(surface.flags(), "flags") == []

    kept = [option for option in export.command.params if option.name != "top"]
    monkeypatch.setattr(export.command, "params", kept)
    monkeypatch.setattr(main, "COMMANDS", [name for name in main.COMMANDS if name != "plot"])
    assert lost(surface.flags(), "flags") == ["w2v plot", "w2v export --top"]


def test_no_json_key_is_gone():
    keys = surface.json_keys()
    assert lost(keys, "JSON") == []

    keys["JSON of neighbors"].remove("[].results[].score")
    assert lost(keys, "JSON") == ["JSON of neighbors [].results[].score"]
