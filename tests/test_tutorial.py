"""docs/tutorial.md, run as a reader would run it.

The corpus is the standard library of whichever Python runs the tests, and training is not
repeatable. So these tests check the form of each output, and only those results that are clear.
"""

import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support import ROOT, SCRIPTS, run

PAGE = (ROOT / "docs/tutorial.md").read_text("utf-8")
BLOCKS = re.findall(r"```sh\n(.*?)```\n\n```text\n(.*?)```", PAGE, re.S)
END_OF_BLOCK = "-- end of block --"
NUMBER = r"-?\d[\d,]*(\.\d+)?(e-\d+)?"
WEEKDAYS = {"tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}


class Step(NamedTuple):
    commands: str
    output: str


SHOWN = [Step(*block) for block in BLOCKS]


def run_the_page():
    """Runs the page's blocks in one shell, and returns each with its stdout and stderr."""
    shutil.copytree(ROOT / "examples", "examples")
    script = "".join(f"{step.commands}echo '{END_OF_BLOCK}'\n" for step in SHOWN)
    # Messages go to stdout, to keep their place in the output. A failure copies it all to stderr.
    command = 'bash -ec "$0" > printed.txt 2>&1 || { cat printed.txt >&2; exit 1; }'
    run(["bash", "-c", command], script, env={"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"})
    outputs = Path("printed.txt").read_text("utf-8").split(f"{END_OF_BLOCK}\n")[:-1]
    return [Step(step.commands, output) for step, output in zip(SHOWN, outputs, strict=True)]


def shape(line):
    """Returns a line without what varies: figures, ranked words, padding and the CPU's kernel."""
    line = " ".join(line.split())
    line = re.sub(rf"^\S+(?=( {NUMBER})+$)", "WORD", line)
    line = re.sub(r"\w+ kernel, (tiles|blocks)", "KERNEL", line)
    return re.sub(NUMBER, "N", line)


def has_shape(output, shown):
    """Tells whether an output has the shown lines, where `...` stands for one line or more."""
    lines = (".+" if line == "..." else re.escape(shape(line)) for line in shown.splitlines())
    return bool(re.fullmatch("\n".join(lines), "\n".join(map(shape, output.splitlines())), re.S))


def output_of(steps, part_of_command):
    [output] = [step.output for step in steps if part_of_command in step.commands]
    return output


def ranked_words(output):
    return re.findall(r"^ *(\S+) +-?\d\.\d{4}$", output, re.M)


def figures(output):
    return [float(figure) for figure in re.findall(r"-?\d\.\d{4}$", output, re.M)]


def check_shapes(steps):
    for step, shown in zip(steps, SHOWN, strict=True):
        assert has_shape(step.output, shown.output), f"{step.commands}printed\n{step.output}"


def check_claims(steps):
    """Checks what the page's sentences say about the outputs."""
    assert int(output_of(steps, "wc -w").split()[0]) > 700_000
    vocabulary = output_of(steps, "build-vocab").replace(",", "")
    kept, distinct = map(int, re.findall(r"\d+", vocabulary)[:2])
    assert 10_000 < kept < distinct / 2 and "\n</s> " in vocabulary and "\nthe " in vocabulary

    losses = figures(output_of(steps, "w2v train"))
    assert len(losses) > 1 and losses[-1] < losses[0]

    neighbors = ranked_words(output_of(steps, "Monday socket"))
    assert WEEKDAYS & set(neighbors[:5]) and any("sock" in word for word in neighbors[5:])
    assert "directory" in ranked_words(output_of(steps, "directorry"))
    assert "writer" in ranked_words(output_of(steps, "read reader write"))

    assert f"\n{kept} 96\n" in output_of(steps, "w2v export")
    alike, unrelated = figures(output_of(steps, "w2v similarity"))
    assert alike > unrelated + 0.2
    assert figures(output_of(steps, "gensim")) == pytest.approx([alike], abs=2e-4)


def test_the_tutorial_runs_and_prints_what_it_shows():
    real = run_the_page()
    check_shapes(real)
    check_claims(real)
    assert Path("demo/map.png").read_bytes().startswith(b"\x89PNG")


def test_the_shown_outputs_bear_out_the_text():
    check_claims(SHOWN)


def test_every_block_of_commands_is_followed_by_its_output():
    assert re.findall(r"^```(\w+)", PAGE, re.M) == ["sh", "text"] * len(SHOWN)


def test_a_shape_ignores_figures_and_words_but_not_the_layout():
    shown = "...\nmonday:\n  sunday  0.8710\n"
    assert has_shape("a warning\nmonday:\n  week  -0.1000\n", shown)
    assert not has_shape("a warning\nmonday:\n  0.8710  sunday\n", shown)
    assert not has_shape("a warning\nmonday:\n  sunday  0.8710\n  week  0.5000\n", shown)
    assert not has_shape("monday:\n  sunday  0.8710\n", shown)
