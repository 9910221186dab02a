"""Turns a caller's corpus keywords into sources and a `Reading`."""

import os
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

from w2vcli.api.shared.arguments import excluded_words, paths_among
from w2vcli.config import checks
from w2vcli.config.options import checked, options_of
from w2vcli.config.reading import DOCUMENTS, LISTS, OPTIONS, Decoding, Reading
from w2vcli.config.reading_job import Leeway, ReadingJob
from w2vcli.corpus.given import Corpus, sources_of
from w2vcli.corpus.layout import table_kind
from w2vcli.corpus.sources.column import Column
from w2vcli.corpus.sources.files import AnySource, Source
from w2vcli.errors import SettingsError
from w2vcli.files.archives import is_archive
from w2vcli.formats import phrase_table

# The pairs of options that cannot be combined, each with the reason for the error message.
CONFLICTS = {
    ("separator", "tokenize"): "both say where tokens end",
    ("group_by", "tokenize"): "each row is then an event, and an event is one token",
    ("group_by", "separator"): "each row is then an event, and an event is one token",
    ("field", "paragraphs"): "a record is one sentence",
}

LAYOUT = list(options_of(Reading, "layout"))
FOR_TABLES = ("header", "skip_bad_rows")
FOR_GRAPHS = ("lowercase", "language", "unicode", "separator", "include", *FOR_TABLES)


class CorpusOptions:
    """The corpus options among a call's keywords, validated before the corpus is read.

    Attributes:
        decoding: How to decode the corpus and any word lists.
        given: The options of `Reading` that the caller gave, by name.
    """

    def __init__(
        self, keywords: Mapping[str, Any], tell: Callable[[str], None] = lambda choice: None
    ) -> None:
        """Takes the corpus options from `keywords`, and reads any `exclude` list.

        Args:
            keywords: A call's keywords. None counts as not given, and other keywords are ignored.
            tell: Is called with a message when an option is chosen by inspecting the corpus.

        Raises:
            SettingsError: An option is invalid, or two options cannot be combined.
            W2VError: The `exclude` file cannot be read.
        """
        self._tell = tell
        values = {name: value for name, value in keywords.items() if value is not None}
        decoding = {f.name: values[f.name] for f in fields(Decoding) if f.name in values}
        self.decoding = Decoding(**decoding)
        self.given = {
            name: checked(field, values[name]) for name, field in OPTIONS.items() if name in values
        }
        self._lists = paths_among(*map(self.given.get, LISTS))
        if "exclude" in self.given:
            self.given["exclude"] = excluded_words(self.given["exclude"], self.decoding)
        self._changed = {
            name: value for name, value in self.given.items() if value != OPTIONS[name].default
        }
        for (first, second), reason in CONFLICTS.items():
            if first in self._changed and second in self._changed:
                raise SettingsError(f"give `{first}` or `{second}` but not both, because {reason}")

    def sources(self, corpus: Corpus, *, strings_are_texts: bool = False) -> Sequence[AnySource]:
        """Returns the sources of `corpus`. `sources_of` describes the arguments and errors."""
        return sources_of(corpus, self._changed, strings_are_texts=strings_are_texts)

    def input_files(self, sources: Sequence[AnySource]) -> list[str]:
        """Returns the paths of the sources and of any lists, which no output may overwrite."""
        return self._lists + paths_among(*(source.path for source in sources))

    def reading(
        self,
        remembered: Reading | None = None,
        sources: Sequence[AnySource] = (),
        known_words: Container[str] = (),
        **fixed: Any,
    ) -> ReadingJob:
        """Returns the options to read a corpus with: the given ones, and those that are inherited.

        Args:
            remembered: A model's stored options, from which the options that were not given are
                inherited. The column settings are inherited only if the corpus has those columns.
            sources: The sources of the corpus.
            known_words: The vocabulary of the model for which the corpus is read.
            fixed: The fields of `ReadingJob` that the command itself sets.

        Raises:
            SettingsError: An option lacks another option that it needs.
            W2VError: The `phrases` file is unreadable or malformed.
        """
        reading = self._reading(remembered, sources, known_words, **fixed)
        for name in FOR_TABLES:
            if name in self._changed and not reading.field:
                raise SettingsError(f"`{name}` is for a table; give `field`, `graph` or `features`")
        return reading

    def reads_by_file(
        self, remembered: Reading, sources: Sequence[AnySource], documents: str | None
    ) -> bool:
        """Returns whether each file is one document, instead of each line or record.

        If `documents` is None, the answer is True only for a folder or an archive of plain text.

        Raises:
            SettingsError: `documents` is 'files', but the sources are not files of plain text.
        """
        files = [source for source in sources if isinstance(source, Source)]
        obstacle = ""
        if self.reading(remembered, sources).field:
            obstacle = "in a table each record is a document"
        elif len(files) < len(sources):
            obstacle = "this corpus is in memory"
        elif "paragraphs" in self._changed:
            obstacle = "`paragraphs` makes each paragraph a document"
        if documents is None:
            return not obstacle and any(f.in_folder or is_archive(f.path) for f in files)
        if checks.choice("documents", documents, DOCUMENTS) == "files" and obstacle:
            raise SettingsError(f"`documents='files'` needs files of plain text, but {obstacle}")
        return documents == "files"

    def _reading(
        self,
        remembered: Reading | None,
        sources: Sequence[AnySource],
        known_words: Container[str],
        **fixed: Any,
    ) -> ReadingJob:
        remembered = remembered or Reading()
        values = self._inherited(remembered, sources)
        if remembered.is_wrapped and "paragraphs" not in self.given:
            values["paragraphs"] = values["is_wrapped"] = not fixed.get("by_record")
        if "order_by" in self.given:
            values["keeps_order"] = self.given["order_by"] is None
        elif "group_by" in values:
            values["keeps_order"] = remembered.keeps_order
        values |= {"leeway": Leeway(frozenset(self.given), self._tell)} | self.given | fixed
        if "phrases" in self.given:
            values["phrases"] = phrase_table.read(os.fspath(values["phrases"]), self.decoding)
        reading = ReadingJob(
            self.decoding, known_words=known_words, is_remembered=remembered.is_remembered, **values
        )
        checks.needs("language", "language" in self.given, "lowercase", reading.lowercase)
        checks.needs("order_by", "order_by" in self.given, "group_by", reading.group_by)
        return reading

    def _table_kind(
        self, sources: Sequence[AnySource], field: str, columns: Sequence[str] = ()
    ) -> str | None:
        """Returns the kind of table in the sources, to see if a model's column settings apply.

        The result is "named" for a format that always names its fields, such as Parquet,
        "delimited" for CSV or TSV, and None if the sources are not such a table.
        """
        how = Reading(self.decoding, field=field, include=self.given.get("include", ()))
        return table_kind(sources, field, replace(how, columns=tuple(columns)))

    def edge_reading(
        self, remembered: Reading | None, known_words: Container[str] = ()
    ) -> ReadingJob:
        """Returns the options to read an edge list with. The parameters are those of `reading`.

        Raises:
            SettingsError: An option was given that does not apply to an edge list.
        """
        if unfit := [name for name in self._changed if name not in FOR_GRAPHS]:
            raise SettingsError(
                f"`{unfit[0]}` cannot be combined with `graph`, which reads an edge's nodes from "
                "a line's first two fields, or from the columns that `ends` names"
            )
        stored = (remembered or Reading()).stored()
        kept = {name: value for name, value in stored.items() if name in FOR_GRAPHS}
        return self._reading(Reading(**kept), (), known_words)

    def _inherited(self, remembered: Reading, sources: Sequence[AnySource]) -> dict[str, Any]:
        """Returns a model's stored options, except any that do not suit this corpus or call."""
        stored = remembered.stored()
        replaced = []
        if "separator" in self.given or "tokenize" in self.given:
            replaced += ["separator", "tokenize"]
        has_new_separator = "separator" in self.given and "separator" not in stored
        if "field" in self.given or has_new_separator or not remembered.field:
            replaced += LAYOUT
        elif "columns" not in self.given:
            kind = self._table_kind(sources, remembered.fields[0], remembered.columns)
            replaced += {"named": ["columns"], "delimited": [], None: LAYOUT}[kind]
        if (order_by := self.given.get("order_by", remembered.order_by)) != remembered.order_by:
            replaced += ["order_format"] if order_by else ["order_format", "session_gap"]
        if any(isinstance(source, Column) for source in sources):  # A cell is one sentence.
            replaced.append("paragraphs")
        return {name: value for name, value in stored.items() if name not in replaced}
