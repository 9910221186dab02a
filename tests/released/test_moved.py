"""Released functions that w2v itself no longer calls still do their work."""

import ast

import click
import numpy as np
import pytest

from tests.support import ROOT, write
from w2vcli import _compat
from w2vcli.analysis.analogy import solve
from w2vcli.analysis.figures.word_map import draw_map
from w2vcli.analysis.neighbors import neighbors
from w2vcli.cli import options, queries, settings_options, train
from w2vcli.cli.display import Status
from w2vcli.cli.main import w2v
from w2vcli.corpus.blocks import text_blocks
from w2vcli.corpus.sources import Source
from w2vcli.formats.load import load_model
from w2vcli.model import Model
from w2vcli.reading import UTF8, Reading
from w2vcli.settings import Settings, default_alpha


def test_queries_by_row(model):
    unit = queries.load_unit_vectors(str(model), UTF8)
    assert np.linalg.norm(unit.matrix, axis=1) == pytest.approx(1)
    rows = queries.listed_rows(unit, str(write("list", "w0_0\nw0_1\nw1_0\n")), UTF8, Status(True))
    assert solve(unit, *rows, 1)[0][0] == "w1_1"
    assert [word for word, _ in next(neighbors(unit, rows[:1], 5, rows[:2]))] == ["w0_1"]
    assert b"w0_0" in draw_map(unit, rows, 1, "svg")


def test_inheritance_by_what_was_given(model):
    old = load_model(str(model))
    old = Model(old.vocabulary, old.settings, old.inputs, old.outputs, None, 0, [], True, "words")
    arguments = ["c.txt", "-o", "v.bin", "--window", "2", "--tokenize", "chinese"]
    with train.command.make_context("train", arguments, **w2v.context_settings) as context:
        chosen = {name: context.params[name] for name in vars(Settings())}
        settings = settings_options.resolve(chosen, old, default_alpha)
        reading = options.read_like(old, Reading(tokenize="chinese"))
    assert settings == Settings(cbow=False, size=24, sample=0, window=2)
    assert reading == Reading(lowercase=True, tokenize="chinese")


def test_a_corpus_as_blocks_of_text():
    sources = [Source(str(write("c.txt", "One, two.\nThree!\n")))]
    text = "".join(text_blocks(sources, Reading(tokenize="words", advise=False)))
    assert [line.split() for line in text.strip().splitlines()] == [["One", "two"], ["Three"]]


def test_a_command_that_takes_a_reading():
    command = click.command()(options.reading(lambda reading: (reading, options.keywords(reading))))
    reading, keywords = command(["--lowercase"], standalone_mode=False)
    assert reading == Reading(lowercase=True) and keywords == {"lowercase": True}


def test_no_live_code_imports_an_old_name():
    old = {
        (f"w2vcli.{module}", name)
        for table in (_compat.MOVED, _compat.RETIRED)
        for module, names in table.items()
        for name in names
    }
    for folder in ("w2vcli", "benchmarks", "examples", "tests"):
        for path in set(ROOT.glob(f"{folder}/**/*.py")) - set(ROOT.glob("tests/released/*")):
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.ImportFrom):
                    assert not old & {(node.module, alias.name) for alias in node.names}, path


def test_modules_have_plain_names():
    marked = {path.stem for path in ROOT.glob("w2vcli/**/_[!_]*") if path.suffix in ("", ".py")}
    assert marked == {"_compat", "_native"}
