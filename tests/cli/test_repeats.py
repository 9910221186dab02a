"""No argument is dropped: an option that is given twice is used twice, or refused."""

from pathlib import Path

import click
import pandas as pd
import pytest
from click.testing import CliRunner

import w2vcli
from tests.support import QUICK, planted_text, w2v, w2v_json, write
from w2vcli.cli import main
from w2vcli.cli.catalog import COMMANDS, load_command

REPEATABLE = {"field", "group-by", "include", "plus", "minus", "word", "threshold", "corpus"}
REPEATABLE |= {"validate", "edges", "train output", "export output", "embed output"}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_with_two_values_is_repeatable_or_refused(name):
    for option in load_command(name).params:
        if not isinstance(option, click.Option) or (option.is_flag and not option.secondary_opts):
            continue
        first, last = option.opts[0], option.opts[-1]
        assert option.multiple == bool({last[2:], f"{name} {last[2:]}"} & REPEATABLE), last
        values = getattr(option.type, "choices", ["1", "0.5" if last == "--decay" else "2"])
        twice = (
            [first, *option.secondary_opts]
            if option.is_flag
            else [first, values[0], last, values[1]]
        )
        result = CliRunner().invoke(main.w2v, [name, *twice])
        assert result.exit_code == 2, twice
        assert ("give one of them" in result.output) != option.multiple, result.output


def test_the_same_value_twice_is_fine(vectors):
    assert (
        len(w2v_json("neighbors", vectors, "w0_0", "-n", 3, "-n", "03", "-q", "-q")[0]["results"])
        == 3
    )


def test_all_fields_are_read_and_remembered_and_all_outputs_written():
    lines = planted_text(300).splitlines()
    halves = {"text": [line.split(" ", 2)[2] for line in lines]}
    pd.DataFrame(halves | {"title": [" ".join(line.split()[:2]) for line in lines]}).to_csv("t.csv")
    w2v(
        "train",
        "t.csv",
        "--field",
        "title",
        "--field",
        "text",
        "-o",
        "m.w2v",
        "-o",
        "v.bin",
        *QUICK,
    )
    w2v("train", write("c.txt", "\n".join(lines)), "-o", "plain.bin", *QUICK)
    w2v("export", "m.w2v", "-o", "a.bin", "-o", "a.txt")
    assert len({Path(name).read_bytes() for name in ("v.bin", "plain.bin", "a.bin")}) == 1
    w2v("embed", "m.w2v", "t.csv", "-o", "t.bin", "-o", "t.txt")
    expected = w2vcli.embed("m.w2v", "c.txt").matrix
    assert all((w2vcli.load(name).matrix == expected).all() for name in ("t.bin", "t.txt"))
    assert w2vcli.load("a.txt").words == w2vcli.load("a.bin").words
