"""Two sets of vectors, side by side."""

import base64
import re
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import w2vcli
from tests.support import KEYWORDS, refusal, w2v, w2v_json, write

TOPICS, EACH = 40, 20
RENAMED = {f"t{topic}_3": f"t{topic + 20}_4" for topic in range(5)}


def topical(seed, renamed=None):
    """Each line is about one topic, whose words are of very unequal frequency."""
    random = np.random.default_rng(seed)
    shares = 1 / np.arange(1, EACH + 1) ** 1.5
    lines = random.choice(EACH, (12_000, 10), p=shares / shares.sum())
    for topic, line in zip(random.integers(TOPICS, size=len(lines)), lines, strict=True):
        words = [f"t{topic}_{word}" for word in line]
        yield [(renamed or {}).get(word, word) for word in words]


@pytest.fixture(scope="module")
def runs(shared):
    texts = {"a": (0,), "a2": (0,), "a3": (0,), "b": (1, RENAMED)}
    for seed, (name, text) in enumerate(texts.items()):
        paths = [shared / f"{name}.w2v", shared / f"{name}.bin"]
        w2vcli.train(
            topical(*text), paths, skip_gram=True, seed=seed, **KEYWORDS | {"size": 64, "iter": 5}
        )
    return shared


def random_vectors(words=300, size=16, seed=0, prefix="w"):
    rows = np.random.default_rng(seed).normal(0.3, 1, (words, size))
    return w2vcli.from_arrays([f"{prefix}{row}" for row in range(words)], rows)


def turned(vectors, size=None, scale=1):
    size = size or vectors.size
    rotation = np.linalg.qr(np.random.default_rng(1).normal(size=(size, size)))[0][: vectors.size]
    return w2vcli.from_arrays(vectors.words[::-1], scale * vectors.matrix[::-1] @ rotation)


@pytest.mark.parametrize("suffix", [".w2v", ".bin"])
def test_words_that_gained_a_meaning_come_first(runs, suffix):
    a, b, control = (runs / f"{name}{suffix}" for name in ("a", "b", "a2"))
    result = w2v_json("compare", a, b, "--control", control, "-n", 8)
    changed, scores = result["changed"], [change["score"] for change in result["changed"]]
    assert {change["word"] for change in changed[:5]} == set(RENAMED.values())
    assert scores == sorted(scores, reverse=True) and len(scores) == 8
    assert all(change["beyond_noise"] and change["noise"] < 0.5 for change in changed[:5])
    assert result["beyond_noise"] <= 6 and result["shared"] == TOPICS * EACH - 5
    assert result["overlap"] < result["control_overlap"] < 1


def test_two_seeds_differ_by_noise_alone(runs):
    assert w2vcli.compare(runs / "a.w2v", runs / "a3.w2v").beyond_noise <= 1
    done = w2v("compare", runs / "a.w2v", runs / "a3.w2v", "--control", runs / "a2.w2v")
    assert "No word stands out" in done.out and "no control for the choice of texts" in done.out


def test_a_rare_isolated_topic_that_lies_elsewhere_is_noise(monkeypatch):
    monkeypatch.setattr("w2vcli.analysis.compare.shared.ANCHORS", 500)
    random = np.random.default_rng(0)
    rows, sides = random.normal(size=(2000, 32)), []
    rows[-20:] = 2 * rows[-1] + 0.2 * rows[-20:]
    for side in range(2):
        moved = rows + random.normal(0, 0.05, rows.shape)
        moved[-20:] += random.normal(0, 0.5, 32)
        moved[1000] += side * rows[7]
        sides.append(w2vcli.from_arrays([f"w{row}" for row in range(2000)], moved))
    assert [one.word for one in w2vcli.compare(*sides).changed if one.beyond_noise] == ["w1000"]


def test_what_the_control_shows_too_is_noise(runs):
    result = w2vcli.compare(runs / "a.w2v", runs / "b.w2v", control=runs / "b.w2v")
    assert result.beyond_noise == 0 and {change.noise for change in result.changed} == {1}


def test_overlap_is_the_share_of_common_neighbours():
    a = random_vectors()
    b = w2vcli.from_arrays(a.words, a.matrix + 0.3 * random_vectors(seed=1).matrix)
    common = [len(dict(a.neighbors(w)).keys() & dict(b.neighbors(w))) for w in a]
    assert w2vcli.compare(a, b).overlap == pytest.approx(np.mean(common) / 10)


@pytest.mark.filterwarnings("ignore:.*(sizes differ|rough)")
@pytest.mark.parametrize(
    "words, size, scale", [(300, 16, 1), (16, 16, 1), (300, 40, 1), (300, 16, 1e30)]
)
def test_a_rotated_copy_aligns_back_and_has_not_changed(words, size, scale):
    a = random_vectors(words)
    result = w2vcli.compare(a, turned(a, size, scale), aligned="back.bin", report="r.html")
    np.testing.assert_allclose(w2vcli.load("back.bin")[a.words] / scale, a.matrix, atol=1e-4)
    assert result.overlap > 0.99 and "No word stands out" in result.verdict
    assert {(change.score, change.change) for change in result.changed} == {(0, 0)}


def test_words_that_moved_do_not_bend_the_rotation_and_unshared_ones_turn_too():
    a = random_vectors()
    rows = a.matrix.copy()
    rows[:20] = random_vectors(20, seed=5).matrix
    b = w2vcli.from_arrays([*a.words[:-1], "new"], rows)
    result = w2vcli.compare(a, turned(b), n=20, aligned="back.txt")
    assert {change.word for change in result.changed} == set(a.words[:20])
    assert result.beyond_noise == 20
    np.testing.assert_allclose(w2vcli.load("back.txt")[b.words], rows, atol=1e-4)


def test_words_show_what_came_and_went(runs):
    paths = runs / "a.w2v", runs / "b.w2v"
    [word, gone] = w2v_json("compare", *paths, "t20_4", "t0_3", "-n", 25)["words"]
    a, b = ([w for w, _ in w2vcli.load(path).neighbors("t20_4", 25)] for path in paths)
    assert [near["word"] for near in word["a"]] == a and [near["word"] for near in word["b"]] == b
    assert word["came"] == [w for w in b if w not in a] and word["went"] == [
        w for w in a if w not in b
    ]
    assert word["came"][0].startswith("t0_") and word["change"]["beyond_noise"]
    assert (len(gone["a"]), gone["b"], gone["change"]) == (25, [], None)
    done = w2v("compare", *paths, "t20_4", "t0_3")
    assert "came  t0_" in done.out and "'t0_3' is not in the vocabulary" in done.err
    assert "closest spellings" in refusal("compare", *paths, "t20_44")


def test_only_words_that_both_sides_have_trained_are_compared(runs):
    def without(topic, seed):
        return [line for line in topical(seed) if not line[0].startswith(f"t{topic}_")]

    texts = without(0, 1), without(1, 2)
    for earlier in (runs / "a.w2v", runs / "a.bin"):
        for name, text in zip(("x.w2v", "y.w2v"), texts, strict=True):
            w2vcli.train(text, name, from_=earlier, skip_gram=True, sample=0, iter=1)
        result = w2v_json("compare", "x.w2v", "y.w2v", "-n", 999)
        counts = [Counter(word for line in text for word in line) for text in texts]
        both = {word: [own[word] for own in counts] for word in counts[0]}
        expected = {word: pair for word, pair in both.items() if min(pair) >= 5}
        assert {change["word"]: change["counts"] for change in result["changed"]} == expected
        assert f"Another {TOPICS * EACH - len(expected)} are not trained" in result["verdict"]
    w2vcli.export("x.w2v", "x.bin")
    assert "trained on one side only" in w2v("compare", runs / "a.bin", "x.bin").err


def test_a_dictionary_aligns_two_languages():
    a = random_vectors()
    rotated = turned(a)
    # Half of the spellings are false friends, and the others differ.
    names = {w: f"w{(int(w[1:]) + 2) % 300}" if int(w[1:]) % 2 else f"x{w}" for w in a}
    w2vcli.from_arrays([names[word] for word in rotated], rotated.matrix).save("b.bin")
    a.save("a.bin")
    pairs = [*list(names.items())[:100], ("w0", "xw2"), ("unknown", "xw4")]
    write("d.txt", "# pairs\n" + "".join(f"{word} {other}\n" for word, other in pairs))
    options = "--dictionary", "d.txt", "--aligned", "back.bin", "--report", "r.html"
    done = w2v("compare", "a.bin", "b.bin", *options)
    assert "used 100 of the dictionary's 102 pairs" in done.err
    np.testing.assert_allclose(w2vcli.load("back.bin")[names.values()], a.matrix, atol=1e-4)
    result = w2vcli.compare(a, "b.bin", "w1", dictionary=names)
    assert result.overlap > 0.99 and result.words[0].came == result.words[0].went == []
    write("d.txt", "".join(f'"{word}";"{other}";\r\n' for word, other in pairs) + ";;\r\n")
    assert "used 100 of the dictionary's 102" in w2v("compare", "a.bin", "b.bin", *options[:2]).err
    write("d.txt", "w0 xw0\nw1\n")
    assert "d.txt, line 2" in refusal("compare", "a.bin", "b.bin", *options)


def test_the_map_tells_old_neighbours_from_new_ones(runs):
    [word] = w2vcli.compare(runs / "a.w2v", runs / "b.w2v", "t20_4", report="r.html").words
    image = re.findall('base64,([^"]+)', Path("r.html").read_text("utf-8"))[1]
    labels = set(ElementTree.fromstring(base64.b64decode(image)).itertext())
    assert {f"- {word.went[0]}", f"+ {word.came[0]}"} <= labels


def test_the_report_stands_alone_and_words_stay_text():
    nasty = ["<script>alert(1)</script>", "$x^$", "</table>&amp;", "{a}", "a\x01b", "שלום"]
    words, rows = nasty + random_vectors().words[6:], random_vectors().matrix.copy()
    w2vcli.from_arrays(words, rows).save("<i>.bin")
    rows[:6] *= -1
    w2vcli.compare("<i>.bin", w2vcli.from_arrays(words, rows), [*nasty, "w99"], report="r.html")
    page = Path("r.html").read_text("utf-8")
    assert not re.search("<script|<i>|https?:|\x01", page) and page.count("</table>") == 1
    assert "&lt;script&gt;alert(1)" in page and "{a}" in page and "<bdi>w99</bdi>" in page
    images = re.findall('base64,([^"]+)', page)
    assert len(images) == 2
    for image in images:
        assert {*nasty[:4]} <= set(ElementTree.fromstring(base64.b64decode(image)).itertext())


def test_few_shared_words_and_other_sizes():
    a, few = random_vectors(), random_vectors(5, seed=1)
    with pytest.raises(w2vcli.W2VError, match=r"share 0 word.*'w0'.*'W0'"):
        w2vcli.compare(a, random_vectors(prefix="W"))
    with pytest.warns(w2vcli.W2VWarning, match="share 5 word.*rough"):
        assert len(w2vcli.compare(a, few, report="r.html").changed) == 5
        with pytest.raises(w2vcli.W2VError, match="do not determine a rotation"):
            w2vcli.compare(a, few, aligned="out.bin")
    with pytest.warns(w2vcli.W2VWarning, match="sizes differ, 16 and 8"):
        w2vcli.compare(a, random_vectors(size=8), aligned="out.bin")
    assert w2vcli.load("out.bin").size == 16


@pytest.mark.parametrize(
    "rows", [np.ones((9, 2)), np.arange(9.0)[:, None] - 4], ids=["same", "line"]
)
def test_vectors_without_much_shape(rows):
    a = w2vcli.from_arrays([*"abcdefgh", "</s>"], rows)
    result = w2vcli.compare(a, a, ["a"], report="r.html")
    assert result.shared == rows[:8].any(axis=1).sum() and not result.beyond_noise


def test_outputs_are_checked_first(vectors):
    assert "input" in refusal("compare", vectors, "absent.bin", "--aligned", vectors)
    assert "not a model" in refusal("compare", vectors, vectors, "--aligned", "m.w2v", status=2)
    assert w2v("compare", vectors, vectors, "--aligned", "-").out.count("\n") == 97
