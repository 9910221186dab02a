"""Where a worker's changes go, at what rate, and what it counts."""

import numpy as np
import pytest

import w2vcli
from tests.support import KEYWORDS, make_trainer, numbered


def change_by(trainer, worker, pieces, first=0, alpha=0.01, step=0.0):
    before = trainer.model.outputs.copy()
    trainer.workers[worker].train(np.array(pieces), first, alpha, step, 0)
    return np.linalg.norm(trainer.model.outputs - before)


def test_a_thread_that_has_stalled_takes_up_the_current_rate():
    def change(stalled):
        trainer = make_trainer(numbered(64_000, 10**6), threads=2)
        falling = {"alpha": 0.01, "step": -0.01 / 1000}
        if stalled:  # the other thread does nine tenths of the epoch meanwhile
            change_by(trainer, 1, range(1, 901), first=1, **falling)
            trainer.model.outputs[:] = 0
            trainer.model.inputs[:] = make_trainer(numbered(64_000, 10**6)).model.inputs
        return change_by(trainer, 0, [0], **falling)

    assert change(stalled=True) / change(stalled=False) == pytest.approx(0.1, rel=0.05)


def test_the_first_new_word_is_not_frozen():
    earlier = w2vcli.from_arrays(["a", "b"], np.eye(2, 24))
    lines = [["a", "new", "b"]] * 50
    rows = [
        w2vcli.train(lines, from_=earlier, freeze=True, **KEYWORDS | {"iter": n}) for n in (1, 2)
    ]
    assert (rows[0].matrix != rows[1].matrix).any(axis=1).tolist() == [False, False, True]


@pytest.mark.parametrize(("cbow", "predictions"), [(True, 30), (False, 60)])
def test_a_prediction_is_a_window_or_a_pair(cbow, predictions):
    trainer = make_trainer(numbered(30, 3), cbow=cbow, fixed_window=True, objective="nce")
    loss, *counts = trainer.workers[0].train(np.array([0]), 0, 0, 0, 0)
    assert counts == [predictions, 6 * predictions] and loss > 0
