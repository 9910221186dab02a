"""What the reader asks of any kind of source."""

from collections.abc import Iterator
from typing import Protocol

from w2vcli.settings import Decoding

GAP = "\0"


class Tokens(bytes):
    """UTF-8 that is already cut: only a GAP or a line feed ends a token."""


class AnySource(Protocol):
    @property
    def name(self) -> str:
        """For messages."""

    @property
    def path(self) -> str | None:
        """The file that it reads, which no output may replace."""

    @property
    def ends_midline(self) -> bool:
        """Whether its last line goes on in another rank's share."""

    def read(self, decoding: Decoding) -> Iterator[str | Tokens]:
        """Text that may be cut anywhere, or else runs of whole tokens."""
