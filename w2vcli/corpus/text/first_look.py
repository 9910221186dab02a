"""Decides from excerpts of a corpus how all of it is read, or refuses it.

What is plain is chosen: raw prose is tokenized, and hard-wrapped lines are joined. What is doubtful
is refused. `signs.py` tells the kinds of text apart, and the bulk of the corpus decides.
"""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from typing import Any

from w2vcli.config.reading_job import Leeway, ReadingJob
from w2vcli.corpus.sources.files import AnySource, FileText
from w2vcli.corpus.text import excerpts, signs
from w2vcli.corpus.text.excerpts import Excerpt
from w2vcli.corpus.text.scanner import Scanner
from w2vcli.corpus.text.signs import Sample
from w2vcli.corpus.text.tokenizers import lower
from w2vcli.errors import W2VError

POOLED_LENGTH = 2000  # Excerpts with fewer characters show too little, and are judged together.
OVERRIDE = "To split it at white space all the same, give `tokenize='whitespace'`"
PUNCTUATED = re.compile(r'[^\W\d][\]}>",;!?]|[^\W\d]{5}\.$|[\[{<"][^\W\d]')


def look_ahead(
    sources: Sequence[AnySource], files: Iterator[FileText], reading: ReadingJob
) -> tuple[Iterator[FileText], ReadingJob]:
    """Looks at the sources, whose texts are the `files`.

    Returns the files with nothing lost, and the reading to use.
    """
    if not (leeway := reading.leeway) or reading.group_by:
        return files, reading
    if (found := excerpts.from_files(sources, reading)) is None:
        files, found = excerpts.from_start(files)
    found = [one._replace(text=one.text.removesuffix("\n")) for one in found if one.text.strip()]
    changes = _changes(_Look(found), reading, leeway) if found else {}
    return files, replace(reading, **changes, leeway=replace(leeway, is_settled=True))


class _Look:
    """The excerpts of a corpus, each of which has a vote by its share."""

    def __init__(self, found: list[Excerpt]) -> None:
        found = sorted(found, key=lambda one: (-one.share, one.name))
        self.has_several_files = len(found) > 1
        self.pooled = _pooled(found)
        self._voters = [(one, _pooled([one])) for one in found if len(one.text) >= POOLED_LENGTH]
        if short := [one for one in found if len(one.text) < POOLED_LENGTH]:
            together = short[0]._replace(share=sum(one.share for one in short))
            self._voters.append((together, _pooled(short)))

    def find(self, shows: Callable[[Sample], bool], or_alone: bool = False) -> str | None:
        """Returns the name of a file that shows a sign, if most of the corpus shows it.

        With `or_alone`, one file that is judged alone is enough.
        """
        showing = [one for one, sample in self._voters if shows(sample)]
        if 2 * sum(one.share for one in showing) > sum(one.share for one, _ in self._voters):
            return showing[0].name
        return next((one.name for one in showing if or_alone and one.is_judged_alone), None)


def _pooled(found: list[Excerpt]) -> Sample:
    return Sample("".join(f"{one.text}\n" for one in found), found[0].name)


def _changes(look: _Look, reading: ReadingJob, leeway: Leeway) -> dict[str, Any]:
    """Returns the options that suit the corpus, and says what was chosen."""
    is_overridden = (
        bool(reading.separator)
        or "tokenize" in leeway.given
        or (reading.tokenize == "whitespace" and _is_familiar(look.pooled, reading.known_words))
    )
    may_choose = not (leeway.is_settled or reading.is_remembered)
    changes: dict[str, Any] = {}
    chosen = {}
    is_undecided = reading.tokenize == "whitespace" and not is_overridden
    raw = is_undecided and look.find(signs.is_raw_prose)
    if raw:
        changes["tokenize"] = "prose"
        chosen["punctuation on its words"] = "`tokenize='prose'`"
    _refuse_other_kinds(look, replace(reading, **changes), is_overridden)
    if raw and not may_choose:
        other = "the corpus is" if leeway.is_settled else "the model learned from"
        raise W2VError(
            f"{raw} looks like raw prose, with punctuation on its words, but {other} text that "
            f"was only split at white space; use `tokenize='prose'`. {OVERRIDE}"
        )
    if not raw and is_undecided and (name := look.find(signs.is_raw_prose, or_alone=True)):
        leeway.tell(
            f"{name} looks like raw prose, but most of the corpus does not, so all is split at "
            "white space; `include` chooses files, and `tokenize='prose'` drops punctuation"
        )
    wrapped = None
    if "paragraphs" not in leeway.given and not (
        reading.field or reading.separator or reading.by_file
    ):
        if reading.by_record:
            _refuse_one_paragraph(look.pooled, reading)
        elif may_choose and (wrapped := look.find(signs.is_hard_wrapped)):
            changes |= {"paragraphs": True, "is_wrapped": True}
            chosen["hard line breaks"] = "`paragraphs`"
    if "lowercase" not in leeway.given:
        _refuse_capitals(look.pooled, replace(reading, **changes))
    if chosen:
        name = "most of the corpus" if look.has_several_files else raw or wrapped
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


def _refuse_other_kinds(look: _Look, reading: ReadingJob, is_overridden: bool) -> None:
    way = "separator" if reading.separator else reading.tokenize
    for sign in signs.SIGNS:
        is_excused = (
            way in sign.suits
            or (is_overridden and way not in sign.spoiled_by)
            or (sign.of_files and reading.field)
            or (sign is signs.EDGES and reading.by_record)  # Short texts may have two words each.
        )
        if not is_excused and (name := look.find(sign.shows, or_alone=True)):
            override = "" if "whitespace" in sign.suits else f". {OVERRIDE}"
            choose = ", or choose other files with `include`" if look.has_several_files else ""
            raise W2VError(f"{name} looks like {sign.kind}; {sign.cure}{choose}{override}")


def _refuse_one_paragraph(sample: Sample, reading: ReadingJob) -> None:
    has_blank_line = re.search(r"\n\s*\n", sample.text.strip())
    if reading.paragraphs and len(sample.lines) > 1 and not has_blank_line:
        raise W2VError(
            f"the model reads by paragraphs, and the lines of {sample.name} would be one record; "
            "use `paragraphs=False` for a record on each line, or `paragraphs` to keep one record"
        )


def _refuse_capitals(sample: Sample, reading: ReadingJob) -> None:
    """Refuses text of which the vocabulary has many tokens in lower case only."""
    words = reading.known_words
    if not words or reading.lowercase or sample.text == sample.text.lower():
        return
    tokens = Scanner(reading).tokens(sample.text.replace(reading.separator or " ", " "))
    missed = [token for token in tokens if token not in words and lower(token) in words]
    if len(missed) >= max(len(tokens) / 20, 20) and not any(
        token in words for token in tokens if token != lower(token)
    ):
        raise W2VError(
            f"{sample.name} has capitals, as in {missed[0]!r}, and the vocabulary has those words "
            "in lower case only; use `lowercase`, or `lowercase=False` to keep the capitals"
        )
