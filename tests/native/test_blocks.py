import itertools
import platform
import shutil
import struct
import subprocess

import numpy as np
import pytest

from tests import reference
from tests.support import ROOT, refusal, w2v
from w2vcli._native.train import kernel
from w2vcli.model.model import padded, zero_matrix

ROWS = 40


def cases():
    """Odd sizes, every width of panel, wide blocks, repeated rows, and rows on both sides."""
    random = np.random.default_rng(0)
    shapes = [(1, 1), (2, 2), (3, 3), (4, 4), (5, 5), (10, 6), (7, 7), (16, 26), (15, 101)]
    for size, (inputs, outputs), average, softmax, scaled in itertools.product(
        (1, 17, 48, 100, 300), shapes, *[(False, True)] * 3
    ):
        matrix = random.normal(0, 1.3 / size**0.25, (max(ROWS, outputs + 20), size))
        block = {
            "inputs": random.integers(ROWS, size=inputs * (9 if average else 1)).tolist(),
            "outputs": random.integers(ROWS if outputs % 2 else 4, size=outputs).tolist(),
            "labels": random.integers(2, size=outputs).tolist(),
            "offsets": random.normal(0, 2, outputs).astype(np.float32).tolist(),
            "alpha": 0.03125,
            "average": average,
            "unit_inputs": inputs == 3,
            "softmax": softmax,
        }
        if scaled:
            columns = zero_matrix(2, size)
            columns[:] = random.uniform(0.25, 1, (2, size))
            block["rates"] = np.float32(random.uniform(0, 2, len(matrix))), columns
        if softmax:
            block["inputs"] = [row % 20 for row in block["inputs"]]
            block["outputs"] = list(range(20, 20 + outputs))
            block["labels"] = np.eye(outputs)[random.integers(outputs)].tolist()
        yield matrix.astype(np.float32), block


def check(before, block, after, loss, pull):
    expected, expected_loss, expected_pull = reference.update(before, **block)
    np.testing.assert_allclose(after, expected, atol=2e-5, rtol=1e-4)
    assert loss == pytest.approx(expected_loss, rel=1e-4, abs=1e-5)
    assert pull == pytest.approx(expected_pull, abs=2e-3)


@pytest.mark.parametrize("name", kernel.available())
def test_kernel_matches_the_reference(name):
    for before, block in cases():
        matrix = zero_matrix(*before.shape)
        matrix[:] = before
        check(before, block, matrix, *kernel.available()[name].update(matrix, **block))
        assert np.count_nonzero(matrix.base) == np.count_nonzero(matrix), "padding was written"


@pytest.mark.parametrize("name", kernel.available())
@pytest.mark.parametrize("score", [-1e4, -90, -30, 30, 90, 1e4])
def test_a_badly_wrong_score_gets_the_full_gradient(name, score):
    matrix = zero_matrix(2, 1)
    matrix[:, 0] = 1, score
    loss, pull = kernel.available()[name].update(matrix, [0], [1], [score < 0], [0], 0.5)
    assert (loss, pull) == pytest.approx((abs(score), -np.sign(score)))


@pytest.mark.parametrize("name", kernel.available())
def test_nan_reaches_the_loss(name):
    matrix = zero_matrix(2, 3)
    matrix[0, 0] = np.nan
    loss, _ = kernel.available()[name].update(matrix, [0], [1], [1], [0], 0.5)
    assert np.isnan(loss)


BUILDS = {
    "neon": ("neon", ["aarch64-linux-gnu-gcc", "-static"], ["qemu-aarch64"]),
    "avx512 on any CPU": ("avx512", ["cc", "-DW2V_ANY_CPU", "-Wno-psabi"], []),
    "clang portable": ("portable", ["clang"], []),
    "clang avx2": ("avx2", ["clang"], []),
}


@pytest.mark.builds
@pytest.mark.parametrize("build", BUILDS)
def test_other_builds_match_the_reference(build):
    name, compiler, emulator = BUILDS[build]
    if not all(map(shutil.which, [compiler[0], *emulator])):
        pytest.skip(f"needs {compiler[0]} {' '.join(emulator)}")
    if name == "avx2" and name not in kernel.available():
        pytest.skip(f"no AVX2 on this {platform.machine()}")
    sources = [ROOT / "tests/native/block_driver.c", ROOT / f"csrc/blocks/{name}.c"]
    flags = ["-O1", "-ffp-contract=fast", "-Wall"]
    flags += [f"-DKERNEL=w2v_{name}", f"-I{ROOT / 'csrc'}"]
    subprocess.run([*compiler, *flags, *sources, "-o", "driver", "-lm"], check=True)

    request = b""
    for before, block in cases():
        rows, size = before.shape
        counts = rows, padded(size), size, len(block["inputs"]), len(block["outputs"])
        modes = block["average"], block["unit_inputs"], block["softmax"], "rates" in block
        request += struct.pack("9if", *counts, *modes, block["alpha"])
        request += np.int32(block["inputs"] + block["outputs"]).tobytes()
        request += np.float32(block["labels"] + block["offsets"]).tobytes()
        request += np.pad(before, ((0, 0), (0, padded(size) - size))).tobytes()
        if rates := block.get("rates"):
            request += rates[0][block["inputs"] + block["outputs"]].tobytes()
            request += np.pad(rates[1], ((0, 0), (0, padded(size) - size))).tobytes()
    answer = subprocess.run([*emulator, "./driver"], input=request, capture_output=True, check=True)
    at = 0
    for before, block in cases():
        rows, size = before.shape
        after = np.frombuffer(answer.stdout, np.float32, rows * padded(size), at + 16)
        totals = struct.unpack_from("2d", answer.stdout, at)
        check(before, block, after.reshape(rows, -1)[:, :size], *totals)
        at += 16 + after.nbytes


@pytest.mark.parametrize("softmax", [False, True])
@pytest.mark.parametrize("average", [False, True])
def test_the_reference_steps_down_the_gradient_of_its_loss(softmax, average):
    matrix = np.random.default_rng(1).normal(0, 0.7, (7, 5))
    inputs, outputs, labels = [0, 1, 1], [2, 3, 4, 4, 5], np.array([0, 1, 0, 0, 0])
    offsets = np.linspace(-1, 1, 5)
    loss_of = reference.softmax_loss if softmax else reference.logistic_loss

    def loss(moved, shift=0.0):
        hidden = moved[inputs].mean(axis=0, keepdims=True) if average else moved[inputs]
        return loss_of(hidden, moved[outputs], labels, offsets + shift)

    nudges = 1e-6 * np.eye(matrix.size).reshape(-1, *matrix.shape)
    slopes = np.reshape([loss(matrix + n) - loss(matrix - n) for n in nudges], matrix.shape) / 2e-6
    if average:  # CBOW gives each input the whole gradient of the mean
        slopes[:2] *= len(inputs)
    after, _, pull = reference.update(
        matrix, inputs, outputs, labels, offsets, 1, average, softmax=softmax
    )
    np.testing.assert_allclose(after - matrix, -slopes, atol=1e-7)
    assert pull == pytest.approx((loss(matrix, -1e-6) - loss(matrix, 1e-6)) / 2e-6, abs=1e-7)


def test_the_environment_chooses_the_kernel():
    assert "portable" in w2v("--version", env={"W2V_KERNEL": "portable"}).out
    lacking = next(name for name in ("neon", "avx2") if name not in kernel.available())
    assert lacking in refusal("--version", env={"W2V_KERNEL": lacking})
