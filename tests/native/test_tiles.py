"""The tile update against float64, and every build of it against every other, bit for bit."""

import itertools
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest

from tests import reference
from tests.support import ROOT, make_trainer, randomize_weights, zipf_text
from w2vcli._native.train import kernel

RATE, RATE_SHIFT = 24_576, 6
ALPHA = RATE / 2 ** (15 + RATE_SHIFT)
SHAPES = [
    {"size": 100, "window": 5, "negative": 5},
    {"size": 1, "window": 1, "negative": 1},
    {"size": 17, "window": 3, "negative": 2, "fixed_window": True},
    {"size": 128, "window": 15, "negative": 11},
    {"size": 300, "window": 2, "negative": 48},
    {"size": 47, "window": 64, "negative": 1},
]


def cases():
    """Odd sizes, wide windows, short and long lines, repeated rows, and noise that is a target."""
    kinds = itertools.product(SHAPES, (True, False), (3, 50), ("sgd", "scaled"))
    for shape, cbow, line, optimizer in kinds:
        text, random = zipf_text(400, 150, line=line), np.random.default_rng(0)
        trainer = make_trainer(text, update="tiles", cbow=cbow, optimizer=optimizer, **shape)
        randomize_weights(trainer)
        if rates := trainer._factory.rates:
            for some, most in ((rates.inputs, 4), (rates.outputs, 4), (rates.columns, 1)):
                some[:] = random.uniform(most / 4, most, some.shape)
            rates.decay[:] = 0
            trainer.workers[0].normalizer = trainer.model.normalizer = 0.75
        yield trainer, trainer.workers[0].planner.listing(1, 0)


def train(trainer):
    return trainer.workers[0].train(np.array([1]), 0, ALPHA, 0, 0)[0]


def scaling_of(trainer):
    if rates := trainer._factory.rates:
        rows = np.array([rates.inputs, rates.outputs])
        return reference.Scaling(rows, rates.columns, trainer.model.normalizer)
    return reference.plain_sgd(trainer.weights.inputs)


def floats(trainer):
    return np.float64([*trainer.weights.matrices.values()]) * trainer.weights.unit


def test_tiles_match_the_reference():
    for trainer, plan in cases():
        before = floats(trainer)
        expected, expected_loss = reference.train_tiles(
            before, plan, trainer.model.settings, ALPHA, scaling_of(trainer)
        )
        assert train(trainer) == pytest.approx(expected_loss, rel=0.005)
        for error, change in zip(floats(trainer) - expected, expected - before, strict=True):
            assert np.linalg.norm(error) < 0.05 * np.linalg.norm(change), trainer.model.settings
        for matrix in trainer.weights.matrices.values():
            assert np.count_nonzero(matrix.base.view(np.int16)) == np.count_nonzero(matrix)


@pytest.mark.parametrize("cbow", [True, False])
def test_noise_counts_where_each_product_is_below_the_last_bit(cbow):
    """Every score is -4, so 48 noise words take back nearly all of the target's pull."""
    text = zipf_text(4000, 2000, line=50)
    trainer = make_trainer(text, update="tiles", cbow=cbow, size=2, window=1, negative=48)
    weights, worker = trainer.weights, trainer.workers[0]
    weights.bits = 9
    moved = pulled = 0
    for seed in range(100):
        weights.inputs[:], weights.outputs[:] = (2**10, 0), (-(2**10), 100)
        _, predictions, _ = worker.train(np.array([1]), 0, ALPHA, 0, seed)
        moved += weights.inputs[:, 1].sum()
        pulled += predictions * (2 if cbow else 1) * ALPHA * 100
    assert moved / pulled == pytest.approx(1 - 49 / (1 + np.exp(4)), abs=0.05)


def test_every_kernel_of_this_cpu_gives_the_same_bits(monkeypatch):
    results = set()
    for name in kernel.available():
        monkeypatch.setenv("W2V_KERNEL", name)
        results.add(tuple((train(trainer), floats(trainer).tobytes()) for trainer, _ in cases()))
    assert len(results) == 1


# SIMDe has the AVX-512 intrinsics in plain C.
SIMDE = ["-DW2V_ANY_CPU", "-DSIMDE_ENABLE_NATIVE_ALIASES", "-include", "simde/x86/avx512.h"]
BUILDS = {
    "neon": ("neon", ["aarch64-linux-gnu-gcc", "-static"], ["qemu-aarch64"]),
    "avx512 on any CPU": ("avx512", ["cc", *SIMDE, "-Wno-psabi"], []),
    "clang portable": ("portable", ["clang"], []),
    "clang avx2": ("avx2", ["clang"], []),
}


def padded(*matrices):
    matrix = np.concatenate(matrices)
    return np.pad(matrix, ((0, 0), (0, -matrix.shape[1] % 32)))


def rotation(size):
    axes, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(size, size)))
    return np.int16(np.rint(axes * 2**14))


def request_for(trainer, plan):
    settings, matrix = trainer.model.settings, padded(*trainer.weights.matrices.values())
    window = settings.window
    distances = abs(np.arange(-window - 16, window + 17))
    weights = np.round(2**14 * reference.pair_weights(distances, settings))
    lists = plan["before"], plan["words"], plan["centres"], plan["tiles"]
    shape = len(matrix) // 2, matrix.shape[1], settings.size, window
    scaling = scaling_of(trainer)
    scaled = scaling.offset * 256, settings.optimizer == "scaled"
    arrays = [
        np.int32([*shape, settings.cbow, trainer.weights.bits, RATE, RATE_SHIFT, *scaled]),
        np.int32([*map(len, lists)]),
        np.int16(weights),
        np.int32(weights[window + 16 : -16].cumsum()),
        np.int32(plan["words"]),
        np.int16(plan["before"] + plan["after"]),
        np.int32(plan["centres"]),
        np.int32([list(tile.values()) for tile in plan["tiles"]]),
        matrix,
        np.int16(scaling.rows[:, plan["words"]] * np.float32(32767 / 4)),
        padded(np.int16(scaling.columns * np.float32(32767))),
        padded(rotation(settings.size)),
    ]
    return b"".join(array.tobytes() for array in arrays)


@pytest.mark.builds
@pytest.mark.parametrize("build", BUILDS)
def test_other_builds_give_the_same_bits(build):
    name, compiler, emulator = BUILDS[build]
    if not all(map(shutil.which, [compiler[0], *emulator])):
        pytest.skip(f"needs {compiler[0]} {' '.join(emulator)}")
    if name == "avx512" and not Path("/usr/include/simde").exists():
        pytest.skip("needs the headers of SIMDe")
    if name == "avx2" and name not in kernel.available():
        pytest.skip("needs AVX2")
    sources = [ROOT / "tests/native/tile_driver.c", ROOT / f"csrc/tiles/{name}.c"]
    flags = ["-O1", "-Wall", f"-DKERNEL=w2v_{name}_tiles", f"-I{ROOT / 'csrc'}"]
    subprocess.run([*compiler, *flags, *sources, "-o", "driver"], check=True)

    request = expected = b""
    for trainer, plan in cases():
        request += request_for(trainer, plan)
        loss = train(trainer)
        matrix, size = padded(*trainer.weights.matrices.values()), trainer.model.settings.size
        matrix[0] += ((np.int32(matrix[1:4]) - matrix[0]).sum(axis=0) + 2) // 4  # the merge
        matrix[:11, :size] = (np.int64(matrix[:11, :size]) @ rotation(size) + 2**13) >> 14
        expected += struct.pack("q", int(loss * 2**14)) + matrix.tobytes()
    answer = subprocess.run([*emulator, "./driver"], input=request, capture_output=True, check=True)
    assert answer.stdout == expected
