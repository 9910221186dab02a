"""docs/recipes.md, run against the real libraries. `make recipes` runs the heavy ones."""

import json
import os
import re

import numpy as np
import pytest

import w2vcli
from tests.support import KEYWORDS, ROOT, SCRIPTS, run, with_real_words, write

PAGE = (ROOT / "docs/recipes.md").read_text("utf-8")
SECTIONS = dict(re.findall(r"^## (.*?)\n(.*?)(?=^## |\Z)", PAGE, re.S | re.M))
TEXT = "the king and the queen"


@pytest.fixture
def words(corpus):
    return w2vcli.train(
        write("c.txt", with_real_words(corpus.read_text())), "model.w2v", **KEYWORDS
    )


def result_of(recipe, expression):
    """Runs a recipe's commands and its Python, and returns a value from it."""
    folders = os.environ.get("W2V_RECIPES", SCRIPTS), SCRIPTS, os.environ["PATH"]
    env = {"PATH": os.pathsep.join(map(str, folders)), "HF_HUB_OFFLINE": "1"}
    commands, code = re.findall(r"```(?:sh|python)\n(.*?)```", SECTIONS[recipe], re.S)
    run(["bash", "-ec", commands], env=env)
    write("recipe.py", f"{code}\nimport json\nprint(json.dumps({expression}))")
    return np.array(json.loads(run(["bash", "-ec", "python recipe.py"], env=env).out))


@pytest.mark.heavy
def test_spacy(words):
    expected = words.similarity("king", "queen")
    assert result_of("spaCy", "similarity") == pytest.approx(expected, abs=1e-5)


@pytest.mark.heavy
def test_pytorch(words):
    write("tokens.txt", "<pad>\nqueen\nzzzz\nking\n")
    rows = result_of("PyTorch", "layer(torch.arange(4)).tolist()")
    assert (rows[[1, 3]] == words[["queen", "king"]]).all() and not rows[[0, 2]].any()


def test_model2vec(words):
    assert result_of("model2vec", "rows[0].tolist()") == pytest.approx(words.embed(TEXT), abs=1e-3)


@pytest.mark.heavy
def test_sentence_transformers(words):
    row = result_of("sentence-transformers", "rows[0].tolist()")
    assert row / np.linalg.norm(row) == pytest.approx(words.embed(TEXT, normalize=True), abs=1e-5)


def test_sqlite_vec():
    """Line 1 has no word of the query, and is found by its vector."""
    topics = "king queen crown throne", "nurse ward doctor bed", "gear motor engine oil"
    write("titles.txt", "\n".join(["nurse bed", "crown throne", "", *topics * 100]))
    found = result_of(
        "Search in sqlite-vec", "[*search('king\" queen', 101), *hits, *search('?', 0)]"
    )
    assert {*found} == {1, *range(3, 303, 3)} and found[100] == 1
