"""Released functions that w2v itself no longer calls still do their work."""

import numpy as np
import pytest

from tests.support import write
from w2vcli.analysis.analogy import solve
from w2vcli.analysis.figures.word_map import draw_map
from w2vcli.cli import options, queries, settings_options, train
from w2vcli.cli.display import Status
from w2vcli.cli.main import w2v
from w2vcli.formats.load import load_model
from w2vcli.model import Model
from w2vcli.settings import UTF8, Reading, Settings, default_alpha


def test_queries_by_row(model):
    unit = queries.load_unit_vectors(str(model), UTF8)
    assert np.linalg.norm(unit.matrix, axis=1) == pytest.approx(1)
    rows = queries.listed_rows(unit, str(write("list", "w0_0\nw0_1\nw1_0\n")), UTF8, Status(True))
    assert solve(unit, *rows, 1)[0][0] == "w1_1"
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
