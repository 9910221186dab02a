"""Decides from the start of a corpus how all of it is read, or refuses it.

What is plain is chosen: raw prose is split into words, and hard-wrapped lines are joined. What is
doubtful is refused. `signs.py` tells the kinds of text apart.
"""

import os
import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from w2vcli.config.reading import Leeway, Reading
from w2vcli.corpus.sources.files import FileText
from w2vcli.corpus.text import signs
from w2vcli.corpus.text.signs import Sample
from w2vcli.corpus.text.tokenizers import lower, tokens_of
from w2vcli.errors import W2VError

SAMPLE = 1 << 16  # characters
LATER_SAMPLE = 1 << 14  # A later file is checked if it has this many.
INSIST = "To split it at white space all the same, give `tokenize='whitespace'`"
PUNCTUATED = re.compile(r'[^\W\d][\]}>",;!?]|[^\W\d]{5}\.$|[\[{<"][^\W\d]')


def look_ahead(files: Iterator[FileText], reading: Reading) -> tuple[Iterator[FileText], Reading]:
    """Reads the first text of the files. Returns them with nothing lost, and the reading to use."""
    if not reading.leeway or reading.group_by:
        return files, reading
    if reading.leeway.is_settled:
        return _checked(files, reading), reading
    begun, starts, room = [], {}, SAMPLE
    for file in files:
        file, text, size = _start_of(file, room)
        begun.append(file)
        starts[file.name] = text
        if (room := room - size) <= 0:
            break
    reading = _decided(starts, reading)
    return chain(begun, _checked(files, reading)), reading


def _start_of(file: FileText, length: int) -> tuple[FileText, str, int]:
    """Returns the file to read in its place, its first text, and how much has been read."""
    head, size = [], 0
    for text in file.texts:
        head.append(text)
        if (size := size + len(text)) >= length:
            break
    start = "".join(text[:length] for text in head if isinstance(text, str))[:length]
    return file._replace(texts=chain(head, file.texts)), start, size


def _checked(files: Iterable[FileText], reading: Reading) -> Iterator[FileText]:
    """Refuses later files of another kind. It checks each new suffix, and ever fewer others."""
    suffixes = set()
    for number, file in enumerate(files, 1):
        suffix = os.path.splitext(file.name)[1]
        if not file.starts_midway and (suffix not in suffixes or number.bit_count() == 1):
            file, text, _ = _start_of(file, LATER_SAMPLE)
            if len(text) == LATER_SAMPLE:
                suffixes.add(suffix)
                _decided({file.name: text}, reading)
        yield file


def _decided(starts: dict[str, str], reading: Reading) -> Reading:
    """Returns the reading for a corpus whose first files start with these texts."""
    leeway = reading.leeway
    assert leeway
    starts = {name: text.removesuffix("\n") for name, text in starts.items() if text.strip()}
    changes = _changes(starts, reading, leeway) if starts else {}
    return replace(reading, **changes, leeway=replace(leeway, is_settled=True))


def _changes(starts: dict[str, str], reading: Reading, leeway: Leeway) -> dict[str, Any]:
    """Returns the options that suit the texts, and says what was chosen."""
    sample = Sample("\n".join([*starts.values(), ""]))
    name = max(starts, key=lambda name: len(starts[name]))
    insists = (
        bool(reading.separator)
        or "tokenize" in leeway.given
        or (reading.tokenize == "whitespace" and _is_familiar(sample, reading.known_words))
    )
    _refuse_rubbish(sample, starts, reading, insists)
    may_choose = not (leeway.is_settled or reading.is_remembered)
    changes: dict[str, Any] = {}
    chosen = {}
    if reading.tokenize == "whitespace" and not insists and signs.is_raw_prose(sample):
        _refuse_doubtful_prose(sample, name, leeway, may_choose)
        changes["tokenize"] = "words"
        chosen["punctuation on its words"] = "`tokenize='words'`"
    if "paragraphs" not in leeway.given and not (reading.field or reading.separator):
        if reading.by_record:
            _refuse_one_paragraph(sample, name, reading)
        elif may_choose and signs.is_hard_wrapped(sample):
            changes |= {"paragraphs": True, "is_wrapped": True}
            chosen["hard line breaks"] = "`paragraphs`"
    if "lowercase" not in leeway.given:
        _refuse_capitals(sample, name, replace(reading, **changes))
    if chosen:
        leeway.tell(
            f"{name} has {' and '.join(chosen)}, so it is read with {' '.join(chosen.values())}"
        )
    return changes


def _is_familiar(sample: Sample, words: Container[str]) -> bool:
    """Returns whether the vocabulary comes from text like this: it has the punctuated tokens."""
    if not words:
        return False
    tokens = list(filter(PUNCTUATED.search, sample.tokens)) or sample.tokens
    return 10 * sum(token in words or lower(token) in words for token in tokens) >= len(tokens)


def _refuse_rubbish(
    sample: Sample, starts: dict[str, str], reading: Reading, insists: bool
) -> None:
    way = "separator" if reading.separator else reading.tokenize
    for sign in signs.SIGNS:
        is_excused = (
            way in sign.suits
            or (insists and way not in sign.spoiled_by)
            or (sign.of_files and reading.field)
            or (sign is signs.EDGES and reading.by_record)  # Short texts may have two words each.
        )
        if not is_excused and sign.shows(sample):
            insist = "" if "whitespace" in sign.suits else f". {INSIST}"
            name, *others = sorted(starts, key=lambda name: not sign.shows(Sample(starts[name])))
            choose = ", or choose other files with `include`" if others else ""
            raise W2VError(f"{name} looks like {sign.kind}; {sign.cure}{choose}{insist}")


def _refuse_doubtful_prose(sample: Sample, name: str, leeway: Leeway, may_choose: bool) -> None:
    if not may_choose:
        other = "the corpus starts with" if leeway.is_settled else "the model learned from"
        doubt = f"{other} text that was only split at white space"
    elif sample.often(signs.PHRASE, 0.03):
        doubt = "it has phrases joined by _, which dropping the punctuation would split"
    else:
        return
    raise W2VError(
        f"{name} looks like raw prose, with punctuation on its words, but {doubt}; "
        f"use `tokenize='words'`. {INSIST}"
    )


def _refuse_one_paragraph(sample: Sample, name: str, reading: Reading) -> None:
    has_blank_line = re.search(r"\n\s*\n", sample.text.strip())
    if reading.paragraphs and len(sample.lines) > 1 and not has_blank_line:
        raise W2VError(
            f"the model reads by paragraphs, and the lines of {name} would be one record; use "
            "`paragraphs=False` for a record on each line, or `paragraphs` to insist"
        )


def _refuse_capitals(sample: Sample, name: str, reading: Reading) -> None:
    """Refuses text of which the vocabulary has many tokens in lower case only."""
    words = reading.known_words
    if not words or reading.lowercase or sample.text == sample.text.lower():
        return
    tokens = tokens_of(sample.text.replace(reading.separator or " ", " "), reading)
    missed = [token for token in tokens if token not in words and lower(token) in words]
    if len(missed) >= max(len(tokens) / 20, 20) and not any(
        token in words for token in tokens if token != lower(token)
    ):
        raise W2VError(
            f"{name} has capitals, as in {missed[0]!r}, and the vocabulary has those words in "
            "lower case only; use `lowercase`, or `lowercase=False` to insist"
        )
