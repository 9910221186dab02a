"""The corpus options, which say how a corpus becomes tokens.

Four marks are used. A `stored` option is kept in the model, is inherited by whatever reads text for
that model, and must be the same when a checkpoint resumes. It is left out of the file while it is
switched off, unless it is `always_stored`. `layout` marks a table's columns, which
are inherited together or not at all. `for_text` marks what cannot apply to lists of tokens.
"""

import codecs
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

from w2vcli.config import checks, times
from w2vcli.config.options import check_all, option, options_of
from w2vcli.errors import SettingsError

TOKENIZERS = ("whitespace", "prose", "words", "chinese")
UNICODE_FORMS = ("nfc", "nfkc", "none")
LISTS = ("phrases", "exclude")  # These may be long, so a model file has a tensor for each.
DOCUMENTS = ("files", "lines")
NOTES = ("is_wrapped", "keeps_order")
stored = partial(option, stored=True)
layout = partial(option, stored=True, layout=True, metavar="NAME")


@dataclass(frozen=True)
class Decoding:
    """How bytes become text."""

    cure: ClassVar[str] = "name the file's encoding with `encoding` (gbk, utf-16, cp1252, ...)"
    encoding: str = option(
        "utf-8", "The encoding of texts, word lists and test sets.", metavar="NAME"
    )
    errors: str = option(
        "strict", "Refuse or replace bytes that cannot be decoded.", choices=("strict", "replace")
    )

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

    @property
    def for_own_files(self) -> "Decoding":
        """The decoding of vectors, vocabularies and phrase tables, which w2v writes as UTF-8."""
        return _AlwaysUtf8(errors=self.errors)


class _AlwaysUtf8(Decoding):
    cure = "convert vectors with w2v export `encoding=NAME`, and other files with iconv"


UTF8 = Decoding()
# This passes any encoding through: a byte that is not UTF-8 is written back as it came.
RAW_BYTES = Decoding(errors="surrogateescape")


def _separator(name: str, value: Any) -> str:
    if set(checks.text(name, value)) & set("\r\n\0"):
        raise SettingsError("`separator` cannot contain a line end, which ends the sentence")
    return "\t" if value == r"\t" else str(value)  # A tab is hard to type.


def _unicode_form(name: str, value: Any) -> str | None:
    form = checks.choice(name, str(value).lower(), UNICODE_FORMS)
    return None if form == "none" else form


def _language(name: str, value: Any) -> str:
    if not re.fullmatch(r"[A-Za-z]{2}([-_][\w.-]+)?", checks.text(name, value)):
        raise SettingsError(f"`language={value!r}`: give a two-letter code, such as tr")
    return str(value)


def _names(name: str, value: Any) -> tuple[str, ...]:
    is_several = isinstance(value, Iterable) and not isinstance(value, str)
    return tuple(
        dict.fromkeys(checks.text(name, one) for one in (value if is_several else [value]))
    )


def _name_or_names(name: str, value: Any) -> str | tuple[str, ...] | None:
    """Returns one name as a string, as model files have it, and several as a tuple."""
    names = _names(name, value)
    return names if len(names) > 1 else next(iter(names), None)


def _columns(name: str, value: Any) -> tuple[str, ...]:
    listed = [one.strip() for one in value.split(",")] if isinstance(value, str) else value
    if len(names := _names(name, listed)) < len(listed):
        raise SettingsError("`columns` has a name twice")
    return names


def _order_column(name: str, value: Any) -> str | None:
    return None if value == "none" else checks.text(name, value)


def _pattern(name: str, value: Any) -> str:
    if "%" not in checks.text(name, value) and value != "text":
        raise SettingsError(
            f"`{name}` is a strptime pattern such as %d/%m/%Y, or text; not {value!r}"
        )
    return str(value)


@dataclass(frozen=True)
class Reading:
    """How a corpus becomes tokens: the options, and what a model notes about them."""

    decoding: Decoding = UTF8
    lowercase: bool = stored(False, "Put the text in lower case.", always_stored=True)
    tokenize: str = stored(
        "whitespace",
        "'prose' drops punctuation, URLs and markup, and is chosen for raw text. 'words' splits at "
        "every punctuation mark. 'chinese' does that too, and segments Chinese.",
        always_stored=True,
        choices=TOKENIZERS,
        for_text=True,
    )
    separator: str | None = stored(
        None, "Split tokens only at this text and at line ends.", check=_separator, for_text=True
    )
    paragraphs: bool = stored(False, "End a sentence only at a blank line.", for_text=True)
    unicode: str | None = stored(
        None, "Normalise the text to this Unicode form.", choices=UNICODE_FORMS, check=_unicode_form
    )
    language: str | None = stored(
        None, "Use this language's rules for lower case: tr or az.", check=_language, metavar="CODE"
    )
    # The option names a file. The field holds the file's phrases, in one tuple for each pass.
    phrases: tuple[tuple[str, ...], ...] = stored(
        (), "Join the phrases in this file from w2v phrases --scores.", path="input"
    )
    # The option names a file here too, and the field holds its tokens.
    exclude: tuple[str, ...] = stored(
        (), "Drop the tokens of this list, such as stop words or padding.", path="input"
    )
    field: str | tuple[str, ...] | None = layout(
        None,
        "Read this field of JSON Lines, CSV, TSV or Parquet.",
        check=_name_or_names,
        for_text=True,
        multiple=True,
    )
    group_by: str | tuple[str, ...] | None = layout(
        None,
        "Make a sentence of the rows that agree in this field.",
        check=_name_or_names,
        multiple=True,
    )
    order_by: str | None = layout(
        None, "Sort each group's rows by this field; 'none' keeps their order.", check=_order_column
    )
    order_format: str | None = layout(
        None, "The strptime pattern of --order-by, or 'text'.", check=_pattern, metavar="PATTERN"
    )
    columns: tuple[str, ...] = layout(
        (),
        "The columns of a table with no header.",
        check=_columns,
        for_text=True,
        metavar="A,B,...",
    )
    session_gap: str | None = layout(
        None,
        "End a sentence at a longer pause, such as 30m.",
        check=times.gap_as_text,
        metavar="TIME",
    )
    before: str | None = option(
        None, "Read only events before this --order-by.", check=times.time_as_text, metavar="VALUE"
    )
    header: bool | None = option(
        None,
        "Whether a table's first row names the columns. With --features, this is about that table.",
        shown="what the table shows",
        for_text=True,
    )
    skip_bad_rows: bool = option(
        False, "Skip and count the rows that do not fit a table.", is_one_way=True, for_text=True
    )
    include: tuple[str, ...] = option(
        (),
        "In folders and archives, read only the files that match.",
        check=_names,
        for_text=True,
        multiple=True,
        metavar="GLOB",
    )

    is_remembered: bool = False  # The options are a model's.
    is_wrapped: bool = False  # `paragraphs` was chosen for hard line breaks, and not for records.
    keeps_order: bool = False  # The user gave `order_by='none'`.

    def __post_init__(self) -> None:
        check_all(self)
        checks.needs("group_by", self.group_by, "field", self.field)
        checks.needs("order_by", self.order_by, "group_by", self.group_by)
        for name in ("order_format", "session_gap", "before"):
            checks.needs(name, getattr(self, name), "order_by", self.order_by)
        checks.needs("columns", self.columns, "field", self.field)
        if self.group_by and len(self.fields) > 1:
            raise SettingsError("an event is one token, so give one `field` with `group_by`")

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
        always = options_of(self, "always_stored")
        values = {name: getattr(self, name) for name in options_of(self, "stored")}
        return {name: value for name, value in values.items() if value or name in always}

    def notes(self) -> dict[str, Any]:
        """Returns the choices that a model keeps besides its options."""
        return {name: True for name in NOTES if getattr(self, name)}

    def remembered(self) -> "Reading":
        """Returns this reading as a model keeps it."""
        return Reading(**self.stored(), **self.notes(), is_remembered=True)

    def described(self) -> dict[str, Any]:
        """Returns `stored()` as JSON has it, with the length of each of the `LISTS`."""
        plain = {name: list(v) if isinstance(v, tuple) else v for name, v in self.stored().items()}
        lengths = {"phrases": sum(map(len, self.phrases)), "exclude": len(self.exclude)}
        return plain | {name: lengths[name] for name in LISTS if name in plain}


OPTIONS = options_of(Reading)
# Only the commands that choose a vocabulary take `exclude`. The others follow their model.
SHARED_OPTIONS = {name: field for name, field in OPTIONS.items() if name != "exclude"}
