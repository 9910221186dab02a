import bz2
import gzip
import lzma
import random
import shutil
import subprocess
import warnings
from pathlib import Path

import pytest

from tests.support import refusal, w2v, write, zipf_text
from w2vcli.errors import W2VError, W2VWarning
from w2vcli.files import inputs as reading
from w2vcli.files.outputs import write_file

PARTS = [zipf_text(150, 40, seed).encode() for seed in range(4)]
WHOLE = b"".join(PARTS)
TOOLS = {".gz": "gzip", ".bz2": "bzip2", ".xz": "xz", ".zst": "zstd"}


def streams(suffix):
    for part in PARTS:
        write_file("part" + suffix, [part])
        yield Path("part" + suffix).read_bytes()


def read(name, content):
    """The text, or None if it is refused."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", W2VWarning)
        try:
            return b"".join(reading.read_chunks(str(write(name, content))))
        except W2VError as error:
            assert name in str(error)
            return None


@pytest.mark.parametrize("suffix", TOOLS)
@pytest.mark.parametrize("chunk", [7, 1 << 20])
def test_damage_gives_the_whole_text_or_an_error(suffix, chunk, monkeypatch):
    parts, chance = list(streams(suffix)), random.Random(chunk)
    good = b"".join(parts)
    seams = [len(b"".join(parts[:count])) for count in range(1, 4)]
    monkeypatch.setattr(reading, "CHUNK_BYTES", chunk)
    assert read("c" + suffix, good) == read("no suffix", good) == WHOLE

    near_seams = [seam + step for seam in [12, *seams] for step in range(-12, 12)]
    for at in near_seams + chance.sample(range(len(good)), 80):
        before, after, byte = good[:at], good[at + 1 :], good[at : at + 1]
        flipped = bytes([good[at] ^ 1 << chance.randrange(8)])
        padding = chance.choice([b"\0", b"\0" * 4, b"\0" * 512, b"\n", chance.randbytes(9)])
        for content in (before + flipped + after, before + after, before + padding + byte + after):
            assert read("c" + suffix, content) in (WHOLE, None), at
        if at not in seams:  # there it is a whole file of less text
            assert read("c" + suffix, before) is None, at


@pytest.mark.parametrize("suffix", TOOLS)
def test_we_accept_what_the_compressors_own_test_does(suffix):
    if not shutil.which(TOOLS[suffix]):
        pytest.skip(f"needs {TOOLS[suffix]}")
    parts = list(streams(suffix))
    endings = [b"", b"\0", b"\0" * 4, b"\0" * 4096, b"\n", b"rubbish" * 5, parts[0][:3]]
    contents = [b"".join(parts) + ending for ending in endings] + [b""]
    if suffix == ".xz":
        contents += [padding.join(parts) for padding in (b"\0" * 8, b"\0" * 3)]
    if suffix == ".zst":
        contents.append(b"".join(b"P*M\x18\2\0\0\0ab" + part for part in parts))
    for content in contents:
        ours = read("c" + suffix, content)
        theirs = subprocess.run([TOOLS[suffix], "-t", "c" + suffix], capture_output=True)
        assert ours == (None if theirs.returncode else WHOLE), content[-40:]


def test_a_damaged_later_stream_fails_the_command():
    for name, module in (("c.bz2", bz2), ("c.xz", lzma), ("c.gz", gzip)):
        parts = [bytearray(module.compress(part)) for part in PARTS]
        parts[1][20] ^= 0x55
        assert "damaged" in refusal("build-vocab", write(name, b"".join(parts)), "-o", "v")


def test_text_after_a_bzip2_stream_gets_a_warning():
    with pytest.warns(W2VWarning, match="not compressed"):
        list(reading.read_chunks(str(write("c.bz2", bz2.compress(WHOLE) + b"more text\n"))))


def test_text_may_start_like_bzip2():
    for source in (write("c.txt", "BZh9 a\n"), "-"):
        found = w2v("build-vocab", source, "-o", "-", "--min-count", 1, stdin="BZh9 a\n")
        assert found.out == "</s> 1\nBZh9 1\na 1\n"
    assert (
        "a 2"
        in w2v("build-vocab", "-", "-o", "-", "--min-count", 1, stdin=bz2.compress(b"a a")).out
    )
