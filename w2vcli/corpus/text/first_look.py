"""Inspects excerpts of a corpus before it is read, to choose options or to refuse the corpus.

If the right option is clear, it is chosen automatically: raw prose gets `tokenize='prose'`, and
hard-wrapped text gets `paragraphs`. Text that would give meaningless tokens, such as CSV or HTML,
is refused with advice on how to read it. `signs.py` has the test for each kind of text. The
excerpts vote on each test, weighted by the share of the corpus that they represent, and the
majority decides.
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

POOLED_LENGTH = 2000  # Shorter excerpts are too short to judge singly, so they are concatenated.
OVERRIDE = "To split the text at white space anyway, give `tokenize='whitespace'`"
PUNCTUATED = re.compile(r'[^\W\d][\]}>",;!?]|[^\W\d]{5}\.$|[\[{<"][^\W\d]')


def look_ahead(
    sources: Sequence[AnySource], files: Iterator[FileText], reading: ReadingJob
) -> tuple[Iterator[FileText], ReadingJob]:
    """Detects the kind of text in a corpus, and returns the options to read it with.

    Nothing is inspected if `reading.leeway` is None, or if the corpus is read with `group_by`.

    Args:
        sources: The sources of the corpus.
        files: The texts of the same sources. The start of these texts may be consumed.
        reading: The options so far. Its `leeway` says which of them may be changed.

    Returns:
        An iterator to use in place of `files`, which still yields all of the text, and `reading`
            with the chosen options.

    Raises:
        W2VError: The text would give meaningless tokens, or does not match the way in which the
            model's training text was read.
    """
    if not (leeway := reading.leeway) or reading.group_by:
        return files, reading
    if (found := excerpts.from_files(sources, reading)) is None:
        files, found = excerpts.from_start(files)
    found = [one._replace(text=one.text.removesuffix("\n")) for one in found if one.text.strip()]
    changes = _changes(_Look(found), reading, leeway) if found else {}
    return files, replace(reading, **changes, leeway=replace(leeway, is_settled=True))


class _Look:
    """The excerpts of a corpus, each of which votes with the weight of its share of the corpus."""

    def __init__(self, found: list[Excerpt]) -> None:
        found = sorted(found, key=lambda one: (-one.share, one.name))
        self.has_several_files = len(found) > 1
        self.pooled = _pooled(found)
        self._voters = [(one, _pooled([one])) for one in found if len(one.text) >= POOLED_LENGTH]
        if short := [one for one in found if len(one.text) < POOLED_LENGTH]:
            together = short[0]._replace(share=sum(one.share for one in short))
            self._voters.append((together, _pooled(short)))

    def find(self, shows: Callable[[Sample], bool], or_alone: bool = False) -> str | None:
        """Returns the name of a file for which the test `shows` holds, or None.

        The test must hold for more than half of the corpus. With `or_alone`, it is also enough that
        the test holds for one excerpt that has `is_judged_alone`.
        """
        showing = [one for one, sample in self._voters if shows(sample)]
        if 2 * sum(one.share for one in showing) > sum(one.share for one, _ in self._voters):
            return showing[0].name
        return next((one.name for one in showing if or_alone and one.is_judged_alone), None)


def _pooled(found: list[Excerpt]) -> Sample:
    return Sample("".join(f"{one.text}\n" for one in found), found[0].name)


def _changes(look: _Look, reading: ReadingJob, leeway: Leeway) -> dict[str, Any]:
    """Returns the options to change for this corpus, and reports them through `leeway.tell`."""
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
        other = "the training corpus is" if leeway.is_settled else "the model learned from"
        raise W2VError(
            f"{raw} looks like raw prose, with punctuation on its words, but {other} text that "
            f"was only split at white space; to drop the punctuation, use `tokenize='prose'`. "
            f"{OVERRIDE}"
        )
    if not raw and is_undecided and (name := look.find(signs.is_raw_prose, or_alone=True)):
        leeway.tell(
            f"{name} looks like raw prose, but most of the corpus does not, so every file is "
            "split only at white space; use `include` to choose files, or `tokenize='prose'` to "
            "drop punctuation"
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
            f"{name} has {' and also '.join(chosen)}, so it is read with "
            f"{' '.join(chosen.values())}"
        )
    return changes


def _is_familiar(sample: Sample, words: Container[str]) -> bool:
    """Returns whether the vocabulary `words` seems to come from text like the sample.

    The test takes the sample's tokens that have punctuation attached, such as "word,", or all of
    the sample's tokens if there are no such tokens. At least 10% of them must be in `words`.
    """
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
            raise W2VError(f"{name} looks like {sign.kind}; {sign.fix}{choose}{override}")


def _refuse_one_paragraph(sample: Sample, reading: ReadingJob) -> None:
    """Refuses text of several lines that `paragraphs` would merge into a single record."""
    has_blank_line = re.search(r"\n\s*\n", sample.text.strip())
    if reading.paragraphs and len(sample.lines) > 1 and not has_blank_line:
        raise W2VError(
            f"the model was trained with `paragraphs`, and {sample.name} has no blank line, so all "
            "its lines would be one record (one document); use `paragraphs=False` for a record on "
            "each line, or give `paragraphs` explicitly to confirm that you want one record"
        )


def _refuse_capitals(sample: Sample, reading: ReadingJob) -> None:
    """Refuses text with many capitalised tokens that the vocabulary has only in lower case."""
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
