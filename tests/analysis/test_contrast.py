"""contrast: how the use of words differs between slices of one corpus."""

import base64
import itertools
import math
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import w2vcli
from tests.support import KEYWORDS, refusal, w2v, w2v_json
from w2vcli.model.sif import SifWeighting

TOPICS, EACH = 12, 25
MOVED = {"t0_1": "t5_2", "t1_0": "t7_1"}  # From 1900 on, each first word is said as the second.


def documents(count=240, seed=0):
    """Each has a few topics, and a style of its own, so its words are far from independent."""
    random = np.random.default_rng(seed)
    shares = 1 / np.arange(1, EACH + 1)
    for number in range(count):
        year, style = 1800 + number % 200, random.dirichlet(6 * shares)
        topics = random.choice(random.choice(TOPICS, 4), 12)
        words = [f"t{t}_{w}" for t in topics for w in random.choice(EACH, 20, p=style)]
        yield year, " ".join(MOVED.get(word, word) if year >= 1900 else word for word in words)


@pytest.fixture(scope="module")
def table():
    return pd.DataFrame(documents(), columns=["year", "text"])


@pytest.fixture(scope="module")
def files(table, shared):
    table.to_json(path := shared / "years.jsonl", orient="records", lines=True)
    w2vcli.train(path, shared / "years.w2v", field="text", skip_gram=True, **KEYWORDS | {"iter": 5})
    return shared / "years.w2v", path


def test_planted_changes_lead_and_their_neighbours_show_the_new_use(files):
    result = w2v_json("contrast", *files, "--by", "year", "--cuts", 1900, "-n", 2)
    assert result["slices"] == [
        {"name": "under 1900", "documents": 140},
        {"name": "from 1900", "documents": 100},
    ]
    assert {word["word"] for word in result["words"]} == set(MOVED.values())
    assert 200 < result["tested"] == 300 - result["left_out"]
    # The other words of the topics that lost a word have new contexts too.
    every = w2vcli.contrast(*files, by="year", cuts=1900, n=result["significant"]).words
    chance = [w for w in every if w.word not in MOVED.values() and w.word[:3] not in ("t0_", "t1_")]
    assert len(chance) <= len(every) / 10 and all(word.q <= 0.05 for word in every)
    for word in result["words"]:
        assert 0 < word["interval"][0] < word["difference"] < word["interval"][1]
        assert word["p"] < word["q"] < 0.05 and word["p"] < 1 / 1000
        old, new = ({near["word"][:3] for near in one["neighbors"]} for one in word["slices"])
        gained = next(source for source, target in MOVED.items() if target == word["word"])[:3]
        assert old == {word["word"][:3]} and (gained in new or word["difference"] < 0.2)


def test_with_shuffled_labels_p_is_uniform_and_nothing_is_discovered(files, table):
    p, discoveries = [], 0
    for seed in range(6):
        labels = np.random.default_rng(seed).choice(list("abc"), len(table), p=[0.6, 0.3, 0.1])
        result = w2vcli.contrast(files[0], table.assign(label=labels), by="label", n=999)
        p += [word.p for word in result.words]
        discoveries += result.significant > 0
        assert abs(np.mean([word.difference for word in result.words])) < 0.02
    assert 0.03 < np.mean(np.less(p, 0.05)) < 0.07 and 0.45 < np.mean(p) < 0.56
    assert discoveries <= 1 and "do not show" in result.verdict


def test_a_style_that_all_words_of_a_slice_share_does_not_lead(table):
    def in_style(year, text):
        words = np.array(text.split(), object)
        words[::4] = "the"
        words[2::4] = [f"{'new' if year >= 1900 else 'old'}{n % 7}" for n in range(len(words) // 4)]
        return " ".join(words)

    styled = table.assign(text=list(map(in_style, table.year, table.text)))
    model = w2vcli.train(styled, field="text", skip_gram=True, **KEYWORDS | {"iter": 5})
    result = w2vcli.contrast(model, styled, by="year", cuts=1900, word=["the", *MOVED.values()])
    assert result.words[-1].word == "the" and "also differ overall" in result.verdict
    assert result.words[-1].difference < result.words[0].difference / 5


def test_the_difference_is_that_of_products_between_different_documents(files, table):
    model, word = w2vcli.load(files[0]), "t5_2"
    vectors = dict(zip(model, SifWeighting(model._vectors).rows_of(model.words), strict=True))
    slices = [[], [], []]
    for year, text in table.itertuples(index=False):
        tokens = text.split()
        places = [at for at, token in enumerate(tokens) if token == word]
        contexts = [tokens[max(at - 5, 0) : at] + tokens[at + 1 : at + 6] for at in places]
        uses = [sum(vectors[near] for near in context) for context in contexts]
        if uses:
            mean = np.mean([use / np.linalg.norm(use) for use in uses], axis=0)
            slices[(year >= 1850) + (year >= 1900)].append((len(uses) ** 0.5, mean, len(uses)))

    def product(pairs):
        weights, dots = zip(*((a[0] * b[0], a[1] @ b[1]) for a, b in pairs), strict=True)
        return np.average(dots, weights=weights)

    own = np.mean([product(itertools.permutations(one, 2)) for one in slices])
    across = np.mean(
        [product(itertools.product(*two)) for two in itertools.combinations(slices, 2)]
    )
    lengths = np.mean([product(itertools.product(one, one)) for one in slices])
    [found] = w2vcli.contrast(*files, by="year", cuts=[1850, 1900], word=word).words
    assert found.difference == pytest.approx((own - across) / lengths, rel=1e-3)
    counts = [(sum(count for *_, count in one), len(one)) for one in slices]
    assert [(one.count, one.documents) for one in found.slices] == counts


def test_the_result_follows_from_the_seed_on_any_number_of_threads(files):
    command = "contrast", *files, "--by", "year", "--cuts", "1850,1900", "-n", 50, "--json"
    one, many, other = (
        w2v(*command, *options).out
        for options in (["--threads", 1], ["--threads", 3], ["--seed", 2])
    )
    assert one == many != other
    listed = w2v_json(*command[:-1])["words"]
    assert listed == sorted(listed, key=lambda word: -word["difference"])
    [asked] = w2v_json(*command[:-3], "--word", listed[7]["word"])["words"]
    assert all(asked[key] == listed[7][key] for key in ("difference", "interval", "p", "q"))


def test_words_in_too_few_documents_and_unknown_ones(files):
    command = "contrast", *files, "--by", "year", "--cuts", 1900
    done = w2v(*command, "--word", "t0_1", "--word", "t5_2", "--word", "nothing")
    assert "t0_1: in too few documents" in done.out and "'nothing' is not" in done.err
    gone = w2v_json(*command, "--word", "t0_1")["words"][0]
    assert gone["difference"] is gone["p"] is None and gone["slices"][1]["count"] == 0
    assert "closest spellings" in refusal(*command, "--word", "t5_222")


def test_slices_with_too_few_documents_and_records_with_none(files, table):
    message = refusal("contrast", *files, "--by", "year")
    assert "fewer than 5 documents" in message and "--cuts" in message
    labels = ["a", "b"] * 117 + ["tiny"] * 4 + [None] * 2
    with pytest.warns(w2vcli.W2VWarning) as heard:
        result = w2vcli.contrast(files[0], table.assign(label=labels), by="label")
    assert [one.documents for one in result.slices] == [117, 117]
    said = " ".join(str(warning.message) for warning in heard)
    assert "skipped 2 record(s)" in said and "fewer than 5 documents: 'tiny'" in said


def test_bad_usage(files, corpus):
    for options in (["--cuts", "9,3"], ["--cuts", "x"], ["--word", "a", "-n", 3], ["--seed", -1]):
        assert options[0] in refusal("contrast", *files, "--by", "year", *options, status=2)
    assert "--field" in refusal("contrast", files[0], corpus, "--by", "year", status=2)
    assert "--cuts needs numbers" in refusal("contrast", *files, "--by", "text", "--cuts", 1)
    assert "no field named 'party'" in refusal("contrast", *files, "--by", "party")


def test_the_report_stands_alone_and_words_stay_text(table):
    nasty = {"t5_2": "<script>alert(1)</script>", "t5_0": "$x^$", "t5_1": "</table>{a}"}
    texts = [" ".join(nasty.get(word, word) for word in text.split()) for text in table.text]
    eras = np.where(table.year < 1900, "<i>old", "$new$")
    records = pd.DataFrame({"text": texts, "<b>": eras})
    model = w2vcli.train(records, field="text", tokenize="whitespace", **KEYWORDS)
    result = w2vcli.contrast(
        model, records, by="<b>", word=[nasty["t5_2"], "t0_1"], report="r.html"
    )
    page = Path("r.html").read_text("utf-8")
    assert not re.search("<script|<i>|https?:", page) and page.count("</table>") == 2
    assert "&lt;script&gt;alert(1)" in page and math.isnan(result.words[1].p)
    [image] = re.findall('base64,([^"]+)', page)
    labels = "".join(ElementTree.fromstring(base64.b64decode(image)).itertext())
    assert "<i>old: " in labels and "$new$: " in labels


def test_a_copy_counts_once(files, table):
    labelled = table.assign(label=np.random.default_rng(0).choice(list("ab"), len(table)))
    copied = pd.concat([labelled, *[labelled[::10]] * 4])
    clean, result = (w2vcli.contrast(files[0], one, by="label") for one in (labelled, copied))
    assert (result.words, result.slices, result.significant) == (clean.words, clean.slices, 0)
    assert "96 record(s) are copies" in result.verdict and "copies" not in clean.verdict


def test_a_change_along_the_shift_of_the_wholes_keeps_its_difference(table):
    def drifted(year, text):
        """From 1900 on a third of the text is on topic 0, and t5_2 is used only there."""
        more = " ".join(np.random.default_rng(year).choice([f"t0_{n}" for n in range(8)], 120))
        return (
            text if year < 1900 else f"{text.replace('t5_2 ', '')} {more.replace('t0_7', 't5_2')}"
        )

    shifted = table.assign(text=list(map(drifted, table.year, table.text)))
    model = w2vcli.train(shifted, field="text", skip_gram=True, **KEYWORDS | {"iter": 5})
    result = w2vcli.contrast(model, shifted, by="year", cuts=1900, n=1)
    assert "also differ overall" in result.verdict
    assert result.words[0].word == "t5_2" and result.words[0].difference > 0.7


def test_the_cause_is_named_for_a_line_feed_and_for_too_many_cuts(files, table):
    with pytest.raises(w2vcli.W2VError, match="record 1: its 'label' holds a line feed"):
        w2vcli.contrast(files[0], table.assign(label="a\nb"), by="label")
    with pytest.raises(w2vcli.SettingsError, match="15,000 numbers, and the limit is 1,000"):
        w2vcli.contrast(*files, by="year", cuts=range(15_000))
