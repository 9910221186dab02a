"""The corpus options, which say how a corpus becomes tokens.

An option may have any of these four marks (the tags that `config/options.py` describes):

- `stored`: the model stores the option, and any text that is later read for the model inherits it.
  The option must not change when a run resumes from a checkpoint. The model file omits the option
  if its value is False, None or empty.
- `always_stored`: the option is written to the model file even if its value is False.
- `layout`: the option describes the columns of a table. These options are inherited together or not
  at all.
- `for_text`: the option cannot apply to a corpus that is given as lists of tokens.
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
LISTS = ("phrases", "exclude")  # These may be long, so a model file stores each as a tensor.
DOCUMENTS = ("files", "lines")
# These boolean fields of `Reading` are not options. They record why an option has its value.
NOTES = ("is_wrapped", "keeps_order")
stored = partial(option, stored=True)
layout = partial(option, stored=True, layout=True, metavar="NAME")


@dataclass(frozen=True)
class Decoding:
    """How the bytes of a file are decoded to text.

    `fix` is the advice that ends the error message if a file cannot be decoded.
    """

    fix: ClassVar[str] = "name the file's encoding with `encoding` (gbk, utf-16, cp1252, ...)"
    encoding: str = option(
        "utf-8", "The encoding of corpora, word lists and test sets.", metavar="NAME"
    )
    errors: str = option(
        "strict",
        "What to do with bytes that cannot be decoded: 'strict' makes them an error, and "
        "'replace' replaces them.",
        choices=("strict", "replace"),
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
        """Whether the encoding is UTF-8, under any of its names, with or without a BOM."""
        return codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig")

    @property
    def for_own_files(self) -> "Decoding":
        """The decoding of vectors, vocabularies and phrase tables, which w2v writes as UTF-8."""
        return _AlwaysUtf8(errors=self.errors)


class _AlwaysUtf8(Decoding):
    fix = (
        "convert vectors with w2v export `encoding=NAME` (NAME is their present encoding), and "
        "other files with iconv"
    )


UTF8 = Decoding()
# This lets text in any encoding pass through: a byte that is not UTF-8 is written back unchanged.
RAW_BYTES = Decoding(errors="surrogateescape")


def _separator(name: str, value: Any) -> str:
    if set(checks.text(name, value)) & set("\r\n\0"):
        raise SettingsError("`separator` cannot contain a line end, which ends the sentence")
    return "\t" if value == r"\t" else str(value)  # A real tab is hard to type in a shell.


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
    """Returns a single name as a string, as model files store it, and several as a tuple."""
    names = _names(name, value)
    return names if len(names) > 1 else next(iter(names), None)


def _columns(name: str, value: Any) -> tuple[str, ...]:
    listed = [one.strip() for one in value.split(",")] if isinstance(value, str) else value
    if len(names := _names(name, listed)) < len(listed):
        raise SettingsError("`columns` lists the same name twice")
    return names


def _order_column(name: str, value: Any) -> str | None:
    return None if value == "none" else checks.text(name, value)


def _pattern(name: str, value: Any) -> str:
    if "%" not in checks.text(name, value) and value != "text":
        raise SettingsError(
            f"`{name}` must be a strptime pattern such as %d/%m/%Y, or text; not {value!r}"
        )
    return str(value)


@dataclass(frozen=True)
class Reading:
    """How a corpus becomes tokens: the corpus options, and a few facts about how they were chosen.

    A model stores its `Reading`, so that queries and later corpora are tokenized in the same way as
    the training corpus. Creating a `Reading` raises SettingsError if an option is invalid, or lacks
    another option that it needs.
    """

    decoding: Decoding = UTF8
    lowercase: bool = stored(False, "Put the text in lower case.", always_stored=True)
    tokenize: str = stored(
        "whitespace",
        "How to split text into tokens. 'whitespace' splits only at white space. 'prose' also "
        "drops punctuation, URLs and markup. 'words' splits at every punctuation mark. 'chinese' "
        "is like 'words', and also segments Chinese.",
        shown="the model's tokenizer; without a model, prose if the text has punctuation attached "
        "to its words, and otherwise whitespace",
        keeps_default=True,
        always_stored=True,
        choices=TOKENIZERS,
        for_text=True,
    )
    separator: str | None = stored(
        None,
        "Split tokens only at this text and at line ends, so that a token may contain spaces.",
        check=_separator,
        for_text=True,
    )
    paragraphs: bool = stored(
        False,
        "Let a sentence continue across line ends, and end it only at a blank line.",
        for_text=True,
    )
    unicode: str | None = stored(
        None,
        "Normalise the text to this Unicode form: 'nfc', 'nfkc' or 'none'.",
        choices=UNICODE_FORMS,
        check=_unicode_form,
    )
    language: str | None = stored(
        None,
        "Use this language's rules for lower case: 'tr' (Turkish) or 'az' (Azerbaijani).",
        check=_language,
        metavar="CODE",
    )
    # The user gives a path, but this field holds the file's phrases, with one tuple for each pass.
    phrases: tuple[tuple[str, ...], ...] = stored(
        (),
        "Join the phrases in this file into single tokens. The file is the `scores` table that "
        "phrases writes, or a plain list of phrases.",
        path="input",
    )
    # The user gives a path or a list, and this field holds the tokens.
    exclude: tuple[str, ...] = stored(
        (),
        "Drop the tokens in this list from the corpus, such as stop words or padding.",
        path="input",
    )
    field: str | tuple[str, ...] | None = layout(
        None,
        "Read the text from this field of a table (JSON Lines, CSV, TSV or Parquet). With "
        "`group_by`, the field holds a single token, such as a product id.",
        check=_name_or_names,
        for_text=True,
        multiple=True,
    )
    group_by: str | tuple[str, ...] | None = layout(
        None,
        "Make one sentence of the rows that have the same value in this field, such as a user id.",
        check=_name_or_names,
        multiple=True,
    )
    order_by: str | None = layout(
        None,
        "Sort each group's rows by this field, such as a time. 'none' keeps the order of the file.",
        check=_order_column,
    )
    order_format: str | None = layout(
        None,
        "The strptime pattern of the `order_by` field, or 'text' to sort its values as text.",
        check=_pattern,
        metavar="PATTERN",
    )
    columns: tuple[str, ...] = layout(
        (),
        "The names of the columns of a table that has no header.",
        check=_columns,
        for_text=True,
        metavar="A,B,...",
    )
    session_gap: str | None = layout(
        None,
        "End a sentence at a pause between events that is longer than this, such as 30m.",
        check=times.gap_as_text,
        metavar="TIME",
    )
    before: str | None = option(
        None,
        "Read only the events whose `order_by` field is before this time or value.",
        check=times.time_as_text,
        metavar="VALUE",
    )
    header: bool | None = option(
        None,
        "Whether a table's first row names its columns. With `features`, this applies to the "
        "table of features instead of the corpus.",
        shown="detected from the table",
        for_text=True,
    )
    skip_bad_rows: bool = option(
        False,
        "Skip and count a table's malformed rows, instead of stopping with an error.",
        is_one_way=True,
        for_text=True,
    )
    include: tuple[str, ...] = option(
        (),
        "In folders and archives, read only the files that match this pattern, such as '*.txt'.",
        check=_names,
        for_text=True,
        multiple=True,
        metavar="GLOB",
    )

    is_remembered: bool = False  # The options come from a model.
    # `paragraphs` was turned on automatically, because the text was hard-wrapped. A command that
    # gives one result per record, such as embed, then still takes each line as a record.
    is_wrapped: bool = False
    keeps_order: bool = False  # The user gave `order_by='none'`.

    def __post_init__(self) -> None:
        check_all(self)
        checks.needs("group_by", self.group_by, "field", self.field)
        checks.needs("order_by", self.order_by, "group_by", self.group_by)
        for name in ("order_format", "session_gap", "before"):
            checks.needs(name, getattr(self, name), "order_by", self.order_by)
        checks.needs("columns", self.columns, "field", self.field)
        if self.group_by and len(self.fields) > 1:
            raise SettingsError(
                "with `group_by`, each event is one token, so give only one `field`"
            )

    @property
    def fields(self) -> tuple[str, ...]:
        """The option `field` as a tuple of any number of names."""
        return (self.field,) if isinstance(self.field, str) else self.field or ()

    @property
    def groups(self) -> tuple[str, ...]:
        """The option `group_by` as a tuple of any number of names."""
        return (self.group_by,) if isinstance(self.group_by, str) else self.group_by or ()

    @property
    def dotless_i(self) -> bool:
        """Whether the lower case of I has no dot, as in Turkish."""
        return self.lowercase and (self.language or "")[:2].lower() in ("tr", "az")

    def stored(self) -> dict[str, Any]:
        """Returns the options that a model stores, by name."""
        always = options_of(self, "always_stored")
        values = {name: getattr(self, name) for name in options_of(self, "stored")}
        return {name: value for name, value in values.items() if value or name in always}

    def notes(self) -> dict[str, Any]:
        """Returns the fields in `NOTES` that are True. A model stores them beside its options."""
        return {name: True for name in NOTES if getattr(self, name)}

    def remembered(self) -> "Reading":
        """Returns a copy with only the options and notes that a model stores."""
        return Reading(**self.stored(), **self.notes(), is_remembered=True)

    def described(self) -> dict[str, Any]:
        """Returns `stored()` in a form for JSON, with each of the `LISTS` reduced to its length."""
        plain = {name: list(v) if isinstance(v, tuple) else v for name, v in self.stored().items()}
        lengths = {"phrases": sum(map(len, self.phrases)), "exclude": len(self.exclude)}
        return plain | {name: lengths[name] for name in LISTS if name in plain}


OPTIONS = options_of(Reading)
# Only the commands that build a vocabulary take `exclude`. Other commands use their model's list.
SHARED_OPTIONS = {name: field for name, field in OPTIONS.items() if name != "exclude"}
