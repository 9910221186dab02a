"""The parts of the `.w2v` format that `model_file.py` and `small_model.py` both use."""

import json
from typing import Any

import numpy as np

from w2vcli.basics.arrays import Bytes, Ids
from w2vcli.config.reading import LISTS, NOTES, Reading
from w2vcli.formats import text
from w2vcli.formats.tensors import TensorReader
from w2vcli.model.vocabulary import decode_word

FORMAT = "w2vcli"
VERSION = 6  # Every file is written in this version. All earlier versions are read.


def text_tensors(words: list[str], reading: Reading) -> dict[str, Bytes]:
    """Returns the words, and any phrases and excluded tokens, as a file's final tensors."""
    lists = {name: json.dumps(one).encode() for name in LISTS if (one := getattr(reading, name))}
    texts = lists | {"words": b"".join(text.word_lines(words))}
    return {name: np.frombuffer(data, np.uint8) for name, data in texts.items()}


def common_metadata(reading: Reading) -> dict[str, str]:
    """Returns the metadata of every `.w2v` file: the format's name, its version, and some flags.

    `reading` holds the corpus options, which say how the corpus was read and tokenized. Its flags,
    such as `keeps_order`, are listed in `NOTES`. Only the flags that are true are stored.
    """
    return {"format": FORMAT, "version": str(VERSION)} | dict.fromkeys(reading.notes(), "true")


def read_text(reader: TensorReader, options: dict[str, Any]) -> tuple[list[str], Reading]:
    """Reads the tensors that `text_tensors` made, and verifies the file's checksum.

    Args:
        reader: A reader that has passed all the earlier tensors.
        options: The corpus options from the file's metadata.

    Returns:
        The words, and the Reading that says how the model's corpus was tokenized.

    Raises:
        ValueError: The file is damaged.
    """
    if "phrases" in options:
        passes = json.loads(reader.read("phrases", np.uint8).tobytes())
        options = options | {"phrases": tuple(map(tuple, passes))}
    if "exclude" in options:
        tokens = json.loads(reader.read("exclude", np.uint8).tobytes())
        options = options | {"exclude": tuple(tokens)}
    options = options | {name: name in reader.metadata for name in NOTES}
    reading = Reading(**options, is_remembered=True)
    words = decode_word(reader.read("words", np.uint8).tobytes()).split("\n")[:-1]
    reader.finish()
    return words, reading


def read_buckets(reader: TensorReader, count: int) -> Ids:
    """Reads the ids of the n-gram buckets that have a stored vector.

    Raises:
        ValueError: The ids are not strictly increasing, or not all below the bucket count `count`.
    """
    buckets = reader.read("buckets", np.uint32).reshape(-1)
    if (np.diff(buckets.astype(np.int64), append=count) <= 0).any():
        raise ValueError("its buckets are out of order")
    return buckets
