"""The corpus options, extended with what one command needs when it reads one corpus.

A model stores only a `Reading`. A `ReadingJob` exists only while its command runs.
"""

from collections.abc import Callable, Container
from dataclasses import dataclass, replace

from w2vcli.config import checks, times
from w2vcli.config.reading import Reading
from w2vcli.errors import SettingsError


@dataclass(frozen=True)
class Leeway:
    """The limits on choosing options automatically.

    Before a corpus is read, `corpus/text/first_look.py` inspects excerpts of it, and may choose
    `tokenize` and `paragraphs`.

    Attributes:
        given: The options that the user gave, which are never changed.
        tell: A function that reports each automatic choice to the user.
        is_settled: The training corpus has been inspected and the choices are final, so any further
            text, such as a validation corpus, is only checked against them.
    """

    given: frozenset[str]
    tell: Callable[[str], None]
    is_settled: bool = False


@dataclass(frozen=True)
class ReadingJob(Reading):
    """A `Reading`, together with the needs of the command that reads the corpus.

    Attributes:
        keep_blank_lines: A blank line is kept as an empty sentence.
        original: Text is split as the original word2vec splits it: only at spaces, tabs and line
            ends. No line end is added to a last line that lacks one.
        hold_out_last: The last token of each sentence is left out.
        marks_moments: A special token separates the groups of events that have the same time, so
            that no event is predicted from a simultaneous one. See corpus/events/moments.py.
        by_record: Sentence n is line or record n, even if that is blank or contains </s>.
        by_file: Each file is one record, whose id is the file's path.
        id: The field that holds each record's id.
        since: Each sentence of a log becomes two records: the events before this time, and the
            events from this time on.
        leeway: The limits on choosing options automatically. If None, the text is not inspected, so
            no option is chosen and no text is refused for its looks.
        known_words: The vocabulary of the model for which the corpus is read.
    """

    keep_blank_lines: bool = False
    original: bool = False
    hold_out_last: bool = False
    marks_moments: bool = False
    by_record: bool = False
    by_file: bool = False
    id: str | None = None
    since: str | None = None
    leeway: Leeway | None = None
    known_words: Container[str] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        values = vars(self)  # The instance's dict is writable, though the class is frozen.
        values["id"] = None if self.id is None else checks.text("id", self.id)
        values["since"] = None if self.since is None else times.time_as_text("since", self.since)
        values["keep_blank_lines"] = self.keep_blank_lines or self.by_record
        checks.needs("since", self.since, "order_by", self.order_by)
        checks.needs("id", self.id, "field", self.field)
        if self.id and self.group_by not in (None, self.id):
            raise SettingsError("a group's id is its `group_by` value, so leave `id` out")

    @classmethod
    def of(cls, reading: Reading) -> "ReadingJob":
        """Returns `reading` as a job with no further needs. A job is returned unchanged."""
        return reading if isinstance(reading, cls) else cls(**vars(reading))

    def for_tokens(self) -> "ReadingJob":
        """Returns pass-through options, for text that has already been tokenized with this job."""
        return ReadingJob(keep_blank_lines=self.keep_blank_lines, by_record=self.by_record)

    def split_like(self, other: Reading, leeway: Leeway | None) -> "ReadingJob":
        """Returns a copy that splits text into tokens and sentences as `other` does.

        The copy takes from `other` the options that may have been chosen automatically, `tokenize`
        and `paragraphs`, unless the user gave them for this job. It also gets the new `leeway`.
        """
        given = self.leeway.given if self.leeway else ()
        choices = {"tokenize": "tokenize", "paragraphs": "paragraphs", "is_wrapped": "paragraphs"}
        taken = {name: getattr(other, name) for name in choices if choices[name] not in given}
        return replace(self, leeway=leeway, **taken)
