"""Whatever a release offered is still there."""

import json

import pytest

import w2vcli
from tests.released import names, surface
from w2vcli import arrays, vocab
from w2vcli.cli import export, main


def broken_names():
    lists = surface.OFFERED_NAMES, surface.INTERNAL_NAMES
    return list(names.breakages(line for path in lists for line in path.read_text().splitlines()))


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
        (vocab, "decode_word", None, "w2vcli.vocab:decode_word is gone"),
        (vocab.Vocabulary, "cut", None, "w2vcli.vocab:Vocabulary.cut is gone"),
        (w2vcli.WordVectors, "select", None, "w2vcli:TrainedModel.select is gone"),
        (vocab, "decode_word", 5, "w2vcli.vocab:decode_word cannot be called"),
        (arrays, "row_blocks", lambda rows, width: 0, "cells is gone"),
        (arrays, "row_blocks", lambda rows, width, cells: 0, "cells is now required"),
        (arrays, "row_blocks", lambda rows, width, cells=7: 0, "cells has another default"),
        (arrays, "row_blocks", lambda width, rows, cells=1 << 18: 0, "rows has moved"),
        (arrays, "row_blocks", lambda rows, width, cells=1 << 18, *, x: 0, "x is new and required"),
    ],
)
def test_the_check_of_names_can_fail(owner, name, replacement, complaint, monkeypatch):
    if replacement is None:
        monkeypatch.delattr(owner, name)
    else:
        monkeypatch.setattr(owner, name, replacement)
    assert complaint in "\n".join(broken_names())


def test_the_check_of_names_finds_a_lost_module_and_a_lost_attribute():
    lines = ["w2vcli.nowhere", "w2vcli.cli.exits:Signals.nothing"]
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
