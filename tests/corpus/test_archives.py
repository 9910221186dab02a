"""An archive is read as its folder is."""

import gzip
import os
import shutil
import tarfile
import zipfile
from pathlib import Path

import pytest

import w2vcli
from tests.support import sentences_of, write
from w2vcli.files import archives
from w2vcli.files.compression import zstd

FILES = {
    "books/z.txt": b"last one",
    "books/a-b.txt": "\ufeffthird café\r\n".encode(),
    "books/a/2.txt.gz": gzip.compress(b"second"),
    "books/a/1.txt": b"first line\nand more",
    "books/notes.md": b"notes",
    "books/._z.txt": b"\0\5\x16\7",
    "books/.git/config": b"hidden",
    "__MACOSX/books/junk.txt": b"\0",
}
ALL = [
    ["first", "line"],
    ["and", "more"],
    ["second"],
    ["third", "café"],
    ["notes"],
    ["last", "one"],
]
KINDS = ["all", "b.zip", "b.tar", "b.tar.gz", "b.tgz", "b.tar.bz2", "b.tar.xz", "b.tar.zst"]


def packed(name, files=FILES):
    for path, data in files.items():
        Path("all", path).parent.mkdir(parents=True, exist_ok=True)
        write(f"all/{path}", data)
    if name.endswith(".zip"):
        with zipfile.ZipFile(name, "w") as archive:
            for path in files:
                archive.write(f"all/{path}", path)
    elif name != "all":
        mode = {"tar": "", "zst": "", "tgz": "gz"}.get(suffix := name.split(".")[-1], suffix)
        with tarfile.open(name, f"w:{mode}") as archive:
            for path in files:
                archive.add(f"all/{path}", f"./{path}")
        if suffix == "zst":
            write(name, zstd.compress(Path(name).read_bytes()))
    return name


@pytest.mark.parametrize("name", KINDS)
def test_an_archive_is_its_folder(name, monkeypatch):
    monkeypatch.setattr(archives, "HELD_BYTES", 50)
    assert sentences_of(packed(name)) == ALL
    assert sentences_of(name, include="*.txt") == [*ALL[:2], ALL[3], ALL[5]]
    assert sentences_of(name, include=["a/*", "*.md"]) == [*ALL[:3], ALL[4]]
    with pytest.raises(w2vcli.W2VError, match="`include` matches"):
        sentences_of(name, include="*.pdf")


def test_archives_in_a_folder():
    os.mkdir("shelf")
    os.rename(packed("b.zip"), "shelf/b.zip")
    write("shelf/c.md", "loose")
    assert sentences_of("shelf") == [*ALL, ["loose"]]
    assert sentences_of("shelf", include="*.md") == [["loose"]]
    assert sentences_of("shelf", include="*.zip") == ALL
    assert sentences_of("shelf", include=["*.zip", "*.md"]) == [["notes"], ["loose"]]


@pytest.mark.parametrize("name", ["b.zip", "b.tar.gz"])
def test_tables_in_an_archive(name):
    packed(name, {"2.jsonl": '{"u": 1, "item": "b"}', "1.csv": "u,item\n1,a\n"})
    assert sentences_of(name, field="item", group_by="u") == [["a", "b"]]


def test_a_link_is_followed_within_the_archive():
    packed("all", {"a.txt": "text"})
    os.symlink("a.txt", "all/b.txt")
    os.symlink("/etc/passwd", "all/c.txt")
    with tarfile.open("b.tgz", "w:gz") as archive:
        archive.add("all")
    with pytest.warns(w2vcli.W2VWarning, match="left out 1 link"):
        assert sentences_of("b.tgz") == [["text"], ["text"]]


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("b.zip", lambda data: data[:-30]),
        ("b.zip", lambda data: data.replace(b"last one", b"last two")),
        ("b.tar", lambda data: data[:2048]),
        ("b.tar", lambda data: data.replace(b"notes.md", b"nodes.md")),
        ("b.tar.gz", lambda data: data[:-6] + b"??" + data[-4:]),
        ("b.tar.xz", lambda data: data[:-40]),
    ],
)
def test_a_damaged_archive_is_never_read_in_part(name, damage):
    write(name, damage(Path(packed(name)).read_bytes()))
    with pytest.raises(w2vcli.W2VError, match=f"{name}.* damaged"):
        sentences_of(name)


def test_an_error_names_the_file_within():
    with pytest.raises(w2vcli.W2VError, match=r"b\.zip/cover is a PNG.*`include`"):
        sentences_of(packed("b.zip", {"cover": b"\x89PNG\r\n"}))


def test_the_pictures_of_a_folder_or_an_archive_are_left_out():
    files = {"a.md": b"one two\n", "img/b.PNG": b"\x89PNG\r\n", "c.svg": b"<?xml ?><svg/>"}
    shutil.unpack_archive(packed("docs.zip", files), "docs")
    assert sentences_of("docs") == sentences_of("docs.zip") == [["one", "two"]]
