import pytest

from tests.support import (
    QUICK,
    inflected_text,
    planted_questions,
    planted_text,
    toy_pairs,
    w2v,
    write,
)


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    return tmp_path_factory.mktemp("shared")


@pytest.fixture(scope="session")
def corpus(shared):
    return write(shared / "planted.txt", planted_text())


@pytest.fixture(scope="session")
def questions(shared):
    return write(shared / "questions.txt", planted_questions())


@pytest.fixture(scope="session")
def model(shared, corpus):
    paths = shared / "model.w2v", shared / "vectors.bin"
    w2v("train", corpus, "-o", paths[0], "-o", paths[1], "--skip-gram", *QUICK)
    return paths[0]


@pytest.fixture(scope="session")
def vectors(shared, model):
    return shared / "vectors.bin"


@pytest.fixture(scope="session")
def toy(shared):
    text, counts = toy_pairs()
    return write(shared / "toy.txt", text), counts


@pytest.fixture(scope="session")
def inflected(shared):
    return write(shared / "inflected.txt", inflected_text())


@pytest.fixture(scope="session")
def subword_model(shared, inflected):
    path, options = shared / "subwords.w2v", ("--subwords", "3-6", "--buckets", 50_000)
    w2v("train", inflected, "-o", path, "--skip-gram", *options, *QUICK)
    return path
