"""What the look of a corpus decides: plain cases are chosen, and doubtful ones refused."""

import gzip
import random
import shutil
import textwrap
import warnings
from pathlib import Path

import pandas as pd
import pytest

import w2vcli
from tests.support import (
    KEYWORDS,
    QUICK,
    SCRIPTS,
    W2V,
    as_text,
    communities,
    model_in,
    planted_text,
    refusal,
    run,
    script,
    sentences_of,
    w2v,
    w2v_json,
    walks_of,
    write,
)

WORDS = "a the old whale sea captain harpoon was in of nothing said morning weather ship".split()  # noqa: SIM905


def paragraphs(count=300, seed=0):
    """Each is a line of a few sentences, with capitals and punctuation."""
    chance = random.Random(seed)

    def sentence():
        clauses = (" ".join(chance.choices(WORDS, k=chance.randint(3, 12))) for _ in range(2))
        return ", ".join(clauses).capitalize() + chance.choice("..?")

    return [" ".join(sentence() for _ in range(chance.randint(2, 6))) for _ in range(count)]


RAW = "\n".join(paragraphs()) + "\n"
PLAIN = RAW.lower().translate(str.maketrans("", "", ",.?"))
WRAPPED = "\n\n".join(textwrap.fill(paragraph, 70) for paragraph in paragraphs()) + "\n"
PROSE = "“Was it a whale?” he asked, and the whale, being old, said nothing of the sea.\n"
CONLLU = "# text = The cat\n1\tThe\tthe\tDET\tDT\t_\t2\tdet\t_\t_\n2\tcat\tcat\tNOUN\tNN\t_\t0\troot\t_\t_\n\n"  # noqa: E501
WIKI = f'<doc id="12" url="https://x.org/wiki?curid=12" title="A">\n{RAW[:9000]}\n</doc>\n'
SUBTITLES = "1\n00:00:01,000 --> 00:00:03,000\nCall me Ishmael.\n\n"
CODES = "E11.9 I10 J45.0 Z79.4\nI10 E78.5 E11.9\n" * 2500
RATINGS = "".join(f"{n * 7 % 900}\t{n * 13 % 1600}\t{n % 5}\t{881250949 + n}\n" for n in range(99))
NOT_READY = [
    ("ฉันชอบกินข้าวผัดมากที่สุด วันนี้อากาศดีมากเลยครับ\n", {}, "Thai.*segmenter"),
    ("ฉันชอบกินข้าวผัดมากที่สุด วันนี้อากาศดีมากเลยครับ\n", {"tokenize": "words"}, "Thai"),
    ("私は毎朝コーヒーを飲みます。今日は天気がいいですね。\n", {"tokenize": "chinese"}, "MeCab"),
    ("我们今天下午一起去北京大学图书馆看书。\n", {}, "tokenize='chinese'"),
    ("我们今天下午一起去北京大学图书馆看书。\n", {"tokenize": "words"}, "tokenize='chinese'"),
    ('{"id": 1, "text": "the cat sat, and the dog ran."}\n', {}, "JSON.*`field`"),
    ("{'id': 1, 'text': 'the cat sat'}\n", {}, "JSON"),
    ('[\n  {\n    "id": 1,\n    "text": "the cat sat, and the dog ran."\n  }\n]\n', {}, "JSON"),
    ("user,item\n" + "17,230\n" * 9, {}, "CSV.*`group_by`"),
    ("id\ttext\n" + "1\tthe cat sat\n" * 9, {}, "CSV or TSV.*`field`"),
    (pd.DataFrame({"text": paragraphs(9), "stars": 5}).to_csv(), {}, "CSV or TSV"),
    (pd.DataFrame({"n": 1, "text": paragraphs(9)}).to_csv(sep="|", header=False), {}, "CSV"),
    (RATINGS, {}, "CSV or TSV"),
    (RATINGS.replace("\t", " "), {}, "CSV or TSV"),
    ("whole milk,yogurt,rolls\ntea,jam\n", {}, "CSV.*`separator`"),
    ("whole milk, yogurt, rolls\ntea, jam\n", {}, "CSV.*`separator`"),
    ("['whole milk', 'jam']\n", {"separator": ","}, "brackets"),
    ("[17, 230, 4]\n", {}, "brackets"),
    (as_text(communities()), {}, "`graph`"),
    ("<html><p>The cat sat, and the <b>dog</b> ran.</p></html>\n", {}, "HTML"),
    (f"<!DOCTYPE html>\n{RAW}", {}, "HTML"),
    *((SUBTITLES, {"tokenize": way}, "subtitles") for way in (None, "prose", "words")),
    (WIKI, {"tokenize": "words"}, "WikiExtractor"),
    (CONLLU, {}, "CoNLL"),
    ("EU NNP B-NP B-ORG\nrejects VBZ B-VP O\n\n", {}, "CoNLL"),
    (">sp|P1| Some protein\n" + "MKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQAPILSRVGDG\n" * 3, {}, "FASTA"),
]
WALKS = walks_of(communities(), walk_length=12, walks=3)
READY = {
    "plain": PLAIN,
    "punctuation apart": RAW.replace(",", " ,").replace(".", " .").replace("?", " ?"),
    "abbreviations": "mr. vinken of elsevier n.v. and rolls inc. in calif. said N <unk>\n" * 99,
    "a sentence a line": RAW.lower().replace(". ", "\n").translate(str.maketrans("", "", ",.?")),
    "walks": as_text(WALKS),
    "walks with tabs": as_text(WALKS).replace(" ", "\t"),
    "walks of names": as_text([[WORDS[int(node[3:]) % 15] for node in walk] for walk in WALKS]),
    "walks on a grid": as_text([[f"({node[1]},{node[3:]})" for node in walk] for walk in WALKS]),
    "pairs": "".join(f"{n % 7} {n % 9}\n" for n in range(5000)),
    "ids": "n17\tn4\tn230\n" * 99,
    "Thai": "ฉัน ชอบ กิน ข้าวผัด มาก ที่สุด\n" * 99,
    "Japanese": "私 は 毎朝 コーヒー を 飲み ます 。\n" * 99,
    "Chinese": "我们 今天 下午 一起 去 北京大学 图书馆 看书 。\n" * 99,
    "marks": "“ was it a whale ? ” he asked , and <unk> of the u.s. said 1,000.5 </s>\n" * 99,
    "one name with a mark": "page-1 page-2 Yahoo! AC/DC page-3\n" * 50,
    "even lines": "\n".join(textwrap.wrap(PLAIN, 61)[:99]),
    "log lines": "2024-05-01 10:00:00,123 INFO worker started\n" * 20,
    "phrases": "he flew from new_york to B00_17 sku:12; { }\n" * 99,
}


@pytest.mark.parametrize(("text", "options", "cure"), NOT_READY, ids=range(len(NOT_READY)))
def test_other_kinds_of_text_are_refused_unless_the_user_overrides_that(text, options, cure):
    files = [write(f"{part}.txt", text * (20 if len(text) < 500 else 1)) for part in range(3)]
    with pytest.raises(w2vcli.W2VError, match=f"0.txt looks like .*{cure}"):
        w2vcli.phrases(files, "out", **options)
    assert not Path("out").exists()
    assert sentences_of(files[0], tokenize="whitespace")[0] == text.split("\n")[0].split()


@pytest.mark.filterwarnings("error::w2vcli.W2VWarning")
@pytest.mark.parametrize("name", READY)
def test_prepared_text_is_never_touched(name):
    expected = [line.replace("</s>", "").split() for line in READY[name].splitlines()]
    assert sentences_of(write("c.txt", READY[name])) == expected


@pytest.mark.parametrize(
    "line", [PROSE, "यह घर बड़ा है। वह नया है।\n", "Il dit : « Oui, monsieur. » Puis il partit.\n"]
)
def test_raw_prose_gives_words(line):
    assert sentences_of(write("c.txt", line * 20)) == sentences_of("c.txt", tokenize="prose")


@pytest.mark.parametrize(
    ("line", "tokens"),
    [
        ("Set max_pods first, in New_York.", "Set max_pods first in New_York"),
        ("It grows as r<sup>2</sup> does", "It grows as r 2 does"),
        ("<p>The cat and the <b>dog</b></p>", "The cat and the dog"),
        ("བོད་ཀྱི་སྐད་ཡིག་ནི་གལ་ཆེན་པོ་རེད།", "བོད ཀྱི སྐད ཡིག ནི གལ ཆེན པོ རེད"),
    ],
    ids=["underscores", "one tag", "tags", "Tibetan"],
)
def test_prose_with_identifiers_tags_or_syllables_is_read(line, tokens):
    assert sentences_of(write("c.txt", f"{line}\n" * 20)) == [tokens.split()] * 20
    beside = sentences_of([write("a.txt", RAW), write("b.txt", f"{line}\n" * 2000)])
    assert beside == sentences_of("a.txt") + [tokens.split()] * 2000


def test_wikiextractors_lines_are_dropped():
    assert sentences_of(write("c.txt", WIKI * 3)) == sentences_of(write("d.txt", RAW[:9000])) * 3


@pytest.mark.parametrize("packed", ["folder", "gz", "zip", "tar", "gztar"])
@pytest.mark.parametrize("names", [("LICENSE", "codes.txt"), ("z-notes.txt", "codes.txt")])
@pytest.mark.parametrize("bulk", ["ids", "prose"])
def test_the_bulk_of_a_folder_decides_whatever_the_order(packed, names, bulk):
    texts = (WRAPPED[:11_000], CODES) if bulk == "ids" else (CODES[:11_000], RAW)
    Path("data").mkdir()
    for name, text in zip(names, texts, strict=True):
        is_packed = packed == "gz" and name == "codes.txt"
        write(f"data/{name}", gzip.compress(text.encode()) if is_packed else text)
    corpus = "data" if packed in ("folder", "gz") else shutil.make_archive("all", packed, "data")
    way = "whitespace" if bulk == "ids" else "prose"
    assert sentences_of(corpus) == sentences_of(corpus, tokenize=way, paragraphs=False)
    assert ["I10", "E78.5", "E11.9"] in sentences_of(corpus)


def test_many_small_files_outweigh_one_that_is_larger():
    Path("data").mkdir()
    write("data/LICENSE", WRAPPED[:11_000])
    for number in range(600):
        write(f"data/visit{number}", CODES[:76])
    assert sentences_of("data") == sentences_of("data", tokenize="whitespace", paragraphs=False)


def test_sentences_that_were_taken_apart_into_characters_are_refused():
    with pytest.raises(w2vcli.W2VError, match="never split into words"):
        w2vcli.train([list(line) for line in paragraphs()])
    assert "_" in w2vcli.train([list(line.replace(" ", "_")) for line in paragraphs()], **KEYWORDS)


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (RAW, "--tokenize prose"),
        (WRAPPED, "--tokenize prose --paragraphs"),
        (WRAPPED.translate(str.maketrans("", "", ",.?")), "--paragraphs"),
    ],
    ids=["raw", "raw and wrapped", "wrapped"],
)
def test_one_line_says_what_was_chosen_and_every_command_and_source_agrees(text, flags):
    write("c.txt", text), write("c.gz", gzip.compress(text.replace("\n", "\r\n").encode()))
    for command in (["train", *QUICK], ["build-vocab"], ["phrases", "--threshold", 1]):
        expected = w2v(*command, "c.txt", "-o", "-", *flags.split())
        assert "read with" not in expected.err
        for source in ("c.txt", "c.gz", "-"):
            done = w2v(*command, source, "-o", "-", stdin=text)
            assert done.out == expected.out and "Warning" not in done.err
            assert done.err.count("read with") == 1 and f"read with {flags}\n" in done.err
    w2v("train", "c.txt", "-o", "m.w2v", *QUICK)
    stored = w2v_json("info", "m.w2v")["settings"]
    assert stored["tokenize"] == ("prose" if "prose" in flags else "whitespace")
    assert stored.get("paragraphs", False) == ("paragraphs" in flags)


def test_a_field_or_a_column_of_raw_prose_gives_words():
    table = pd.DataFrame({"text": paragraphs()})
    table.to_csv("t.csv")
    expected = sentences_of(write("c.txt", RAW), tokenize="prose")
    assert sentences_of("t.csv", field="text") == sentences_of(table.text) == expected


def test_every_rank_reads_as_the_whole_corpus_says():
    write("a.txt", RAW), write("b.txt", PLAIN.replace("old whale", "old--whale"))
    ranks = [SCRIPTS / "mpiexec", "-n", "2", *W2V]
    done = run(ranks, "train", "a.txt", "b.txt", "--mpi", "-o", "m.w2v", *QUICK)
    model, alone = w2vcli.load("m.w2v"), w2vcli.build_vocab(["a.txt", "b.txt"])
    assert done.err.count("read with --tokenize prose") == 1 and "old--whale" not in model
    assert (model.words, model.counts.tolist()) == (alone.words, alone.counts.tolist())


def test_given_options_and_a_models_memory_win():
    raw = w2vcli.train(write("c.txt", WRAPPED), tokenize="whitespace", paragraphs=False, **KEYWORDS)
    again = w2vcli.train("c.txt", "again.w2v", from_=raw, **KEYWORDS)
    assert "whale," in raw and again.words == raw.words
    assert not model_in("again.w2v").reading.paragraphs
    w2vcli.build_vocab("c.txt", "vocab.txt", tokenize="whitespace")
    assert w2vcli.train("c.txt", vocab="vocab.txt", **KEYWORDS).words == raw.words

    w2vcli.train("c.txt", "words.w2v", **KEYWORDS)
    assert "a--sea" not in w2vcli.train(write("p.txt", "a--sea ship was\n" * 9), from_="words.w2v")
    with pytest.raises(w2vcli.W2VError, match="JSON"):
        w2vcli.embed("words.w2v", write("t.jsonl", '{"text": "the old whale was in"}\n' * 9))


def test_a_checkpoint_resumes_as_it_was_read():
    options = KEYWORDS | {"checkpoint": "run.w2v"}
    first = w2vcli.train(write("c.txt", WRAPPED), tokenize="whitespace", **options)
    assert w2vcli.train("c.txt", **options).words == first.words


def test_raw_prose_for_a_model_of_prepared_text():
    w2vcli.train(write("plain.txt", PLAIN), ["m.w2v", "v.bin"], **KEYWORDS)
    write("raw.txt", RAW.lower())
    message = refusal("embed", "m.w2v", "raw.txt", "-o", "t.npy")
    assert "--tokenize prose" in message and "--tokenize whitespace" in message
    # Plain vectors remember nothing, so the text decides.
    assert (
        w2vcli.embed("v.bin", "raw.txt").matrix == w2vcli.embed("v.bin", "plain.txt").matrix
    ).all()


def test_a_record_of_embed_stays_a_line():
    w2vcli.train(write("c.txt", WRAPPED), "m.w2v", **KEYWORDS)
    w2vcli.export("m.w2v", "small.w2v", dtype="int8")
    lines = write("t.txt", WRAPPED.replace("\n\n", "\n"))
    for model in ("m.w2v", "small.w2v"):
        assert len(w2vcli.embed(model, lines)) == lines.read_text().count("\n")


def test_a_large_file_of_another_kind_is_refused_wherever_it_stands():
    files = [write("a.txt", PLAIN), write("b.txt", '{"text": "the old whale"}\n' * 999)]
    for ordered in (files, files[::-1]):
        with pytest.raises(w2vcli.W2VError, match=r"b\.txt looks like JSON"):
            w2vcli.build_vocab(ordered)


def test_raw_prose_beside_more_prepared_text_is_named():
    done = w2v("build-vocab", write("a.txt", PLAIN * 3), write("b.txt", RAW), "-o", "-")
    assert "b.txt looks like raw prose, but most" in done.err and "\nwhale, " in done.out


def test_the_drop_in_programs_read_as_the_original_does():
    for text in (RAW, '{"text": "the old whale,"}\n' * 9):
        done = script("word2vec", "-train", write("c.txt", text), "-save-vocab", "v.txt")
        assert "whale," in Path("v.txt").read_text() and not done.err


@pytest.mark.parametrize("name", ["u.data", "u.data.gz", "-"])
@pytest.mark.parametrize("header", ["", "user\titem\trating\ttime\n"], ids=["columns", "header"])
def test_a_remembered_layout_does_not_hang_on_a_suffix(name, header):
    rows = (f"{n % 50}\t{n % 17}\t5\t{881250949 - n}\n" for n in range(900))
    (
        write("u.data", text := header + "".join(rows)),
        write("u.data.gz", gzip.compress(text.encode())),
    )
    layout = "--field item --group-by user --order-by time"
    layout += "" if header else " --columns user,item,rating,time"
    w2v("train", "u.data", "-o", "m.w2v", *layout.split(), *QUICK)
    for command in (
        ["train", "--from", "m.w2v", "-o", "-", *QUICK],
        ["predict", "m.w2v", "--corpus"],
    ):
        assert w2v(*command, name, stdin=text).out == w2v(*command, "u.data", *layout.split()).out
    assert len(w2v_json("predict", "m.w2v", "--corpus", write("h.txt", "1 2 3 4\n5 6\n"))) == 2


def test_a_tiny_vocabulary_is_not_subsampled_unless_that_is_asked_for():
    write("c.txt", "a b c\nc b a\n" * 500)
    assert "subsampling is off (--sample 0)" in w2v("train", "c.txt", "-o", "m.w2v").err
    assert w2vcli.load("m.w2v").settings.sample == 0
    assert "keeps only" in w2v("train", "c.txt", "-o", "m.w2v", "--sample", 1e-3).err


@pytest.mark.parametrize("cut", [{}, {"max_vocab": 30}])
def test_a_corpus_own_vocabulary_raises_no_alarm(cut):
    write("c.txt", planted_text(300) + " ".join(f"rare{n}" for n in range(2000)))
    w2vcli.build_vocab("c.txt", "vocab.txt", **cut)
    with warnings.catch_warnings():
        warnings.simplefilter("error", w2vcli.W2VWarning)
        w2vcli.diagnose(w2vcli.train("c.txt", vocab="vocab.txt", **KEYWORDS), "c.txt")
    write("c.txt", planted_text(300).replace("r", "q"))
    with pytest.warns(w2vcli.W2VWarning, match="was it made from other text"):
        w2vcli.train("c.txt", vocab="vocab.txt", **KEYWORDS)
