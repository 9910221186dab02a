"""Checks that `w2v train --reproducible` writes the same bytes on ARM as on x86-64.

`make arm` runs these tests on the emulated ARM Python, and sets W2V_HOST_PYTHON to the Python of
the host. The file's name has no `test_`, so that `make test` does not collect it.
"""

import hashlib
import os

import pytest

from tests.morphology import language
from tests.support import W2V, as_text, communities, run, sessions, write, zipf_text

HOST_W2V = [os.environ["W2V_HOST_PYTHON"], "-m", "w2vcli"]
# A run needs over a million tokens to have several lanes, whose merging is then compared too.
TILES = "--update tiles --size 20 --iter 2"


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    """Words with Zipf's frequencies, and inflected words in which morphology finds rules."""
    path = tmp_path_factory.mktemp("same_bytes") / "text.txt"
    return write(path, zipf_text(600_000, 3000) + language.text())


def assert_same_bytes(corpus, options, env=None):
    """Trains on both CPUs, on different numbers of threads, and compares the model files."""
    command = "train", corpus, "--reproducible", "-o", "-", "--format", "model", *options.split()
    on_host = run(HOST_W2V, *command, "--threads", 1, env=env)
    on_arm = run(W2V, *command, "--threads", 2, env=env)
    assert hashlib.sha256(on_arm.stdout).hexdigest() == hashlib.sha256(on_host.stdout).hexdigest()


def test_the_two_sides_run_on_different_cpus():
    assert "kernel: neon" in run(W2V, "--version").out
    assert "kernel: avx" in run(HOST_W2V, "--version").out


@pytest.mark.parametrize("architecture", ["--cbow", "--skip-gram"])
@pytest.mark.parametrize("objective", ["negative", "nce", "hs"])
def test_tiles(text, architecture, objective):
    assert_same_bytes(text, f"{TILES} {architecture} --objective {objective}")


@pytest.mark.parametrize("options", ["--subwords 3-5", "--preset fast --sample 1e-3"])
def test_tiles_with_subwords_and_morphology(text, options):
    assert_same_bytes(text, f"{TILES} --buckets 20000 {options}")


@pytest.mark.parametrize("architecture", ["--cbow", "--skip-gram"])
@pytest.mark.parametrize("objective", ["negative", "nce", "hs", "softmax"])
def test_blocks_on_the_portable_kernel(architecture, objective):
    corpus = write("text.txt", zipf_text(20_000, 100))
    options = f"--update blocks --size 20 --iter 2 {architecture} --objective {objective}"
    assert_same_bytes(corpus, options, {"W2V_KERNEL": "portable"})


def test_items_with_features_on_the_portable_kernel():
    write("items.csv", "item,brand\n" + "".join(f"i{item},b{item % 7}\n" for item in range(70)))
    options = "--preset items --size 20 --iter 2 --next-epochs 2 --features items.csv"
    assert_same_bytes(write("log.txt", as_text(sessions())), options, {"W2V_KERNEL": "portable"})


def test_a_graph_with_smoothing():
    edges = write("edges.txt", as_text(communities()))
    assert_same_bytes(edges, "--graph --update tiles --size 20")
