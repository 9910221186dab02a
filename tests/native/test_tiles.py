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
from w2vcli._native.train.block_plan import NODE

RATE, RATE_SHIFT = 24_576, 6
ALPHA = RATE / 2 ** (15 + RATE_SHIFT)
OTHER_OBJECTIVES = ["nce", "hs", "hs+negative"]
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
    for number, (shape, cbow, line, optimizer) in enumerate(kinds):
        for objective in ("negative", OTHER_OBJECTIVES[number % 3]):
            text, random = zipf_text(400, 150, line=line), np.random.default_rng(0)
            options = {"cbow": cbow, "optimizer": optimizer, "objective": objective} | shape
            trainer = make_trainer(text, update="tiles", **options)
            randomize_weights(trainer)
            if rates := trainer._factory.rates:
                for some, most in ((rates.inputs, 4), (rates.outputs, 4), (rates.columns, 1)):
                    some[:] = random.uniform(most / 4, most, some.shape)
                rates.decay[:] = 0
                trainer.model.normalizer = 0.75 * trainer.model.settings.traits.noise
            if objective == "nce":
                trainer.model.normalizer = -3
            trainer.workers[0].normalizer = trainer.model.normalizer
            plan = trainer.workers[0].planner.listing(1, 0)
            words = np.array(plan["words"])
            yield trainer, plan | {"words": words % NODE + words // NODE * len(trainer.model.words)}


def train(trainer):
    return trainer.workers[0].train(np.array([1]), 0, ALPHA, 0, 0)[0]


def stacked(inputs, outputs=None, nodes=None):
    """Returns the inputs and the outputs at twice their height, with any nodes after the words."""
    words = len(inputs)
    both = np.zeros((2, 2 * words, *inputs.shape[1:]), inputs.dtype)
    both[0, :words] = inputs
    both[1, :words] = 0 if outputs is None else outputs
    both[1, words:-1] = 0 if nodes is None else nodes
    return both


def scaling_of(trainer):
    model, factory = trainer.model, trainer._factory
    offsets = np.full(len(model.words), model.normalizer, np.float32)
    offsets += model.settings.traits.normalizer * factory.distributions.noise_offsets
    offsets = stacked(offsets, offsets)[1]
    if rates := factory.rates:
        outputs, nodes = np.split(rates.outputs, [len(model.words)])
        rows = stacked(rates.inputs, outputs, nodes if len(nodes) else None)
        return reference.Scaling(rows, rates.columns, offsets)
    return reference.plain_sgd(floats(trainer)[0])._replace(offsets=offsets)


def floats(trainer):
    return np.float64(stacked(**trainer.weights.matrices)) * trainer.weights.unit


def test_tiles_match_the_reference():
    for trainer, plan in cases():
        before = floats(trainer)
        expected, expected_loss = reference.train_tiles(
            before, plan, trainer.model.settings, ALPHA, scaling_of(trainer)
        )
        assert train(trainer) == pytest.approx(expected_loss, rel=0.005)
        # In CBOW, each window's change of a node is rounded by itself, and the root has many.
        settings = trainer.model.settings
        bounds = 0.05, 0.1 if settings.cbow and settings.traits.tree else 0.05
        for error, change, bound in zip(
            floats(trainer) - expected, expected - before, bounds, strict=True
        ):
            assert np.linalg.norm(error) < bound * np.linalg.norm(change), settings
            assert abs(np.vdot(error, change)) < 0.03 * np.vdot(change, change), settings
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


@pytest.mark.parametrize("cbow", [True, False])
def test_the_normalizer_of_nce_moves_as_fast_as_with_blocks(cbow):
    """The vectors start near zero and the normaliser far too low, so its pull is all one way."""
    moved = []
    for update in ("blocks", "tiles"):
        text = zipf_text(40_000, 2000, line=50)
        trainer = make_trainer(text, update=update, cbow=cbow, objective="nce", optimizer="sgd")
        (worker := trainer.workers[0]).normalizer = -20
        worker.train(np.arange(trainer.schedule.pieces), 0, 0.0005, 0, 0)
        assert worker.pieces_done == trainer.schedule.pieces
        moved.append(worker.normalizer + 20)
    assert moved[0] > 0.01 and moved[1] == pytest.approx(moved[0], rel=0.05)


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
    settings, matrix = trainer.model.settings, padded(*stacked(**trainer.weights.matrices))
    window = settings.window
    distances = abs(np.arange(-window - 32, window + 33))
    weights = np.round(2**14 * reference.pair_weights(distances, settings))
    lists = plan["before"], plan["words"], plan["centres"], plan["tiles"]
    shape = len(matrix) // 2, matrix.shape[1], settings.size, window
    scaling = scaling_of(trainer)
    traits = settings.traits
    has_offsets = traits.normalizer or (traits.tree and traits.noise)
    offset = 0 if has_offsets else trainer.model.normalizer * 256
    scaled = offset, settings.optimizer == "scaled", has_offsets, not traits.learns_pmi, traits.tree
    arrays = [
        np.int32([*shape, settings.cbow, trainer.weights.bits, RATE, RATE_SHIFT, *scaled]),
        np.int32([*map(len, lists)]),
        np.int16(weights),
        np.int32(weights[window + 32 : -32].cumsum()),
        np.int32(plan["words"]),
        np.int16(plan["before"] + plan["after"]),
        np.int32(plan["centres"]),
        np.int32(plan["paths"]),
        np.int16(plan["labels"]),
        np.int16(
            np.floor((scaling.offsets[plan["words"]] + np.float32(30)) * 256 + 0.5) - 30 * 256
        ),
        np.int32([list(tile.values()) for tile in plan["tiles"]]),
        matrix,
        np.int16(scaling.rows[:, plan["words"]] * np.float32(32767 / 4)),
        padded(np.int16(scaling.columns * np.float32(32767))),
        padded(rotation(settings.size)),
    ]
    return b"".join(array.tobytes() for array in arrays)


def scanned(matrix):
    """Reads the matrix's first bytes as a block of codes with 3 quads, and as 8 queries."""
    values = matrix.ravel()
    codes = values.view(np.int8)[: 3 * 32 * 4].reshape(3, 32, 4)[:, :, [0, 2, 1, 3]]
    products = np.einsum("krc,kqc->qr", np.int64(codes), values[: 3 * 8 * 4].reshape(3, 8, 4))
    return np.int16((products >> 7).clip(-(2**15), 2**15 - 1))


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
        matrix, size = padded(*stacked(**trainer.weights.matrices)), trainer.model.settings.size
        matrix[0] += ((np.int32(matrix[1:4]) - matrix[0]).sum(axis=0) + 2) // 4  # the merge
        matrix[:11, :size] = (np.int64(matrix[:11, :size]) @ rotation(size) + 2**13) >> 14
        expected += struct.pack("q", int(loss * 2**14)) + matrix.tobytes()
        expected += scanned(matrix).tobytes()
    answer = subprocess.run([*emulator, "./driver"], input=request, capture_output=True, check=True)
    assert answer.stdout == expected
