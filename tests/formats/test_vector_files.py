import gzip
import random
import struct
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from gensim.models import KeyedVectors

import w2vcli
from tests.support import files_here, refusal, w2v, w2v_json, write
from w2vcli.config.reading import Decoding
from w2vcli.errors import W2VError, W2VWarning
from w2vcli.files import inputs as reading
from w2vcli.formats.load import load
from w2vcli.formats.save import Output, save_vectors
from w2vcli.model.vectors import Vectors

WORDS, VALUES = ["the", "甲", "1990"], [[0.5, -1], [0.001, 2], [3, 4]]
TEXT = "3 2\nthe 0.5 -1\n甲 0.001 2\n1990 3 4\n"
ODD_WORDS = ["甲\u3000乙", "a\xa0b", "c\x85d", "e\u2028f", "#", "7", "nan", "<b>", '"', "\x1c"]


def binary(words=WORDS, values=VALUES, end=b"\n", header=None, encoding="utf-8"):
    keys = [word.encode(encoding) if isinstance(word, str) else word for word in words]
    rows = (k + b" " + struct.pack("2f", *row) + end for k, row in zip(keys, values, strict=True))
    return (header or b"%d 2\n" % len(words)) + b"".join(rows)


def read(content, **decoding):
    return load(str(write("vectors", content)), Decoding(**decoding))


FORMS = {
    "binary": binary(),
    "binary without line feeds": binary(end=b""),
    "binary in gzip": gzip.compress(binary()),
    "text": TEXT,
    "trailing spaces": TEXT.replace("\n", " \n"),
    "tabs": TEXT.replace(" ", "\t"),
    "doubled spaces": TEXT.replace(" ", "  "),
    "CRLF": TEXT.replace("\n", "\r\n"),
    "CR": TEXT.replace("\n", "\r"),
    "BOM": "\ufeff" + TEXT,
    "exponents": TEXT.replace("0.001", "1E-3"),
    "blank lines": "\n" + TEXT.replace("\n", "\n\n") + " \n",
    "no last line end": TEXT[:-1],
    "no header": TEXT[4:],
    "no header, BOM and CRLF": "\ufeff" + TEXT[4:].replace("\n", "\r\n"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_vectors(form):
    vectors = read(FORMS[form])
    assert vectors.words == WORDS
    assert (vectors.matrix == np.float32(VALUES)).all()


def test_other_encodings():
    for content, encoding in (
        (TEXT.encode("utf-16"), "utf-16"),
        (TEXT.encode("gbk"), "gbk"),
        (binary(encoding="gbk"), "gbk"),
    ):
        assert read(content, encoding=encoding).words == WORDS
        with pytest.raises(W2VError, match="`encoding`"):
            read(content)


@pytest.mark.parametrize("format", ["bin", "text", "glove"])
@pytest.mark.parametrize("seed", range(12))
def test_round_trips_are_exact(format, seed, monkeypatch):
    chance = np.random.default_rng(seed)
    words = [*chance.permutation(ODD_WORDS).tolist(), *map(str, range(10, 300))]
    words = words[: chance.choice([1, 2, 10, 300])]
    shape = len(words), chance.choice([1, 2, 17, 100])
    matrix = (chance.normal(size=shape) * 10.0 ** chance.integers(-12, 9, shape)).astype(np.float32)
    path = "v" + chance.choice(["", ".gz", ".bz2", ".xz", ".zst"])
    save_vectors(Output(path, format), Vectors(words, matrix))
    monkeypatch.setattr(reading, "CHUNK_BYTES", int(chance.integers(700, 3000)))
    loaded = load(path)
    assert (loaded.format, loaded.words) == (format, words)
    assert loaded.matrix.tobytes() == matrix.tobytes()


def test_npy_and_projector():
    matrix = np.random.default_rng(0).normal(size=(len(ODD_WORDS), 5)).astype(np.float32)
    save_vectors(Output.named("v.bin"), Vectors(ODD_WORDS, matrix))
    w2v("export", "v.bin", "-o", "v.npy")
    for _ in range(2):  # into a new folder, then into one that exists
        w2v("export", "v.bin", "-o", "shown/", "--format", "projector")
    assert (np.load("v.npy") == matrix).all()
    assert (np.loadtxt("shown/vectors.tsv", np.float32, delimiter="\t") == matrix).all()
    for words in ("v.words.txt", "shown/metadata.tsv"):
        assert Path(words).read_text("utf-8").split("\n") == [*ODD_WORDS, ""]
    assert files_here() == ["shown", "v.bin", "v.npy", "v.words.txt"]


@pytest.mark.parametrize("format", ["bin", "text", "glove"])
def test_gensim_reads_ours_and_we_read_gensims(vectors, format):
    ours = load(str(vectors))
    ours.words[:3] = ODD_WORDS[:3]
    save_vectors(Output("ours", format), ours)
    is_binary, header = format == "bin", format != "glove"
    theirs = KeyedVectors.load_word2vec_format("ours", binary=is_binary, no_header=not header)
    assert theirs.index_to_key == ours.words and (theirs.vectors == ours.matrix).all()
    theirs.save_word2vec_format("theirs", binary=is_binary, write_header=header)
    again = load("theirs")
    assert again.words == ours.words and (again.matrix == ours.matrix).all()


def test_a_key_with_a_space_is_read_and_written_only_where_it_fits():
    write("v.txt", "2 2\nnew york 1 2\nparis 3 4\n")
    for name in ("out.bin", "out.txt"):
        assert "'new york' is 'new_york'" in w2v("export", "v.txt", "-o", name).err
        assert load(name).words == ["new_york", "paris"]
    w2v("export", "v.txt", "-o", "out", "--format", "glove")
    assert load("out").words == ["new york", "paris"]


@pytest.mark.parametrize("content", [binary(["a", "a", "b"]), "a 0.5 -1\na 9 9\nb 3 4\n"])
def test_the_first_of_a_duplicate_key_wins(content):
    with pytest.warns(W2VWarning, match="duplicate.*'a'"):
        vectors = read(content)
    assert (vectors.words, vectors.matrix.tolist()) == (["a", "b"], [[0.5, -1], [3, 4]])


def test_a_key_cut_inside_a_character():
    cut = "甲".encode()[:2]
    for content, place in (
        (binary(["a", cut, "b"]), "row 2"),
        (b"3 2\na 1 2\n" + cut + b" 1 2\nb 1 2\n", "line 3"),
    ):
        with pytest.raises(W2VError, match=f"{place}.*`errors='replace'`"):
            read(content)
        with pytest.warns(W2VWarning, match="replaced 1 "):
            assert read(content, errors="replace").words == ["a", "\ufffd", "b"]


BROKEN = {
    "promises 3 rows, but 2": "3 2\na 1 2\nb 1 2\n",
    "promises 3 rows, but 4": TEXT + "more 1 2\n",
    "promises 3 rows of 2.* 2;": binary(WORDS[:2], VALUES[:2], header=b"3 2\n"),
    "promises 2 rows, but 3": binary(header=b"2 2\n"),
    "row 2.*ends in 1": "2 2\na 1 2\nb 1\n",
    "row 1.*ends in 3": "2 2\na 1 2 3\nb 1 2\n",
    "row 3.*ends in 3": "a 1 2\nb 1 2\nc 1 2 3\n",
    "row 1.*cannot be read": "1 2\na 1,5 2,5\n",
    "row 2 .'b'.: NaN": "2 2\na 1 2\nb nan 2\n",
    "row 1 .'a'.: NaN": "a 1e99 2\n",
    "row 3.*NaN": binary(values=[[1, 2], [1, 2], [np.inf, 2]]),
    "600000 rows of size 600000": "600000 600000\na 1 2\n",
    "600000 rows of 60000.*room for 0": binary(header=b"600000 60000\n"),
    "would need 24,000.0 GB": gzip.compress(binary(header=b"100000000 60000\n")),
    "is a vocabulary": "</s> 3\nthe 9\n",
    "is empty": "",
    "not a vector": "some prose, as in a corpus\n",
    "numbers, but no words.*paste": "0.5\t-1.0\t2e-05\n-0.25\t0.75\t1.0\n",
    "float64 values.*float32": b"2 2\na "
    + struct.pack("2d", 0.1, 0.2)
    + b"\nb "
    + bytes(16)
    + b"\n",
    "row 1: the word 'vitamin c' holds a space": b"2 1\nvitamin c \x9a\x99\x19?dog \x9a\x99\x19?",
    "there must be a row": "0 100\n",
}


@pytest.mark.parametrize("message", BROKEN)
def test_broken_files_are_refused_with_the_cause(message):
    with pytest.raises(W2VError, match=message):
        read(BROKEN[message])


@pytest.mark.parametrize("format", ["bin", "text", "glove"])
def test_damage_never_gives_another_kind_of_error(format):
    save_vectors(Output("good", format), Vectors(WORDS, np.float32(VALUES)))
    good, chance, refused = Path("good").read_bytes(), random.Random(0), 0
    damaged = [good[:cut] for cut in range(len(good))]
    for _ in range(600):
        data = bytearray(good)
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(data))
            data[at : at + chance.randint(0, 2)] = [chance.choice(b"\0\n\r 09-e.\xff\xe4")]
        damaged.append(bytes(data))
    for content in damaged:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", W2VWarning)
                vectors = read(content)
        except W2VError:
            refused += 1
        else:
            assert len(vectors.words) == len(vectors.matrix) and np.isfinite(vectors.matrix).all()
    assert refused > 100


@pytest.mark.parametrize("end", [b"", b"\n"])
@pytest.mark.parametrize("size", [5, 50])
def test_a_binary_key_with_a_space_is_named(end, size, monkeypatch):
    monkeypatch.setattr(reading, "CHUNK_BYTES", 100)
    chance = np.random.default_rng(size)
    for key in ["a b", "new car", "new york", "san francisco", "bank of england", "北京 大学"] * 8:
        words, row = [f"w{n}" for n in range(60)], int(chance.integers(60))
        rows = [values.tobytes() + end for values in chance.normal(0, 0.3, (60, size)).astype("f4")]

        def content(words=words, rows=rows):
            lines = (f"{word} ".encode() + row for word, row in zip(words, rows, strict=True))
            return b"60 %d\n" % size + b"".join(lines)

        assert read(content()).words == words
        words[row] = key
        with pytest.raises(W2VError, match=f"row {row + 1}: the word '{key}' holds a space"):
            read(content())


@pytest.mark.parametrize(
    "content",
    [
        "3 2\na 1 0\n 5 5\nb 0 1\n",
        "a 1 0\n  5 5\nb 0 1\n",
        binary(["a", "", "b"], [[1, 0], [5, 5], [0, 1]]),
    ],
)
def test_a_row_with_a_blank_key_is_skipped(content):
    with pytest.warns(W2VWarning, match="skipped 1 row.*row 2"):
        vectors = read(content)
    assert (vectors.words, vectors.matrix.tolist()) == (["a", "b"], [[1, 0], [0, 1]])


def test_codes_with_a_point_are_words():
    assert read("250.01\t0.5\t-1\n401.9\t1\t0\n").words == ["250.01", "401.9"]


def test_the_projector_gets_no_blank_label():
    save_vectors(Output("shown", "projector"), Vectors(["\xa0", "a"], np.ones((2, 2), np.float32)))
    assert Path("shown/metadata.tsv").read_text() == "<U+00A0>\na\n"
    assert "no words" in refusal("info", "shown/vectors.tsv")


def test_info_reports_flaws():
    write("v.txt", "a 0 0\nb 1 2\nb 1 2\n")
    facts = w2v_json("info", "v.txt")
    assert (facts["format"], facts["vocab_size"], facts["size"]) == ("glove", 3, 2)
    assert (facts["zero_rows"], facts["duplicate_rows"], facts["nonfinite_rows"]) == (1, 1, 0)
    assert "1, such as c" in w2v("info", write("v.txt", "b 1 2\nc nan 1\n"), status=1).out


@pytest.mark.parametrize("header", ["", "2 2\n", "2 2 40\n"])
def test_the_keys_of_deeplearning4j_are_decoded(header):
    vectors = w2vcli.load(write("v.txt", f"{header}B64:Y2F0 1 2\nB64:Z3LDvG4= 3 4\n"))
    assert vectors.words == ["cat", "grün"] and vectors.matrix.tolist() == [[1, 2], [3, 4]]


def test_an_archive_of_one_file_is_read_and_others_are_named_for_what_they_are():
    with zipfile.ZipFile("v.vec.zip", "w") as archive:
        archive.writestr("v.vec", "1 2\ncat 1 2\n")
        archive.writestr("__MACOSX/._v.vec", "x")
    assert w2vcli.load("v.vec.zip").words == ["cat"]
    with zipfile.ZipFile("v.vec.zip", "a") as archive:
        archive.writestr("other.vec", "1 2\ndog 1 2\n")
    assert "an archive of 2 files" in refusal("info", "v.vec.zip")
    scipy.io.savemat("v.mat", {"vectors": np.ones((2, 2))})
    assert "a MATLAB file" in refusal("info", "v.mat")


def test_rows_that_gensim_has_only_set_aside_are_left_out():
    keyed = KeyedVectors(4, count=3)
    keyed.add_vector("a", np.ones(4)), keyed.add_vector("b", np.arange(4))
    vectors = w2vcli.from_gensim(keyed)
    assert vectors.words == ["a", "b"] and vectors["b"].tolist() == [0, 1, 2, 3]
