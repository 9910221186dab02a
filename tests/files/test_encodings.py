"""Which files an encoding applies to, and what a file that is not text is told."""

import io
import pickle
import tarfile
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pytest

import w2vcli
from tests.support import KEYWORDS, QUICK, planted_text, refusal, w2v, write

WORDS = {"cp1252": "café", "gbk": "汉字", "utf-16": "café", "utf-16-le": "w", "iso2022_jp": "猫"}


@pytest.mark.parametrize("encoding", WORDS)
def test_vectors_and_vocabularies_are_utf8_whatever_the_corpus_is(encoding):
    text = planted_text(2000).replace("w", WORDS[encoding])
    write("utf8.txt", text), write("c.txt", text.encode(encoding))
    w2vcli.build_vocab("c.txt", "vocab.txt", encoding=encoding)
    w2vcli.train("utf8.txt", ["v.bin", "v.txt"], **KEYWORDS)
    write("foreign.txt", Path("v.txt").read_text("utf-8").encode(encoding))
    if encoding != "iso2022_jp":  # Its bytes are all ASCII.
        with pytest.raises(w2vcli.W2VError, match="w2v export"):
            w2vcli.train("c.txt", encoding=encoding, from_="foreign.txt", **KEYWORDS)
    w2vcli.export("foreign.txt", "converted.txt", encoding=encoding)
    assert Path("converted.txt").read_bytes() == Path("v.txt").read_bytes()
    for keyword, name in (("vocab", "vocab.txt"), ("from_", "v.bin"), ("from_", "v.txt")):
        expected = w2vcli.train("utf8.txt", **{keyword: name}, **KEYWORDS)
        model = w2vcli.train("c.txt", encoding=encoding, **{keyword: name}, **KEYWORDS)
        assert model.words == expected.words and (model.matrix == expected.matrix).all()


def test_a_list_in_another_encoding_goes_with_our_vectors():
    w2vcli.from_arrays(["café", "thé"], [[1, 0], [1, 1]]).save("v.bin")
    options = "--words", write("list", "café\n".encode("cp1252")), "--encoding", "cp1252"
    assert w2v("neighbors", "v.bin", *options).out == "café\tthé\t0.707107\n"


def test_replaced_characters_are_counted():
    write("c.txt", "für Öl \ufffd".encode() + " für Öl".encode("cp1252"))
    command = "build-vocab", "c.txt", "-o", "v", "--min-count", 1, "--errors", "replace"
    assert "c.txt: replaced 2 character(s)" in w2v(*command).err
    with pytest.warns(w2vcli.W2VWarning, match="v.bin: replaced 1 "):
        w2vcli.load(write("v.bin", b"1 1\nf\xfcr \0\0\x80\x3f\n"), errors="replace")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        w2vcli.build_vocab(write("c.txt", "a \ufffd"), min_count=1, errors="replace")


def saved(save):
    save(file := io.BytesIO())
    return file.getvalue()


def zipped(file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("a.txt", "a b")


def tarred(file):
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.txt"))


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


NOT_TEXT = {
    "pickle.*save_word2vec_format": pickle.dumps(Trap()),
    "PDF.*pdftotext": b"%PDF-1.4\n1 0 obj\n",
    "PNG picture": b"\x89PNG\r\n\x1a\n\0\0",
    "JPEG picture": b"\xff\xd8\xff\xe0\0\x10JFIF",
    "zip archive.*name ends in .zip or .tar": saved(zipped),
    "tar archive.*unpack": saved(tarred),
    "NumPy array": saved(lambda file: np.save(file, np.ones((2, 2)))),
}


@pytest.mark.parametrize("kind", NOT_TEXT)
def test_a_file_that_is_not_text_is_named(kind, corpus, vectors):
    loaded = w2vcli.load(vectors)
    for read in (
        w2vcli.load,
        w2vcli.train,
        lambda path: w2vcli.train(path, encoding="latin-1", errors="replace"),
        lambda path: w2vcli.train(corpus, vocab=path),
        loaded.score_pairs,
        loaded.score_analogies,
        loaded.select,
    ):
        with pytest.raises(w2vcli.W2VError, match=f"^file is an? .*{kind}"):
            read(write("file", NOT_TEXT[kind]))
    assert not Path("unpickled").exists()


def test_a_model_is_no_corpus(model):
    assert "is a model" in refusal("train", model, "-o", "v.bin", *QUICK)
