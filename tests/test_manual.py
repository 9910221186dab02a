"""The README and the docs, held to the product."""

import json
import os
import platform
import re
import shutil
import sys
import zipfile
from pathlib import Path

import click
import pandas as pd
import pytest

import w2vcli
from tests.support import ROOT, SCRIPTS, communities, planted_text, run, sessions, w2v_json, write
from w2vcli.cli.catalog import COMMANDS
from w2vcli.cli.main import w2v
from w2vcli.files.compression import zstd

ON_PATH = {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}", "MAKEFLAGS": ""}
PAGES = [
    ROOT / "README.md",
    ROOT / "CONTRIBUTING.md",
    ROOT / "CHANGELOG.md",
    *sorted((ROOT / "docs").glob("*.md")),
]


def options_of(name):
    command = w2v.get_command(click.Context(w2v), name)
    options = (p for p in command.params if isinstance(p, click.Option))
    return {flag for option in options for flag in option.opts + option.secondary_opts}


def test_the_readmes_pipeline_runs(corpus, questions):
    [pipeline] = re.findall(r"```make\n(.*?)```", PAGES[0].read_text("utf-8"), re.S)
    write("Makefile", pipeline)
    write("corpus.txt", corpus.read_text() * 3)
    shutil.copy(questions, "questions.txt")
    run(["make"], env=ON_PATH)
    assert w2v_json("analogy", "vectors.bin", "--questions", questions)["accuracy"] > 0.8
    assert "132" in Path("score.txt").read_text()
    run(["make", "--question"], env=ON_PATH)

    write("corpus.txt", planted_text(things=range(5)))
    run(["make"], env=ON_PATH)  # a new corpus trains afresh
    assert w2v_json("info", "vectors.bin")["vocab_size"] == 47
    assert Path("score.txt").read_text().split()[-2:] == ["48", "132"]
    assert not Path("model.ckpt").exists()


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_examples_run(page, corpus, questions):
    names = {"w0_0": "man", "w0_1": "king", "w1_0": "woman", "w1_1": "queen"}
    names |= {"w1_2": "nurse", "w1_3": "home", "w0_2": "engineer", "w0_3": "machine"}
    for name, source in (("corpus.txt", corpus), ("questions.txt", questions)):
        write(name, re.sub(r"w[01]_[0-3]\b", lambda word: names[word[0]], source.read_text()))
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)
    examples.append("assert 'queen' in model")
    if "WEAT" in (ROOT / page).read_text("utf-8"):
        examples.append("assert axis[0][0] == 'nurse' and effect_size > 1.5")
    run([sys.executable, "-c", "\n".join(examples)])


def test_every_offered_name_is_documented():
    members = vars(w2vcli.WordVectors) | vars(w2vcli.TrainedModel)
    offered = {*w2vcli.__all__, *(name for name in members if name[0] != "_")}
    assert offered <= set(re.findall(r"`(\w+)", (ROOT / "docs/python.md").read_text("utf-8")))


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_documented_under_its_own_command(name):
    page = (ROOT / "docs/commands.md").read_text("utf-8")
    sections = dict(re.findall(r"^## (.*?)\n(.*?)(?=^## |\Z)", page, re.S | re.M))
    text = sections[name] + sections["Every command"]
    if "CORPUS..." in sections[name]:
        text += sections["Corpora"]
    assert options_of(name) <= set(re.findall(r"--?[a-z-]+", text))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_use_real_options_and_links_lead_somewhere(page):
    text = page.read_text("utf-8")
    for name, rest in re.findall(rf"w2v ({'|'.join(COMMANDS)}) ([^`|#&\n]*)", text):
        assert set(re.findall(r"(?<!\S)--[a-z-]+", rest)) <= options_of(name) | {"--help"}
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists()


@pytest.mark.builds
@pytest.mark.skipif(sys.platform != "linux", reason="makes a manylinux wheel")
def test_the_wheel_has_every_kernel_and_trains(corpus):
    leftovers = shutil.ignore_patterns(".*", "build", "demo", "dist", "*.so", "*.egg-info")
    shutil.copytree(ROOT, "source", ignore=leftovers)
    venv = SCRIPTS.parent
    as_it_is = f"VENV={venv}", "-o", venv / "built", "-o", venv / "tools"
    run(["make"], "-C", "source", *as_it_is, "wheel", env={"W2V_CFLAGS": "-O0", "MAKEFLAGS": ""})
    [wheel] = Path("source/dist").glob("*manylinux*.whl")
    shutil.unpack_archive(wheel, "installed", "zip")
    os.chdir("installed")
    where = "import w2vcli._native.train.kernel as kernel; print(kernel.__file__, end='')"
    library = Path(run([sys.executable, "-c", where]).out)
    assert "installed" in library.parts
    kernels = [b"avx512", b"avx2"] if platform.machine() == "x86_64" else [b"neon"]
    assert all(b"w2v_" + name in library.read_bytes() for name in [*kernels, b"portable"])
    assert w2v_json("train", corpus, "-o", "v.bin", "--iter", 1, env={})["vocab_size"] == 96


def test_the_recipes_for_data_run():
    lines = planted_text(2000).splitlines()
    reviews = "".join(json.dumps({"text": line}) + "\n" for line in lines)
    write("reviews.jsonl.zst", zstd.compress(reviews.encode()))
    events = [(u, item, t) for u, line in enumerate(lines) for t, item in enumerate(line.split())]
    pd.DataFrame(events[::-1], columns=["user", "item", "time"]).to_parquet("events.parquet")
    write("u.data", "".join(f"{user}\t{item}\t5\t{time}\n" for user, item, time in events))
    write("baskets.csv", "\n".join(lines).replace(" ", ", ").replace("_", " "))
    write("haber.txt", "\n".join(lines))
    with zipfile.ZipFile("books.zip", "w") as books:
        books.writestr("a.txt", "\n".join(lines) + "\n\nThe Bank of\nEngland.\n\n" * 20)
        books.writestr("cover.png", b"\x89PNG\r\n")
    page = (ROOT / "docs/data.md").read_text("utf-8")
    commands = re.findall(r"`(w2v .*)` \|", page) + re.findall(r"```sh\n(.*?)```", page, re.S)
    assert len(commands) == 8
    run(["bash", "-ec", "\n".join(commands)], env=ON_PATH)
    assert "bank_of_england" in w2vcli.load("books.w2v") and "w0 1" in w2vcli.load("baskets.w2v")
    [example] = re.findall(r"```python\n(.*?)```", page, re.S)
    exec(example, names := {})
    assert names["model"].words == list(pd.read_parquet("items.parquet")["word"])


def test_the_recipes_for_items_run():
    days = pd.date_range("2024-05-28", periods=9)
    events = [(u, i[1:], days[t]) for u, line in enumerate(sessions()) for t, i in enumerate(line)]
    pd.DataFrame(events[::-1], columns=["user", "item", "time"]).to_csv("events.csv", index=False)
    write("in-stock.txt", "1\n2\n3\n")
    page = (ROOT / "docs/items.md").read_text("utf-8")
    done = run(["bash", "-ec", "".join(re.findall(r"```sh\n(.*?)```", page, re.S))], env=ON_PATH)
    assert "co-occurrence" in done.out and "has seen" not in done.out
    assert len(Path("next.tsv").read_text().splitlines()) == 15_000
    exec(re.findall(r"```python\n(.*?)```", page, re.S)[0], names := {})
    assert names["best"] == [item for item, _ in w2vcli.load("items.w2v").predict("17", "42")]
    recipe = re.findall(r"```python\n(.*?)```", page, re.S)[0]
    exec(recipe.replace('["17", "42"]', "items.words[:55]"), names)
    assert sorted(names["best"]) == sorted(names["items"].words[55:])


def test_the_links_for_the_originals_scripts_survive_make():
    names = "word2vec word2phrase distance word-analogy compute-accuracy"
    write("makefile", f"all: {names}\n%: %.c\n\trm $@; echo original > $@\n")
    for name in names.split():
        os.utime(write(f"{name}.c", ""), (2**32, 2**32))
    [recipe] = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/original.md").read_text("utf-8"), re.S)
    assert "(w2vcli)" in run(["bash", "-ec", f"{recipe}make\n./word2vec"], env=ON_PATH).out


def test_the_recipes_for_graphs_run():
    edges = pd.DataFrame([*communities(), ("17", "g0_0")], columns=["source", "target"])
    edges.to_csv("edges.csv", index=False)
    edges.to_csv("edges.txt.gz", sep="\t", header=False, index=False)
    nodes = edges.target.drop_duplicates()
    pd.DataFrame({"node": nodes, "label": nodes.str[:2]}).to_csv("labels.csv", index=False)
    page = (ROOT / "docs/graphs.md").read_text("utf-8")
    done = run(["bash", "-ec", re.findall(r"```sh\n(.*?)```", page, re.S)[0]], env=ON_PATH)
    assert done.out.count("g0_") == 10 and len(w2vcli.load("nodes.bin")) == 121
    exec(re.findall(r"```python\n(.*?)```", page, re.S)[0], names := {})
    assert names["accuracy"] > 0.95


def test_the_recipes_for_texts_and_corpora_run():
    text = (
        (planted_text(3000) + planted_text(500, range(12, 14)))
        .replace("w0_0", "cloud")
        .replace("w1_1", "comets")
    )
    for name in ("1990s.txt", "2020s.txt", "titles.txt"):
        write(name, text)
    papers = enumerate(text.splitlines())
    pd.DataFrame([{"doi": f"10.1000/{n}", "abstract": line} for n, line in papers]).to_json(
        "papers.jsonl", orient="records", lines=True
    )
    w2vcli.train("titles.txt", "model.w2v", sample=0)
    pages = "".join((ROOT / f"docs/{name}.md").read_text("utf-8") for name in ("embed", "compare"))
    done = run(["bash", "-ec", "".join(re.findall(r"```sh\n(.*?)```", pages, re.S))], env=ON_PATH)
    assert "cloud: score" in done.out and len(w2vcli.load("2020s-aligned.bin")) == 110
    exec(re.findall(r"```python\n(.*?)```", pages, re.S)[0], names := {})
    assert "r1_" in text.splitlines()[int(names["hits"][0][0].split("/")[1])]


def test_the_recipes_for_slices_and_small_models_run():
    lines = planted_text(3000).replace("w0_0", "tax").replace("w1_1", "freedom").splitlines()
    speeches = pd.DataFrame({"text": [" ".join(lines[n::200]) for n in range(200)]})
    speeches = speeches.assign(year=range(1800, 2000), party=["left", "right"] * 100)
    speeches.to_json("speeches.jsonl", orient="records", lines=True)
    w2vcli.train([["unbelievable", "believably"]] * 9, "model.w2v", subwords="3-6", sample=0)
    pages = [(ROOT / f"docs/{name}.md").read_text("utf-8") for name in ("contrast", "small-models")]
    commands = "".join(re.findall(r"```sh\n(.*?)```", page, re.S)[0] for page in pages)
    done = run(["bash", "-ec", commands], env=ON_PATH)
    assert "freedom: difference" in done.out and "1850 to under" in Path("eras.html").read_text()
    assert "unbelievable" in done.out and w2vcli.info("small.w2v")["dtype"] == "int8"
