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
from tests.support import (
    ROOT,
    SCRIPTS,
    communities,
    planted_text,
    run,
    sentences_of,
    sessions,
    w2v_json,
    with_real_words,
    write,
)
from w2vcli.cli.catalog import COMMANDS
from w2vcli.cli.main import w2v
from w2vcli.config.presets import GRAPH_DEFAULTS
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
    for name, source in (("corpus.txt", corpus), ("questions.txt", questions)):
        write(name, with_real_words(source.read_text()))
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)
    examples.append("assert 'queen' in model")
    if "WEAT" in (ROOT / page).read_text("utf-8"):
        examples.append("assert {*axis[:2]} == {'nurse', 'home'} and effect_size > 1.5")
        examples.append("assert leaning('nurse') > 0 > leaning('engineer')")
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
    assert set(re.findall(r"^\| `(-[a-z-]+)", sections["Every command"], re.M)) <= options_of(name)
    assert ("-o" in options_of(name)) == ("-o " in sections[name])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_use_real_options_and_links_lead_somewhere(page):
    text = page.read_text("utf-8")
    for name, rest in re.findall(rf"w2v ({'|'.join(COMMANDS)}) ([^`|#&\n]*)", text):
        assert set(re.findall(r"(?<!\S)--[a-z-]+", rest)) <= options_of(name) | {"--help"}
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", text):
        linked = page.parent / target if target else page
        headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
        assert anchor in {
            "",
            *(re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings),
        }


def test_every_page_is_one_click_from_the_readme():
    assert all(f"(docs/{page.name})" in PAGES[0].read_text("utf-8") for page in PAGES[3:])


def commands_of(page):
    return re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)


def test_the_guides_for_words_run(corpus):
    for name in ("corpus.txt", "new.txt", "mine.txt"):
        write(
            name,
            with_real_words(corpus.read_text())
            + "royal unverständlich haustüren unbelievable\n" * 9,
        )
    start = {"subwords": "3-6", "buckets": 1000, "size": 16, "sample": 0}
    w2vcli.train("corpus.txt", ["old.w2v", "old.bin"], **start).save("cc.de.300.bin", "fasttext")
    pages = "words", "diagnostics", "long-runs", "tokenizers"
    guides = (commands_of(f"docs/{name}.md") for name in pages)
    commands = [commands_of("README.md")[1], *(block for guide in guides for block in guide)]
    done = run(["bash", "-ec", "".join(commands)], env=ON_PATH)
    assert "unbelievable" in done.out and w2vcli.info("small.w2v")["dtype"] == "int8"
    assert "additivity" in done.out and w2vcli.info("mine.bin")["format"] == "fasttext"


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


def test_the_tokenizers_give_the_tokens_that_their_page_shows():
    page = (ROOT / "docs/tokenizers.md").read_text("utf-8")
    [sentence] = re.findall(r"`([^`]*)` becomes \|", page)
    ways = re.findall(r"^\| `(\w+)` \|.*\| (`.*`) \|$", page, re.M)
    rules = re.findall(r"\. \| `([^`]*)` \| (`.*`) \|$", page, re.M)
    cases = [(way, sentence, shown) for way, shown in ways] + [("prose", *rule) for rule in rules]
    assert len(cases) == 14
    for way, text, shown in cases:
        assert sentences_of(write("c.txt", text), tokenize=way) == [shown.replace("`", "").split()]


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
    write("catalogue.csv", "item,shelf\n" + "".join(f"{n},{n % 60 // 5}\n" for n in range(63)))
    write("new-arrivals.txt", "60\n61\n62\n")
    page = (ROOT / "docs/items.md").read_text("utf-8")
    done = run(["bash", "-ec", "".join(re.findall(r"```sh\n(.*?)```", page, re.S))], env=ON_PATH)
    assert "co-occurrence" in done.out and "has seen" not in done.out
    assert "\n62 " in done.out and "62" in w2vcli.load("today.w2v")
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
    write("new-edges.txt", "new g1_1\nnew g1_2\n")
    write("ratings.csv", "user,film,stars\n" + "".join(f"{n % 9},{n % 11},5\n" for n in range(40)))
    nodes = edges.target.drop_duplicates()
    pd.DataFrame({"node": nodes, "label": nodes.str[:2]}).to_csv("labels.csv", index=False)
    page = (ROOT / "docs/graphs.md").read_text("utf-8")
    assert f"`{GRAPH_DEFAULTS.flags()}`" in page
    done = run(["bash", "-ec", "".join(commands_of("docs/graphs.md"))], env=ON_PATH)
    assert done.out.count("g0_") == 15 and "common neighbours" in done.out and "film:" in done.out
    assert len(Path("links.tsv").read_text().splitlines()) == 1210
    assert w2vcli.load("more.w2v").neighbors("new")[0][0][:2] == "g1"
    exec(re.findall(r"```python\n(.*?)```", page, re.S)[0], names := {})
    assert names["accuracy"] > 0.95


def test_the_recipes_for_texts_and_corpora_run():
    text = (
        (planted_text(3000) + planted_text(500, range(12, 14)))
        .replace("w0_0", "cloud")
        .replace("w1_1", "chart")
    )
    for name in ("1990s.txt", "2020s.txt", "titles.txt", "new-titles.txt"):
        write(name, text)
    papers = enumerate(text.splitlines())
    pd.DataFrame([{"doi": f"10.1000/{n}", "abstract": line} for n, line in papers]).to_json(
        "papers.jsonl", orient="records", lines=True
    )
    Path("articles").mkdir(), shutil.copy("titles.txt", "articles")
    pages = "".join((ROOT / f"docs/{name}.md").read_text("utf-8") for name in ("embed", "compare"))
    commands = commands_of("docs/embed.md") + commands_of("docs/compare.md")[1:]
    done = run(["bash", "-ec", "".join(commands)], env=ON_PATH)
    assert "cloud: score" in done.out and len(w2vcli.load("2020s-aligned.bin")) == 110
    found = run([sys.executable, "-c", re.findall(r"```python\n(.*?)```", pages, re.S)[0]]).out
    assert [" chart" in line for line in found.splitlines()] == [True] * 3


def test_the_recipes_for_slices_run():
    lines = planted_text(3000).replace("w0_0", "tax").replace("w1_1", "freedom").splitlines()
    speeches = pd.DataFrame({"text": [" ".join(lines[n::200]) for n in range(200)]})
    speeches = speeches.assign(year=range(1800, 2000), party=["left", "right"] * 100)
    speeches.to_json("speeches.jsonl", orient="records", lines=True)
    done = run(["bash", "-ec", commands_of("docs/compare.md")[0]], env=ON_PATH)
    assert "freedom: difference" in done.out and "1850 to under" in Path("eras.html").read_text()
