"""Each file of a folder may be one document."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import w2vcli
from tests.support import planted_text, refusal, w2v, w2v_json, write

ARTICLES = {
    "a.txt": "w0_0 w0_1\n\nw1_1 w1_2\n",
    "empty.txt": "",
    "more/b c.txt": "w2_0\r\nw2_1 </s> w3_3",
    "more/unknown.txt": "nothing\n",
}


def folder_of(articles, folder="articles"):
    for name, text in articles.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        write(f"{folder}/{name}", text)
    return folder


@pytest.mark.filterwarnings("ignore::w2vcli.W2VWarning")
@pytest.mark.parametrize("packed", [None, "zip", "gztar"])
def test_a_folder_gives_a_row_for_each_file_named_by_its_path(model, packed):
    corpus = folder_of(ARTICLES)
    if packed:
        corpus = Path(shutil.make_archive("all", packed, corpus)).name
    w2v("embed", model, corpus, "-o", "texts.parquet")
    texts = w2vcli.load("texts.parquet")
    assert texts.words == [f"{corpus}/{name}" for name in ARTICLES]
    expected = w2vcli.load(model).embed([" ".join(text.split()) for text in ARTICLES.values()])
    assert np.array_equal(texts.matrix, expected) and expected[[0, 2]].all()


def test_the_option_overrides_the_default(model):
    folder_of(ARTICLES)
    files = "articles/a.txt", "articles/more/b c.txt"

    def records(*arguments):
        return w2v_json("embed", model, *arguments, "-o", "t.npy")["records"]

    assert records("articles", "--documents", "lines") == 6
    assert (records(*files), records(*files, "--documents", "files")) == (5, 2)
    assert len(w2vcli.load(model).embed(list(map(Path, files)), documents="files")) == 2


def test_a_folder_of_tables_keeps_a_row_for_each_record(model):
    folder_of(dict.fromkeys(("a.csv", "b.csv"), "text\nw0_0 w0_1\nw1_1\n"))
    command = "embed", model, "articles", "--field", "text", "-o", "t.npy"
    assert w2v_json(*command)["records"] == 4
    assert "each record is a document" in refusal(*command, "--documents", "files", status=2)


def test_a_file_that_is_named_twice_is_refused(model):
    with pytest.raises(w2vcli.W2VError, match="name each file once"):
        w2vcli.embed(model, [write("a.txt", "w0_0"), "a.txt"], documents="files")


def test_contrast_compares_folders_as_it_compares_a_field(model):
    texts = {
        f"{era}/{n}.txt": planted_text(40, seed=n + len(era) * 99)
        for era in ("new", "older")
        for n in range(8)
    }
    rows = "".join(
        f"{name.split('/')[0]},{' '.join(text.split())}\n" for name, text in texts.items()
    )
    table = write("t.csv", "era,text\n" + rows)
    expected = w2v_json("contrast", model, table, "--field", "text", "--by", "era")
    assert w2v_json("contrast", model, folder_of(texts), "--by", "folder") == expected
    assert "--by folder" in refusal("contrast", model, "articles", "--by", "era", status=2)
