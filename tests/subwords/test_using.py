"""Training with subwords, and asking about words that were never seen."""

import math
import pickle
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import w2vcli
from tests import reference
from tests.support import (
    KEYWORDS,
    OBJECTIVES,
    QUICK,
    SCRIPTS,
    STEMS,
    W2V,
    refusal,
    run,
    w2v,
    w2v_json,
    write,
)

pytestmark = pytest.mark.filterwarnings("ignore:not in the vocabulary")
UNSEEN = "walkами"


def places_the_unseen(model):
    """It is nearer to the words of its stem, and to those of its ending, than to the others."""

    def cosine(stems, endings):
        return np.mean([model.similarity(UNSEEN, s + e) for s in stems for e in endings])

    stems, endings = STEMS[2:], ["ing", "os"]
    return min(cosine(["walk"], endings), cosine(stems, ["ами"])) > cosine(stems, endings) + 0.01


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("cbow", [True, False])
def test_every_objective_learns_on_several_threads(inflected, objective, cbow):
    options = KEYWORDS | {"threads": 3, "iter": 4, "objective": objective, "cbow": cbow}
    model = w2vcli.train(inflected, subwords=(3, 6), **options)
    assert model.analogy("jumping", "jumpos", "fahring", 1)[0][0] == "fahros"
    assert places_the_unseen(model)


def test_a_rare_word_learns_from_those_that_are_spelled_like_it(inflected):
    write("c.txt", inflected.read_text() + "walkingly zzz\n")
    options = KEYWORDS | {"min_count": 1, "skip_gram": True, "seed": 2}
    plain, spelled = (w2vcli.train("c.txt", subwords=s, **options) for s in (None, "3-6"))
    assert plain.neighbors("walkingly", 1)[0][0] != "walking"
    assert spelled.neighbors("walkingly", 1)[0][0] == "walking"


@pytest.mark.parametrize("options", [["--skip-gram"], ["--cbow", "--objective", "nce"]], ids=str)
def test_two_ranks_learn(inflected, options):
    command = [SCRIPTS / "mpiexec", "-n", "2", *W2V]
    options = *QUICK, "--iter", 4, *options, "--subwords", "3-6"
    run(command, "train", inflected, "--mpi", *options, "-o", "m.w2v")
    model = w2vcli.load("m.w2v")
    assert model.analogy("jumping", "jumpos", "fahring", 1)[0][0] == "fahros"
    assert places_the_unseen(model)


def test_the_library_and_the_command_agree(inflected, subword_model):
    model = w2vcli.train(inflected, skip_gram=True, subwords="3-6", buckets=50_000, **KEYWORDS)
    assert model.settings.alpha == 0.025
    for copy in (pickle.loads(pickle.dumps(model)), model):
        copy.save("m.w2v")
        assert Path("m.w2v").read_bytes() == subword_model.read_bytes()


@pytest.mark.parametrize(
    "options, named",
    [
        ("--buckets 2000000", "--buckets needs --subwords"),
        ("--subwords 3-6 --buckets 0", "--buckets"),
        ("--subwords 3-6 --tie", "--tie"),
        ("--subwords 3-6 --unit-input", "--unit-input"),
        *((f"--subwords {bad}", "--subwords 3-6") for bad in ("6-3", "0-3", "3-51", "x", "3-")),
    ],
)
def test_what_means_nothing_is_a_usage_error(inflected, options, named):
    assert named in refusal("train", inflected, "-o", "v.bin", *options.split(), status=2)


def test_the_file_has_the_buckets_in_use_and_an_unseen_word_is_their_mean(subword_model):
    model, stored = w2vcli.load(subword_model), safetensors.numpy.load_file(subword_model)
    used = {bucket for word in model for bucket in reference.buckets(word, 3, 6, 50_000)}
    assert stored["buckets"].tolist() == sorted(used)
    rows = dict(zip(sorted(used), stored["ngrams"], strict=True))
    listed = [rows.get(bucket, np.zeros(24)) for bucket in reference.buckets(UNSEEN, 3, 6, 50_000)]
    assert model[UNSEEN] == pytest.approx(np.mean(listed, axis=0), abs=1e-6)
    assert UNSEEN not in model and model.unseen("walking", UNSEEN, "qqq") == [UNSEEN]
    assert (model[["walking", UNSEEN]] == [model["walking"], model[UNSEEN]]).all()
    facts = w2v_json("info", subword_model)
    assert (facts["format_version"], facts["settings"]["subwords"]) == (6, "3-6")


def test_a_word_with_no_trained_ngram_is_unknown_though_its_buckets_are_in_use(inflected):
    model = w2vcli.train(inflected, subwords="3-6", buckets=7, **KEYWORDS)
    for word in ("完全未知的词", ""):
        with pytest.raises(KeyError, match="nor is any of its n-grams"):
            model[word]


@pytest.mark.parametrize(
    "query", [["neighbors"], ["analogy", "jumping", "jumpos"], ["similarity", "walking"]], ids=str
)
def test_a_query_says_what_rests_on_spelling(subword_model, query):
    command = query[0], subword_model, *query[1:]
    assert w2v(*command, UNSEEN).err.count(f"built from character n-grams: {UNSEEN!r}") == 1
    answer = w2v_json(*command, UNSEEN)
    assert (answer if query[0] == "similarity" else answer[0])["unseen"] == [UNSEEN]
    known = w2v(*command, "plovos", "--json")
    assert not known.err and "unseen" not in known.out
    assert "nor is any of its n-grams" in refusal(*command, "qqq")


def test_a_program_is_warned_once_about_lookups(subword_model):
    model = w2vcli.load(subword_model)
    with pytest.warns(w2vcli.W2VWarning, match="built from character n-grams") as warnings:
        model[UNSEEN], model["grüning"]
    assert len(warnings) == 1 and math.isnan(model.estimate(UNSEEN, "walking").pmi)


@pytest.mark.parametrize("options", [[], ["--top", 90], ["--matrix", "sum"]], ids=str)
def test_export_gives_listed_words_their_vectors(subword_model, options):
    write("list", f"{UNSEEN}\nqqq\n00t\n")
    done = w2v("export", subword_model, "--words", "list", "-o", "v.txt", *options)
    assert "found 2 of 3 words, 1 of them built from character n-grams" in done.err
    whole, some = w2vcli.export(subword_model, matrix="sum"), w2vcli.load("v.txt")
    source = whole if "sum" in options else w2vcli.load(subword_model)
    assert some.words == [UNSEEN, "00t"] and (some.matrix == source[some.words]).all()
    assert places_the_unseen(source)


def test_a_plot_shows_an_unseen_word(subword_model):
    done = w2v("plot", subword_model, UNSEEN, "qqq", "plovos", "-o", "map.svg")
    assert (
        done.err.count("built from character n-grams") == 1
        and UNSEEN in Path("map.svg").read_text()
    )


def test_pairs_with_unseen_words_are_scored(subword_model):
    write("p", f"{UNSEEN.upper()} walkos 9\ngrüning plovos 1\nplovos ploving 7\nqqq plovos 5\n")
    score = w2v_json("similarity", subword_model, "--pairs", "p")
    assert (score["answered"], score["unseen"]) == (3, 2) and score["spearman"] >= 0.5
    assert score["spearman_in_vocabulary"] is None  # One pair has no correlation.


def test_the_in_vocabulary_score_is_that_of_the_plain_vectors(subword_model):
    write("p", f"{UNSEEN} walkos 0\nplovos ploving 7\nwalkos ploving 1\nwalkos walking 8\n")
    w2v("export", subword_model, "-o", "v.bin")
    whole, plain = (w2v_json("similarity", one, "--pairs", "p") for one in (subword_model, "v.bin"))
    assert whole["pearson_in_vocabulary"] == pytest.approx(plain["pearson"])
    assert whole["spearman_in_vocabulary"] == plain["spearman"] != whole["spearman"]
    assert "on 3 pairs" in w2v("similarity", subword_model, "--pairs", "p").out


def test_an_unseen_word_is_read_as_the_corpus_was(inflected):
    model = w2vcli.train(inflected, subwords="3-6", lowercase=True, **KEYWORDS)
    assert (model[UNSEEN.upper()] == model[UNSEEN]).all()


def test_a_vector_file_holds_the_composed_vectors(inflected):
    w2v("train", inflected, "--subwords", "3-6", *QUICK, "-o", "m.w2v", "-o", "v.bin")
    assert (w2vcli.load("v.bin").matrix == w2vcli.load("m.w2v").matrix).all()


def test_going_on_keeps_the_subwords_and_starts_new_words_from_their_spelling(subword_model):
    old, text = w2vcli.load(subword_model), write("new.txt", f"00t {UNSEEN} 10t\n" * 9)
    barely = {"sample": 0, "alpha": 1e-7, "threads": 1}
    new = w2vcli.train(text, from_=subword_model, **barely)
    assert (new.settings.subwords, new.settings.buckets) == ("3-6", 50_000) and UNSEEN in new
    assert new[UNSEEN] == pytest.approx(old[UNSEEN], abs=1e-4)
    frozen = w2vcli.train(text, from_=old, freeze=True, sample=0)
    assert (frozen.matrix[: len(old)] == old.matrix).all()
    assert (frozen[UNSEEN] != old[UNSEEN]).any()
    w2v("train", text, "--from", subword_model, "--subwords", 0, "--sample", 0, "-o", "plain.w2v")
    assert not {"subwords", "buckets"} & w2v_json("info", "plain.w2v")["settings"].keys()


def test_a_checkpoint_answers_and_belongs_to_its_subwords(inflected):
    command = "train", inflected, *QUICK, "--skip-gram", "-o", "m.w2v", "--checkpoint", "c.w2v"
    w2v(*command, "--subwords", "3-6")
    w2v("export", "c.w2v", "-o", "copy.w2v")
    assert Path("copy.w2v").read_bytes() == Path("m.w2v").read_bytes()
    assert "--subwords was 3-6" in refusal(*command, "--subwords", "3-5")


@pytest.mark.parametrize("morphology", [False, True])
def test_known_words_and_vector_files_need_no_fit(inflected, morphology, monkeypatch):
    monkeypatch.setattr(
        "w2vcli.model.subwords.fit.ridge_rows", lambda *_: pytest.fail("it was fitted")
    )
    model = w2vcli.train(inflected, "v.bin", subwords="3-6", morphology=morphology, **KEYWORDS)
    assert model.neighbors("walking") and not model.unseen("walking")


def test_ngrams_longer_than_any_word_leave_a_sound_model(inflected):
    w2vcli.train(inflected, "m.w2v", subwords="40-50", **KEYWORDS)
    w2vcli.export("m.w2v", "m.w2v.gz")
    for path in ("m.w2v", "m.w2v.gz"):
        model = w2vcli.load(path)
        assert model.analogy("jumping", "jumpos", "fahring", 1)[0][0] == "fahros"
        assert not model.unseen("walking" * 9)
