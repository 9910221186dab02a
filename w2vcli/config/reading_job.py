"""One reading of one corpus: the corpus options, and what the command that reads adds to them.

A model keeps only a `Reading`. A `ReadingJob` lasts as long as its command.
"""

from collections.abc import Callable, Container
from dataclasses import dataclass, replace

from w2vcli.config import checks, times
from w2vcli.config.reading import Reading
from w2vcli.errors import SettingsError


@dataclass(frozen=True)
class Leeway:
    """What `corpus/text/first_look.py` may choose when it looks at a corpus."""

    given: frozenset[str]  # The user gave these options, so they are never chosen.
    tell: Callable[[str], None]  # This reports a choice.
    is_settled: bool = False  # The corpus has been seen, so a validation text is only checked.


@dataclass(frozen=True)
class ReadingJob(Reading):
    """A `Reading`, with the needs of the command that reads the corpus."""

    keep_blank_lines: bool = False
    # The original splits only at spaces, tabs and line ends, and adds no line end to the last line.
    original: bool = False
    hold_out_last: bool = False
    marks_moments: bool = False  # A log's tied times are marked, as events/moments.py describes.
    by_record: bool = False  # Sentence n is line or record n, even if that is blank or has </s>.
    by_file: bool = False  # Each file is one record, which is named by its path.
    id: str | None = None  # This field names each record.
    since: str | None = None  # A sentence is two records: its events before this, and the rest.
    leeway: Leeway | None = None  # Without this, the text is read whatever it looks like.
    known_words: Container[str] = ()  # The corpus is read for a model that has these words.

    def __post_init__(self) -> None:
        super().__post_init__()
        values = vars(self)  # This is writable, though the class is frozen.
        values["id"] = None if self.id is None else checks.text("id", self.id)
        values["since"] = None if self.since is None else times.time_as_text("since", self.since)
        values["keep_blank_lines"] = self.keep_blank_lines or self.by_record
        checks.needs("since", self.since, "order_by", self.order_by)
        checks.needs("id", self.id, "field", self.field)
        if self.id and self.group_by not in (None, self.id):
            raise SettingsError("a group is named by its `group_by`, so leave `id` out")

    @classmethod
    def of(cls, reading: Reading) -> "ReadingJob":
        """Returns a job that needs nothing besides these options, unless they are a job already."""
        return reading if isinstance(reading, cls) else cls(**vars(reading))

    def for_tokens(self) -> "ReadingJob":
        """Returns the job for tokens that have passed all steps of this one."""
        return ReadingJob(keep_blank_lines=self.keep_blank_lines, by_record=self.by_record)

    def split_like(self, other: Reading, leeway: Leeway | None) -> "ReadingJob":
        """Takes over what a first look may have chosen for `other`, unless the user gave it."""
        given = self.leeway.given if self.leeway else ()
        choices = {"tokenize": "tokenize", "paragraphs": "paragraphs", "is_wrapped": "paragraphs"}
        taken = {name: getattr(other, name) for name in choices if choices[name] not in given}
        return replace(self, leeway=leeway, **taken)
