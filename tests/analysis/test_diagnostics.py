import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats

from tests.support import OBJECTIVES, QUICK, planted_text, refusal, trained, w2v, w2v_json, write
from w2vcli.analysis.diagnose import geometry
from w2vcli.analysis.diagnose.pair_counts import count_pairs
from w2vcli.analysis.estimates import Estimates
from w2vcli.analysis.queries.paraphrase import paraphrases
from w2vcli.config.reading_job import ReadingJob
from w2vcli.config.settings import Settings
from w2vcli.corpus.sources.files import Source
from w2vcli.model.model import zero_model
from w2vcli.model.vectors import Vectors, normalize
from w2vcli.model.vocabulary import Vocabulary
from w2vcli.reports import labels, word_map
from w2vcli.reports.fonts import families_for

FIELDS = {
    "pmi": {"pearson", "slope", "intercept", "pairs"},
    "conditional": {"pearson", "slope", "intercept", "pairs"},
    "normalizer": {"mean", "std"},
    "one_sided": {"in", "out", "out_centered"},
    "context_similarity": {"spearman"},
    "partition": {"raw", "centered", "own_inputs"},
    "sphere": {"raw", "centered", "whitened", "random"},
    "projection": {"variance_ratio", "kurtosis", "ks"},
    "additivity": {"agreement"},
}


def random_model(words, size, **settings):
    vocabulary = Vocabulary(list(map(str, range(words))), np.full(words, 10))
    model = zero_model(vocabulary, Settings(size=size, sample=0, cbow=False, **settings))
    for seed, matrix in enumerate(model.matrices().values()):
        matrix[:] = np.random.default_rng(seed + 1).normal(0, 0.5, matrix.shape)
    return model


def test_pairs_are_weighted_by_distance():
    model = trained(write("c.txt", "a b c d\nd a\n"), window=3)
    counts = count_pairs(model, [Source("c.txt")], ReadingJob(), 1, lambda share: None)
    assert model.words == ["a", "d", "b", "c"]
    assert 3 * counts.pairs == pytest.approx(
        np.array([[0, 4, 3, 2], [4, 0, 2, 3], [3, 2, 0, 3], [2, 3, 3, 0]])
    )


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_each_objective_keeps_its_own_promise(toy, objective):
    path, counts = toy
    options = "--skip-gram", "--window", 1, "--iter", 5, "--objective", objective
    w2v("train", path, "-o", "m.w2v", *QUICK, *options)
    checks = w2v_json("diagnose", "m.w2v", path)
    assert {name: set(check) - {"reading", "note"} for name, check in checks.items()} == FIELDS
    kept, other = ("pmi", "conditional") if "negative" in objective else ("conditional", "pmi")
    assert checks[kept]["pearson"] > 0.98 and checks[kept]["pearson"] > checks[other]["pearson"]
    assert checks[kept]["slope"] == pytest.approx(1, abs=0.2)
    assert checks[kept]["note"] is None and "no theory" in checks[other]["note"]
    if objective in ("nce", "hs"):
        assert abs(checks["normalizer"]["mean"]) < 0.03

    estimate = w2v_json("similarity", "m.w2v", "3", "5")
    conditional = counts[3, 5] / counts[3].sum()
    assert estimate["conditional"] == pytest.approx(conditional, rel=0.2)
    assert estimate["pmi"] == pytest.approx(
        np.log(conditional * counts.sum() / counts[5].sum()), abs=0.2
    )


def test_geometry_tells_a_uniform_cloud_from_a_shifted_one():
    model = random_model(20_000, 20)
    assert geometry.partition(model).figures["raw"] == 1
    assert geometry.sphere(model).figures["raw"] < 0.01
    check = geometry.projection(model)
    assert check.figures["variance_ratio"] == pytest.approx(1, abs=0.02)
    assert check.figures["kurtosis"] == pytest.approx(-6 / 22, abs=0.05)
    values = check.samples["model"]
    assert geometry._distance_from_normal(values) == pytest.approx(stats.kstest(values, "norm")[0])

    model.inputs += 0.5
    model.outputs += 0.5
    partition, sphere = geometry.partition(model).figures, geometry.sphere(model).figures
    assert partition["raw"] < 0.3 and partition["centered"] == 1
    assert sphere["raw"] > 0.3 and max(sphere["centered"], sphere["whitened"]) < 0.01
    assert geometry.projection(model).figures["ks"] > 0.1


@pytest.mark.parametrize("objective", ["negative", "nce", "softmax"])
def test_with_uniform_frequencies_the_sum_is_a_perfect_paraphrase(objective):
    model = random_model(50, 8, objective=objective)
    model.inputs[9] = model.inputs[[1, 2, 3]].sum(axis=0)
    [(word, divergence), (_, next_best)] = paraphrases(
        Estimates(model), [1, 2, 3], 2, None, lambda share: None
    )
    assert word == "9" and divergence < 1e-5 and next_best > 0.1


def test_paraphrase_shows_the_sum_beside_it(model, vectors):
    [answer] = w2v_json("paraphrase", model, "t3_0", "r1_0", "-n", 8)
    scores = [result["score"] for result in answer["results"]]
    assert scores == sorted(scores) and len(answer["sum"]) == 8
    for listing in (answer["sum"], answer["results"]):
        assert "w3_1" in [result["word"] for result in listing]
    assert "needs a model" in refusal("paraphrase", vectors, "t3_0")


def test_the_report_stands_alone_and_words_stay_text():
    write("c.txt", planted_text(3000).replace("r0_0", "<script>").replace("r1_0", "$\\x{$"))
    w2v("train", "c.txt", "-o", "<i>.w2v", *QUICK)
    table = w2v("diagnose", "<i>.w2v", "c.txt", "--report", "r.html").out
    assert all(name in table for name in FIELDS) and "no theory for CBOW" in table
    page = Path("r.html").read_text("utf-8")
    assert "&lt;script&gt;" in page and "<script" not in page and "<i>" not in page
    assert re.findall(r'(?:src|href)="([^,"]*)', page) == ["data:image/svg+xml;base64"] * 6


def test_a_corpus_too_small_to_measure_gives_null():
    w2v("train", write("c.txt", "a b c\n"), "-o", "m.w2v", "--min-count", 1, *QUICK, "--size", 1)
    checks = w2v_json("diagnose", "m.w2v", "c.txt", "--report", "r.html")
    assert checks["pmi"]["pairs"] == 0 and checks["pmi"]["pearson"] is None
    assert "none of the corpus" in refusal("diagnose", "m.w2v", write("other.txt", "x y\n"))


def test_plots_show_words_as_text():
    write("v.txt", "<script> 1 0\n$x$ 1 1\n北京 0 1\n$\\bad{$ 2 1\n\x01 3 1\n")
    w2v("plot", "v.txt", "北京", "-o", "map.svg")
    texts = ElementTree.parse("map.svg").iter("{http://www.w3.org/2000/svg}text")
    assert {text.text for text in texts} == {"<script>", "$x$", "北京", "$\\bad{$", "\\x01"}
    w2v("plot", "v.txt", "$x$", "-n", 0, "-o", "map.png")
    assert Path("map.png").read_bytes().startswith(b"\x89PNG")
    assert ".png, .svg or .pdf" in refusal("plot", "v.txt", "$x$", "-o", "map.gif", status=2)


def test_labels_do_not_overlap(monkeypatch):
    random = np.random.default_rng(0)
    matrix = np.repeat(random.normal(size=(3, 20)), 11, axis=0) + random.normal(0, 0.05, (33, 20))
    unit = Vectors([f"word{row}" for row in range(33)], normalize(matrix.astype(np.float32)))
    monkeypatch.setattr(labels, "render", lambda figure, format: figure)
    figure = word_map.draw_words(unit, unit.take([0, 11, 22]), 10, "png")
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 33


@pytest.mark.parametrize(("text", "face"), [("骨门", "SC"), ("國語", "TC"), ("骨の", "JP")])
def test_han_characters_get_the_face_for_their_script(text, face):
    family = families_for(text)[0][-1]
    if "Noto Sans CJK" not in family:
        pytest.skip("needs Noto Sans CJK")
    assert family == f"Noto Sans CJK {face}"
