import numpy as np
import pytest

from tests.support import trained
from w2vcli.config.settings import Settings
from w2vcli.model.model import zero_model
from w2vcli.model.vocabulary import Vocabulary
from w2vcli.training.engine import hot_rows
from w2vcli.training.engine.hot_rows import HotRows, count_hot_rows


def test_only_rows_that_one_thread_sees_often_are_copied():
    kept = np.float32([0.25, 0.125, 0.0625, 0.25])  # the last is out of order, as after --from
    assert count_hot_rows(kept, 1000) == {"outputs": 0, "nodes": 0}
    assert count_hot_rows(kept, 100_000) == {"outputs": 2, "nodes": 6}
    assert count_hot_rows(np.full(1000, 1e-3), 1e12) == {"outputs": 512, "nodes": 512}


def test_the_changes_of_two_threads_are_averaged():
    model = zero_model(Vocabulary(["a", "b"], np.array([2, 1]), 1), Settings(size=1))
    model.outputs[:] = 10
    copies = [HotRows(model, {"outputs": 1, "nodes": 1}) for _ in range(2)]
    for copy, change in zip(copies, (2, 4), strict=True):
        copy.fetch()
        copy.own["outputs"] += change
    for copy in copies:
        copy.contribute(1 / 2)
    assert model.outputs.tolist() == [[13], [10]]


@pytest.mark.parametrize("objective", ["negative", "hs", "hs+negative"])
def test_copied_rows_reach_the_model(corpus, objective, monkeypatch):
    alone = trained(corpus, cbow=False, epochs=6, objective=objective)
    monkeypatch.setattr(hot_rows, "FEWEST_PREDICTIONS", 1)  # every row
    copied = trained(corpus, threads=2, cbow=False, epochs=6, objective=objective)
    assert copied.losses[-1] == pytest.approx(alone.losses[-1], rel=0.03)
    assert all(matrix.any(axis=1).all() for matrix in copied.matrices().values())
