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

CONFLICTS = {
    ("separator", "tokenize"): "both say where tokens end",
    ("group_by", "tokenize"): "an event is one token",
    ("group_by", "separator"): "an event is one token",
    ("field", "paragraphs"): "a record is one sentence",
}

LAYOUT = list(options_of(Reading, "layout"))
FOR_TABLES = ("header", "skip_bad_rows")
FOR_GRAPHS = ("lowercase", "language", "unicode", "separator", "include", *FOR_TABLES)


class CorpusOptions:
    """The corpus options among a call's keywords. They are checked before the corpus is read."""

    def __init__(
        self, keywords: Mapping[str, Any], tell: Callable[[str], None] = lambda choice: None
    ) -> None:
        """`tell` reports what is chosen from the start of the corpus."""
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
                raise SettingsError(f"give `{first}` or `{second}`, as {reason}")

    def sources(self, corpus: Corpus, *, strings_are_texts: bool = False) -> Sequence[AnySource]:
        return sources_of(corpus, self._changed, strings_are_texts=strings_are_texts)

    def input_files(self, sources: Sequence[AnySource]) -> list[str]:
        """Returns the files that are read for these sources, which no output may replace."""
        return self._lists + paths_among(*(source.path for source in sources))

    def reading(
        self,
        remembered: Reading | None = None,
        sources: Sequence[AnySource] = (),
        known_words: Container[str] = (),
        **fixed: Any,
    ) -> ReadingJob:
        """Builds the Reading. Options that were not given come from the `remembered` one.

        `fixed` has the fields that the command itself sets.
        """
        reading = self._reading(remembered, sources, known_words, **fixed)
        for name in FOR_TABLES:
            if name in self._changed and not reading.field:
                raise SettingsError(f"`{name}` is for a table; give `field`, `graph` or `features`")
        return reading

    def reads_by_file(
        self, remembered: Reading, sources: Sequence[AnySource], documents: str | None
    ) -> bool:
        """Returns whether each file is one document. That is the default for folders of text.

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
        """Tells whether the sources are tables with a field, or the columns, that a model names."""
        how = Reading(self.decoding, field=field, include=self.given.get("include", ()))
        return table_kind(sources, field, replace(how, columns=tuple(columns)))

    def edge_reading(
        self, remembered: Reading | None, known_words: Container[str] = ()
    ) -> ReadingJob:
        """Builds the Reading for a list of edges, to which only some of the options apply."""
        if unfit := [name for name in self._changed if name not in FOR_GRAPHS]:
            raise SettingsError(
                f"`{unfit[0]}` cannot be combined with `graph`, which reads a line's first two "
                "fields, or the columns that `ends` names"
            )
        stored = (remembered or Reading()).stored()
        kept = {name: value for name, value in stored.items() if name in FOR_GRAPHS}
        return self._reading(Reading(**kept), (), known_words)

    def _inherited(self, remembered: Reading, sources: Sequence[AnySource]) -> dict[str, Any]:
        """Returns the remembered options that suit these sources and the given options."""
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
