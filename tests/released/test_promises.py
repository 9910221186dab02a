"""Whatever a release offered is still there. The lists in this folder only ever grow."""

import importlib
import json
import shutil
from pathlib import Path

import griffe
import pytest

import w2vcli
from tests.released import surface
from w2vcli.cli import export, main

# The stubs do not record values.
UNRECORDED = {
    griffe.BreakageKind.ATTRIBUTE_CHANGED_VALUE,
    griffe.BreakageKind.PARAMETER_CHANGED_DEFAULT,
}


def released_modules():
    for section in surface.NAMES.read_text().split(surface.MODULE_MARK)[1:]:
        name, _, stub = section.partition("\n")
        yield griffe.visit(name, surface.NAMES, stub)


def broken_names(package):
    for module in released_modules():
        try:
            current = package.modules_collection[module.name]
        except KeyError:
            yield f"{module.name}: Module was removed"
            continue
        for breakage in griffe.find_breaking_changes(module, current):
            if breakage.kind not in UNRECORDED:
                yield f"{module.name}:{breakage.obj.name}: {breakage.kind.value}"


def lost(current, kind):
    released = json.loads(surface.COMMAND_LINE.read_text())
    return [
        f"{name} {item}".strip()
        for name, items in released.items()
        if name.startswith("JSON") == (kind == "JSON")
        for item in (items if name in current else [""])
        if item not in current.get(name, [])
    ]


def test_no_python_name_or_parameter_is_gone():
    assert list(broken_names(surface.python_package())) == []
    for module in released_modules():  # griffe only reads the source
        assert set(module.members) <= set(dir(importlib.import_module(module.name)))


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        ("vocab.py", "def decode_word", "def _decode", "vocab:decode_word: Public object was rem"),
        ("vocab.py", "def cut", "def trim", "vocab:cut: Public object was removed"),
        ("vocab.py", "    lines: int = 0", "", "vocab:__init__: Parameter was removed"),
        ("arrays.py", "cells: int = 1 << 18", "cells: int", "Parameter is now required"),
        ("arrays.py", "rows: int, width: int", "width: int, rows: int", "parameter was moved"),
        ("corpus/phrases.py", "SPACE, JOIN,", "GAP, JOIN,", "phrases:SPACE: Public object"),
        ("parallel.py", None, None, "parallel: Module was removed"),
    ],
)
def test_the_check_of_names_can_fail(file, old, new, complaint):
    only_source = shutil.ignore_patterns("*.so", "__pycache__")
    copy = shutil.copytree(Path(w2vcli.__file__).parent, Path("w2vcli"), ignore=only_source)
    if old:
        (copy / file).write_text((copy / file).read_text("utf-8").replace(old, new), "utf-8")
    else:
        (copy / file).unlink()
    assert complaint in "\n".join(broken_names(surface.python_package(copy.resolve())))


def test_no_command_or_flag_is_gone(monkeypatch):
    assert lost(surface.flags(), "flags") == []

    kept = [option for option in export.command.params if option.name != "top"]
    monkeypatch.setattr(export.command, "params", kept)
    monkeypatch.setattr(main, "COMMANDS", [name for name in main.COMMANDS if name != "plot"])
    assert lost(surface.flags(), "flags") == ["w2v export --top", "w2v plot"]


def test_no_json_key_is_gone():
    keys = surface.json_keys()
    assert lost(keys, "JSON") == []

    keys["JSON of neighbors"].remove("[].results[].score")
    assert lost(keys, "JSON") == ["JSON of neighbors [].results[].score"]
