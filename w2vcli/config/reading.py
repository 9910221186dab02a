"""The options that say how a corpus becomes tokens.

Each field of `Reading` describes itself. The command line's flags, the library's keywords, what a
model stores and what a checkpoint compares all follow from these descriptions.
"""

import codecs
import dataclasses
import datetime
import os
import re
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

from w2vcli.config import checks, times
from w2vcli.errors import SettingsError

TOKENIZERS = ("whitespace", "words", "chinese")
NOTES = ("is_wrapped", "keeps_order")
UNICODE_FORMS = ("nfc", "nfkc", "none")


@dataclass(frozen=True)
class Decoding:
    """How bytes become text."""

    encoding: str = "utf-8"
    errors: str = "strict"

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding)
        except (LookupError, UnicodeError):
            raise SettingsError(f"`encoding={self.encoding!r}`: no such text encoding") from None
        try:
            codecs.lookup_error(self.errors)
        except LookupError:
            raise SettingsError(f"`errors={self.errors!r}`: choose strict or replace") from None

    @property
    def is_utf8(self) -> bool:
        return codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig")


UTF8 = Decoding()
# This passes any encoding through: a byte that is not UTF-8 is written back as it came.
RAW_BYTES = Decoding(errors="surrogateescape")


@dataclass(frozen=True)
class Leeway:
    """What `corpus/first_look.py` may choose when it sees the start of a corpus."""

    given: frozenset[str]  # The user gave these options, so they are never chosen.
    tell: Callable[[str], None]  # This reports a choice.
    is_settled: bool = False  # The start has been seen, so later files are only checked.


def _option(default: Any, help: str, *, stored: bool, **details: Any) -> Any:
    """Declares a field that is a flag and a keyword of every command that reads a corpus.

    A `stored` option is kept in the model, is inherited by whatever reads text for that model, and
    must be the same when a checkpoint resumes. The details are:

    - `choices`, `metavar`, `is_path` and `multiple` shape the flag.
    - `always_stored` writes even the default. Other defaults are left out of a model file, so that
      an older w2v can open it.
    - `layout` marks a table's columns, which are inherited together or not at all.
    - `for_text` marks what cannot apply to ready-made lists of tokens.
    """
    return dataclasses.field(default=default, metadata={"help": help, "stored": stored, **details})


def _set_by(default: Any, source: str) -> Any:
    """Declares a field that is not an option of its own, and is not stored with the others."""
    return dataclasses.field(default=default, metadata={"set_by": source, "stored": False})


@dataclass(frozen=True)
class Reading:
    """How a corpus becomes tokens."""

    decoding: Decoding = _set_by(UTF8, "`encoding` and `errors`")
    lowercase: bool = _option(False, "Put the text in lower case.", stored=True, always_stored=True)
    tokenize: str = _option(
        "whitespace",
        "How to split the text: 'words' drops punctuation, and 'chinese' also segments Chinese.",
        stored=True,
        always_stored=True,
        choices=TOKENIZERS,
        for_text=True,
    )
    keep_blank_lines: bool = _set_by(False, "commands whose output has a line for each line")
    # The original splits only at spaces, tabs and line ends, and adds no line end to the last line.
    original: bool = _set_by(False, "the drop-in programs")
    # Without this, the text is read as the options say, whatever it looks like.
    leeway: Leeway | None = _set_by(None, "commands that take a corpus")
    # These are the words of the model or vocabulary that the corpus is read for.
    known_words: Container[str] = _set_by((), "commands that take a corpus")
    is_remembered: bool = _set_by(False, "a model")
    # `paragraphs` was chosen for hard line breaks, so it does not apply to records.
    is_wrapped: bool = _set_by(False, "the first look at a corpus")
    keeps_order: bool = _set_by(False, "`order_by='none'`")
    separator: str | None = _option(
        None, "Split tokens only at this text and at line ends.", stored=True, for_text=True
    )
    paragraphs: bool = _option(
        False, "End a sentence only at a blank line.", stored=True, for_text=True
    )
    unicode: str | None = _option(
        None, "Normalise the text to this Unicode form.", stored=True, choices=UNICODE_FORMS
    )
    language: str | None = _option(
        None, "Use this language's rules for lower case: tr or az.", stored=True, metavar="CODE"
    )
    # The option names a file. The field holds the file's phrases, in one tuple for each pass.
    phrases: tuple[tuple[str, ...], ...] = _option(
        (), "Join the phrases in this file from w2v phrases --scores.", stored=True, is_path=True
    )
    # In `field` and `group_by`, one name is kept as a string, and several as a tuple.
    field: str | tuple[str, ...] | None = _option(
        None,
        "Read this field of JSON Lines, CSV, TSV or Parquet. May be repeated.",
        stored=True,
        layout=True,
        for_text=True,
        multiple=True,
        metavar="NAME",
    )
    group_by: str | tuple[str, ...] | None = _option(
        None,
        "Make one sentence of the rows that have the same value in this field. May be repeated.",
        stored=True,
        layout=True,
        multiple=True,
        metavar="NAME",
    )
    order_by: str | None = _option(
        None,
        "Sort each group's rows by this field; 'none' keeps the file's order.",
        stored=True,
        layout=True,
        metavar="NAME",
    )
    include: tuple[str, ...] = _option(
        (),
        "In folders and archives, read only the files that match. May be repeated.",
        stored=False,
        for_text=True,
        multiple=True,
        metavar="GLOB",
    )
    hold_out_last: bool = _set_by(False, "the training setting of that name")
    # Sentence n is line or record n, even if that is blank or contains </s>.
    by_record: bool = _set_by(False, "`embed` and `predict`")
    # The field that names each record.
    id: str | None = _set_by(None, "the option of that name in `embed` and `predict`")
    order_format: str | None = _option(
        None,
        "Read the --order-by field with this strptime pattern, or sort it as 'text'.",
        stored=True,
        layout=True,
        metavar="PATTERN",
    )
    columns: tuple[str, ...] = _option(
        (),
        "The CSV or TSV has no header, and these are its columns.",
        stored=True,
        layout=True,
        for_text=True,
        metavar="A,B,...",
    )
    session_gap: str | None = _option(
        None,
        "Start a new sentence after a longer pause in --order-by, such as 30m, 2h or 7d.",
        stored=True,
        layout=True,
        metavar="TIME",
    )
    before: str | None = _option(
        None, "Read only the events before this value of --order-by.", stored=False, metavar="VALUE"
    )
    # Each sentence is read as two records: its events before this value, and the rest.
    since: str | None = _set_by(None, "the option of that name in `evaluate`")
    # These columns of a table hold the two ends of an edge, and perhaps its weight.
    edge_fields: tuple[str, ...] = _set_by((), "the training settings `ends` and `weight`")

    def __post_init__(self) -> None:
        values = vars(self)  # This is writable, though the class is frozen.
        for name in (*OPTIONS, "hold_out_last", "id", "since"):
            values[name] = checked(name, values[name])
        values["keep_blank_lines"] = self.keep_blank_lines or self.by_record
        checks.needs("group_by", self.group_by, "field", self.field)
        checks.needs("order_by", self.order_by, "group_by", self.group_by)
        for name in ("order_format", "session_gap", "before", "since"):
            checks.needs(name, values[name], "order_by", self.order_by)
        checks.needs("columns", self.columns, "field", self.field)
        checks.needs("id", self.id, "field", self.field)
        if self.group_by and len(self.fields) > 1:
            raise SettingsError("an event is one token, so give one `field` with `group_by`")
        if self.id and self.group_by not in (None, self.id):
            raise SettingsError("a group is named by its `group_by`, so leave `id` out")

    @property
    def fields(self) -> tuple[str, ...]:
        """The fields of `field`."""
        return (self.field,) if isinstance(self.field, str) else self.field or ()

    @property
    def groups(self) -> tuple[str, ...]:
        """The fields of `group_by`."""
        return (self.group_by,) if isinstance(self.group_by, str) else self.group_by or ()

    @property
    def dotless_i(self) -> bool:
        """Whether the lower case of I has no dot, as in Turkish."""
        return self.lowercase and (self.language or "")[:2].lower() in ("tr", "az")

    def stored(self) -> dict[str, Any]:
        """Returns the options that a model keeps, so that it reads later text the same way."""
        always = options_marked("always_stored")
        values = {name: getattr(self, name) for name in options_marked("stored")}
        return {name: value for name, value in values.items() if value or name in always}

    def notes(self) -> dict[str, Any]:
        """Returns what else a model keeps, which an older w2v can do without."""
        return {name: True for name in NOTES if getattr(self, name)}

    def remembered(self) -> "Reading":
        """Returns this reading as a model keeps it."""
        return Reading(**self.stored(), **self.notes(), is_remembered=True)

    def split_like(self, other: "Reading", leeway: Leeway | None) -> "Reading":
        """Takes over what a first look may have chosen for `other`, unless the user gave it."""
        given = self.leeway.given if self.leeway else ()
        choices = {"tokenize": "tokenize", "paragraphs": "paragraphs", "is_wrapped": "paragraphs"}
        taken = {name: getattr(other, name) for name in choices if choices[name] not in given}
        return dataclasses.replace(self, leeway=leeway, **taken)

    def described(self) -> dict[str, Any]:
        """Returns `stored()` as JSON has it, with the number of phrases in place of the phrases."""
        plain = {name: list(v) if isinstance(v, tuple) else v for name, v in self.stored().items()}
        return plain | ({"phrases": sum(map(len, self.phrases))} if self.phrases else {})


FIELDS = {field.name: field for field in dataclasses.fields(Reading)}
OPTIONS = {name: field for name, field in FIELDS.items() if "help" in field.metadata}


class ReadingKeywords(TypedDict, total=False):
    """The options as the library's keywords. Type checkers cannot read them from `Reading`."""

    encoding: str
    errors: str
    lowercase: bool
    tokenize: str
    separator: str | None
    paragraphs: bool
    unicode: str | None
    language: str | None
    phrases: str | os.PathLike[str] | None
    field: str | Sequence[str] | None
    columns: str | Sequence[str] | None
    group_by: str | Sequence[str] | None
    order_by: str | None
    order_format: str | None
    include: str | Sequence[str] | None
    session_gap: str | float | datetime.timedelta | None
    before: str | float | datetime.date | None


def options_marked(mark: str) -> list[str]:
    return [name for name, option in OPTIONS.items() if option.metadata.get(mark)]


def checked(name: str, value: Any) -> Any:
    """Checks the value of one field, and returns it in its normal form."""
    field = FIELDS[name]
    if field.type is bool:
        return checks.flag(name, value)
    if field.metadata.get("is_path") or (value is None and field.default is None):
        return value
    if name == "columns" or field.metadata.get("multiple"):
        return _names(name, value)
    if name == "session_gap":
        return times.gap_as_text(value)
    if name in ("before", "since"):
        return times.time_as_text(name, value)
    if name == "unicode":
        form = checks.choice(name, str(value).lower(), UNICODE_FORMS)
        return None if form == "none" else form
    if "choices" in field.metadata:
        return checks.choice(name, value, field.metadata["choices"])
    checks.text(name, value)
    if name == "order_by" and value == "none":
        return None
    if name == "separator" and set(value) & set("\r\n\0"):
        raise SettingsError("`separator` cannot contain a line end, which ends the sentence")
    if name == "order_format" and value != "text" and "%" not in value:
        raise SettingsError(
            f"`order_format` is a strptime pattern such as %d/%m/%Y, or text; not {value!r}"
        )
    if name == "language" and not re.fullmatch(r"[A-Za-z]{2}([-_][\w.-]+)?", value):
        raise SettingsError(f"`language={value!r}`: give a two-letter code, such as tr")
    return value


def _names(option: str, value: Any) -> str | tuple[str, ...] | None:
    """Checks an option that takes one name or several."""
    if isinstance(value, str):
        value = [name.strip() for name in value.split(",")] if option == "columns" else [value]
    names = tuple(value) if isinstance(value, Iterable) else (value,)
    for name in names:
        checks.text(option, name or "")
    if option == "columns" and len(set(names)) < len(names):
        raise SettingsError("`columns` has a name twice")
    names = tuple(dict.fromkeys(names))
    return names if FIELDS[option].default == () or len(names) > 1 else next(iter(names), None)
