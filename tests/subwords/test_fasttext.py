"""fastText's files, in both directions, against fastText itself and gensim."""

import gzip
import pickle
import random
import shutil
import struct
import warnings
from pathlib import Path

import numpy as np
import pytest
from gensim.models.fasttext import (
    FastText,
    load_facebook_model,
    load_facebook_vectors,
    save_facebook_model,
)

import w2vcli
from tests.support import KEYWORDS, inflected_text, refusal, run, w2v, w2v_json, write
from w2vcli.formats.fasttext import mapped
from w2vcli.formats.fasttext.header import LAYOUT, Header

pytestmark = pytest.mark.filterwarnings("ignore:not in the vocabulary")
needs_fasttext = pytest.mark.skipif(not shutil.which("fasttext"), reason="needs fasttext")
UNSEEN = ["walkами", "grüning", "свет日本"]
SMALL = "-dim", 24, "-bucket", 3000, "-thread", 1, "-t", 1, "-verbose", 0


def theirs(path, words):
    lines = run(["fasttext", "print-word-vectors"], path, stdin="\n".join([*words, ""])).out
    return np.array([line.split()[1:] for line in lines.splitlines()], float)


def fasttext(kind, text, *options):
    run(["fasttext", kind], "-input", text, "-output", "ft", *SMALL, *options)
    return Path("ft.bin")


@pytest.fixture
def tiny():
    """A whole model in a thousand bytes."""
    options = {"size": 2, "subwords": "2-3", "buckets": 20, "sample": 0, "threads": 1}
    w2vcli.train([["grün", "猫", "sat"]] * 9, "tiny.bin", format="fasttext", **options)
    return Path("tiny.bin").read_bytes()


def with_header(content, **fields):
    header = Header(*LAYOUT.unpack(content[: LAYOUT.size]))._replace(**fields)
    return LAYOUT.pack(*header) + content[LAYOUT.size :]


@needs_fasttext
@pytest.mark.parametrize(
    "options",
    ["skipgram", "cbow -minn 1 -maxn 2", "skipgram -loss hs -minn 5 -maxn 5", "cbow -maxn 0"],
)
def test_we_give_fasttexts_vectors(inflected, options, monkeypatch):
    monkeypatch.setattr(mapped, "WINDOW", 1000)
    path = fasttext(options.split()[0], inflected, *options.split()[1:])
    ours = w2vcli.load(path)
    words = ours.words + (UNSEEN[:2] if "-maxn 0" not in options else [])
    expected = pytest.approx(theirs(path, words), rel=1e-4, abs=1e-6)
    assert "</s>" in ours and ours[words] == expected
    monkeypatch.setattr(mapped, "RECENT_WORDS", 5)
    for word in ours.words[:9]:
        ours[word][:] = 0  # A caller gets a copy of the vector that is kept.
        assert (ours[word] == ours[[word]][0]).all()
    assert (ours[ours.words] == ours.matrix).all()  # asked for before and after it is all composed
    write("ft.gz", gzip.compress(path.read_bytes()))
    assert w2vcli.load("ft.gz")[words] == expected
    assert pickle.loads(pickle.dumps(ours))[words[:-2]] == pytest.approx(ours[words[:-2]])
    w2v("export", "-", "--format", "fasttext", "-o", "again.bin", stdin=path.read_bytes())
    assert theirs("again.bin", words[1:]) == pytest.approx(ours[words[1:]], rel=1e-4, abs=1e-5)


@needs_fasttext
def test_a_classifier_gives_its_words_and_a_quantised_one_is_refused():
    lines = inflected_text(500).splitlines()
    text = write("c.txt", "".join(f"__label__{line[0]} {line}\n" for line in lines))
    path = fasttext("supervised", text, "-wordNgrams", 2)
    ours = w2vcli.load(path)
    assert "__label__0" not in ours
    assert ours.matrix == pytest.approx(theirs(path, ours.words), rel=1e-4, abs=1e-6)
    for pruning in ([], ["-cutoff", 500]):
        run(["fasttext", "quantize"], "-input", text, "-output", "ft", "-verbose", 0, *pruning)
        assert "quantised" in refusal("info", "ft.ftz")


@needs_fasttext
def test_every_command_takes_it(inflected):
    path = fasttext("skipgram", inflected)
    facts = w2v_json("info", path)
    assert (facts["format"], facts["subwords"], facts["buckets"]) == ("fasttext", "3-6", 3000)
    [answer] = w2v_json("analogy", path, "jumping", "jumpos", "grüning", "-n", 1)
    assert answer["results"][0]["word"] == "grünos"
    assert w2v_json("similarity", path, "walkами", "walking")["cosine"] > 0.3
    assert len(w2v_json("paraphrase", path, "00t", "00r")[0]["results"]) == 10
    assert w2v_json("cluster", path, "--classes", 3, "-o", "classes")["classes"] == 3
    assert w2v_json("diagnose", path, inflected)["pmi"]["pearson"] > 0.3
    w2v("export", path, "-o", "m.w2v")
    source, model = w2vcli.load(path), w2vcli.load("m.w2v")
    assert set(model) == set(source) - {"</s>"} and (model.matrix == source[model.words]).all()
    assert not model.settings.cbow and model["walkами"] @ source["walkами"] > 0


@needs_fasttext
@pytest.mark.parametrize("loss", ["ns", "hs"])
def test_training_goes_on_from_it(inflected, loss):
    path = fasttext("skipgram", inflected, "-loss", loss)
    text = write("more.txt", inflected_text(2000, left_out=()))
    model = w2vcli.train(text, from_=path, iter=1, sample=0, threads=1)
    fresh = w2vcli.train(text, skip_gram=True, noise_power=0.5, **KEYWORDS | {"iter": 1})
    assert (model.settings.subwords, model.settings.buckets, model.size) == ("3-6", 3000, 24)
    assert model.summary["words_added"] == 2 and "</s>" not in model
    assert model.analogy("jumping", "jumpами", "walking", 1)[0][0] == "walkами"
    if loss == "ns":  # the output vectors came along
        assert model.losses[0] < 0.8 * fresh.losses[0]


@pytest.mark.parametrize("options", [[], ["--top", 70], ["--matrix", "sum", "--center"]], ids=str)
def test_fasttext_and_gensim_give_our_vectors(subword_model, options):
    w2v("export", subword_model, "--format", "fasttext", "-o", "ft.bin", *options)
    chosen = {"matrix": "sum", "center": True} if "sum" in options else {}
    ours = w2vcli.export(subword_model, top=70 if "--top" in options else None, **chosen)
    words = ours.words + UNSEEN
    expected = pytest.approx(ours[words], rel=1e-4, abs=1e-5)
    assert load_facebook_vectors("ft.bin")[words] == expected
    assert w2vcli.load("ft.bin")[words] == expected
    if shutil.which("fasttext"):
        assert theirs("ft.bin", words) == expected


@pytest.mark.parametrize("optimizer", ["sgd", "scaled"])
def test_the_output_vectors_and_settings_are_written_too(inflected, optimizer):
    options = {"skip_gram": True, "subwords": "3-6", "buckets": 5000, "optimizer": optimizer}
    ours = w2vcli.train(inflected, "ft.bin", format="fasttext", **options, **KEYWORDS)._model
    model = load_facebook_model("ft.bin")
    assert (model.sg, model.window, model.negative) == (1, 5, 5)
    if optimizer == "sgd":
        assert (model.syn1neg == ours.outputs).all()
    else:  # Files that exist rely on this very fit, which docs/formats.md specifies.
        inputs = np.float64(ours.inputs)
        gram = inputs.T @ inputs / len(inputs) + 0.001 * np.eye(inputs.shape[1])
        u = np.linalg.solve(gram, inputs.mean(axis=0))
        assert model.syn1neg == pytest.approx(ours.outputs + ours.normalizer * u, abs=1e-5)
    back = w2vcli.load("ft.bin")._whole.model
    assert back.normalizer == ours.normalizer
    assert back.outputs == pytest.approx(ours.outputs, abs=1e-5)


def test_a_file_without_the_offset_in_its_outputs_predicts_the_same(corpus):
    """Earlier releases wrote the output vectors as they were, under another mark."""
    model = w2vcli.train(corpus, "ft.bin", format="fasttext", noise_power=0.75, **KEYWORDS)
    outputs = model._model.outputs.tobytes()
    content = Path("ft.bin").read_bytes()[: -len(outputs)] + outputs
    earlier = w2vcli.load(write("earlier.bin", with_header(content, rate_updates=2_000_750_000)))
    earlier.save("again.bin", format="fasttext")
    expected = pytest.approx(dict(model.predict("w0_0")), rel=1e-4)
    assert dict(earlier.predict("w0_0")) == expected
    assert dict(w2vcli.load("again.bin").predict("w0_0")) == expected


def test_the_offset_is_taken_back_with_fewer_words_than_dimensions():
    options = {"size": 300, "subwords": "2-3", "buckets": 20, "sample": 0, "threads": 1}
    model = w2vcli.train([["grün", "猫", "sat"]] * 9, "ft.bin", format="fasttext", **options)
    back = w2vcli.load("ft.bin")._whole.model
    assert back.outputs == pytest.approx(model._model.outputs, abs=1e-5)


def test_plain_vectors_can_be_written_for_it(vectors):
    w2v("export", vectors, "--format", "fasttext", "-o", "ft.bin")
    ours = w2vcli.load(vectors)
    assert (load_facebook_vectors("ft.bin")[ours.words] == ours.matrix).all()
    assert (w2vcli.load("ft.bin").matrix == ours.matrix).all()
    if shutil.which("fasttext"):
        assert theirs("ft.bin", ours.words) == pytest.approx(ours.matrix, rel=1e-4)


def test_a_word_whose_buckets_no_word_has_is_unknown(subword_model):
    w2v("export", subword_model, "--format", "fasttext", "-o", "ft.bin")
    content = Path("ft.bin").read_bytes()
    write("ft.bin", content.replace(bytes(960), np.ones(240, np.float32).tobytes()))
    assert "nor is any of its n-grams" in refusal("neighbors", "ft.bin", "qq")


def test_a_word_that_is_not_utf8_is_hashed_as_it_stands(tiny):
    write("bad.bin", tiny.replace("grün".encode(), b"gr\xc3\xc3n"))
    with pytest.warns(w2vcli.W2VWarning, match="not UTF-8, and got escapes"):
        escaped = w2vcli.load("bad.bin")
    assert escaped.words[0] == r"gr\xc3\xc3n"
    for command in (["predict", "bad.bin", "sat"], ["diagnose", "bad.bin", write("c", "猫 sat")]):
        assert "replaced" in w2v(*command, "--errors", "replace").err
    with pytest.warns(w2vcli.W2VWarning, match="replaced"):
        ours = w2vcli.load("bad.bin", errors="replace")
    assert (ours.matrix == escaped.matrix).all()
    if shutil.which("fasttext"):
        line = run(["fasttext", "print-word-vectors"], "bad.bin", stdin=b"gr\xc3\xc3n\n").out
        assert ours.matrix[0] == pytest.approx(np.array(line.split()[1:], float), rel=1e-4)


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "fields, cause",
    [
        ({"size": 2**31 - 1}, "2,147,483,647 as the size"),
        ({"size": 3}, "should be 23 x 3"),
        ({"words": 10**9, "entries": 10**9}, "dictionary ends"),
        ({"words": -1}, "number of words"),
        ({"buckets": 10**9}, "should be 1000000003 x 2"),
        ({"longest": 2**31 - 1}, "longest n-gram"),
        ({"version": 13}, "version 13"),
        ({"pruned": 2**60}, "quantised"),
    ],
    ids=str,
)
def test_an_absurd_header_is_refused(tiny, fields, cause, compress):
    write("m.bin", compress(with_header(tiny, **fields)))
    with pytest.raises(w2vcli.W2VError, match=cause):
        w2vcli.load("m.bin")


def test_a_cut_or_longer_file_is_refused(tiny):
    for content in [tiny[:cut] for cut in range(4, len(tiny))] + [tiny + b"\0"]:
        with pytest.raises(w2vcli.W2VError, match="damaged fastText model"):
            w2vcli.load(write("m.bin", content))


def test_a_row_that_is_not_finite_is_refused_when_it_is_read(tiny):
    at = tiny.index(struct.pack("<2q", 23, 2)) + 16
    write("m.bin", tiny[:at] + struct.pack("<f", np.nan) + tiny[at + 4 :])
    assert "NaN" in refusal("neighbors", "m.bin", "sat")


def test_any_change_gives_sound_vectors_or_a_clear_error(tiny):
    chance, opened = random.Random(0), 0
    for at in [*range(len(tiny))] * 3:
        changed = chance.choice([tiny[at] ^ 1 << chance.randrange(8), 0, 1, 10, 127, 255])
        write("m.bin", tiny[:at] + bytes([changed]) + tiny[at + 1 :])
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                ours = w2vcli.load("m.bin")
                assert np.isfinite(ours[ours.words + ours.unseen("grünsat")]).all()
                w2vcli.export(ours, "m.w2v")
        except w2vcli.W2VError as error:
            assert "m.bin" in str(error)
        else:
            opened += 1
    assert len(tiny) < opened < 2.7 * len(tiny)


def test_unseen_words_stay_when_a_file_is_pickled_copied_or_frozen(inflected):
    theirs = FastText(corpus_file=str(inflected), vector_size=8, bucket=5000, epochs=1, workers=1)
    save_facebook_model(theirs, "ft.bin")
    ours = w2vcli.load("ft.bin")
    ours.save("copy.w2v")
    more = write("more.txt", inflected_text(500) + "walkers grünlich\n" * 9)
    w2vcli.train(more, "frozen.w2v", from_="ft.bin", freeze=True, preset="fast", threads=1)
    copies = [pickle.loads(pickle.dumps(ours)), *map(w2vcli.load, ["copy.w2v", "frozen.w2v"])]
    words = ["walkами", "grüningxyz", theirs.wv.index_to_key[0]]
    for copy in (ours, *copies, w2vcli.from_gensim(theirs)):
        assert copy[words] == pytest.approx(theirs.wv[words], rel=1e-4, abs=1e-6)
    command = w2v_json("predict", "ft.bin", words[-1])[0]["results"]
    for copy in (ours, copies[0]):
        assert [word for word, _ in copy.predict(words[-1])] == [one["word"] for one in command]


@pytest.mark.parametrize(
    ("options", "predicts"),
    [
        ({}, True),
        ({"noise_power": -0.25}, True),
        ({"objective": "hs"}, False),
        ({"objective": "nce"}, False),
        ({"matrix": "sum"}, False),
        ({"fixed_window": True}, False),
    ],
)
def test_an_exported_model_predicts_the_same_or_not_at_all(corpus, options, predicts):
    model = w2vcli.train(corpus, "ft.bin", format="fasttext", **KEYWORDS, **options)
    history = model.words[:2]
    if predicts:
        found = dict(w2vcli.load("ft.bin").predict(history))
        assert found == pytest.approx(dict(model.predict(history)), rel=1e-4)
    else:
        assert "no output matrix" in refusal("predict", "ft.bin", *history)


def test_an_empty_word_gets_a_name(tiny):
    with pytest.warns(w2vcli.W2VWarning, match="1 word.* empty"):
        vectors = w2vcli.load(write("m.bin", tiny.replace(b"sat\0", b"\0")))
    assert vectors.words == ["grün", "猫", "\\x00"]


def test_a_file_that_is_not_read_is_named_for_what_it_is(tiny):
    assert "limit is 50" in refusal("info", write("m.bin", with_header(tiny, longest=100)))
    assert "before May 2017" in refusal("info", write("m.bin", tiny[8:]))


def test_unseen_words_turn_with_an_aligned_file(subword_model, inflected):
    other = w2vcli.train(
        inflected, skip_gram=True, subwords="3-6", buckets=5000, seed=2, **KEYWORDS
    )
    other.save("ft.bin", format="fasttext")
    w2vcli.compare(subword_model, "ft.bin", aligned="al.bin", format="fasttext")
    before, after = w2vcli.load("ft.bin"), w2vcli.load("al.bin")
    rotation = np.linalg.lstsq(before.matrix, after.matrix, rcond=None)[0]
    with pytest.warns(w2vcli.W2VWarning, match="built from character n-grams"):
        assert after["walkами"] == pytest.approx(before["walkами"] @ rotation, abs=1e-3)
