"""The word list of `export(words=...)`.

Some formats, such as .npy, have no keys: their users identify a row by its number. In such a file,
row n must be the vector of line n of the word list.
"""

import os
from collections.abc import Sequence

import numpy as np

from w2vcli.analysis import lookup
from w2vcli.api.shared.arguments import WordList, one_or_many, paths_among
from w2vcli.api.shared.progress import Status
from w2vcli.config.reading import Decoding
from w2vcli.errors import W2VError
from w2vcli.files.inputs import excerpt, name_of, read_lines
from w2vcli.formats.save import Output
from w2vcli.formats.testsets import is_comment
from w2vcli.model.vectors import Vectors
from w2vcli.model.vocabulary import as_word


class Listed:
    """A word list, matched against a vocabulary.

    Attributes:
        vectors: The vectors of the listed words that were found, in list order and without repeats.
    """

    def __init__(
        self,
        source: Vectors,
        words: WordList,
        decoding: Decoding,
        case_sensitive: bool,
        status: Status,
    ) -> None:
        """Reads `words`, a list or a file's path, and looks each word up in `source`.

        Raises:
            W2VError: The list is empty, or none of its words has a vector.
        """
        if isinstance(words, str | os.PathLike):
            numbered = dict(read_lines(os.fspath(words), decoding))
            self._lines = [numbered.get(n, "") for n in range(1, max(numbered, default=0) + 1)]
            wanted = [line for line in numbered.values() if not is_comment(line, source.index)]
        else:
            self._lines = wanted = list(map(as_word, one_or_many(words)))
        self._name = name_of(next(iter(paths_among(words)), "the list"))
        if not wanted:
            raise W2VError(f"{self._name} holds no words")
        self._forms = lookup.find_list(source, wanted, self._name, status.line, case_sensitive)
        self.vectors = source.of_words(list(dict.fromkeys(self._forms.values())))

    def refuse_shifted_rows(self, outputs: Sequence[Output]) -> None:
        """Raises W2VError if an output has no keys and some line would get no row.

        A blank line, a comment, an unknown word or a repeated word would shift all later rows.
        """
        keyless = [output.path for output in outputs if output.traits.is_keyless]
        if keyless and len(self.vectors) < len(self._lines):
            forms = enumerate(map(self._forms.get, self._lines))
            row = next(row for row, form in forms if self.vectors.index.get(form or "") != row)
            raise W2VError(
                f"{self._name}, line {row + 1}: {excerpt(self._lines[row])} has no vector of its "
                "own (it is unknown, repeated, blank or a comment), so the rows of "
                f"{keyless[0]} would not match the lines; use `missing='zeros'` for a row for each "
                "line, or `missing='skip'`"
            )

    def by_line(self, vectors: Vectors, outputs: Sequence[Output]) -> Vectors:
        """Returns one row for each line of the list, with zeros for a line that has no vector.

        Args:
            vectors: The vectors of the found words, after any transformations.
            outputs: The files that the result will be written to.

        Raises:
            W2VError: A line is blank or repeated, and an output uses the lines as its keys.
        """
        has_keys = any(not output.traits.is_keyless for output in outputs)
        if has_keys and len(set(filter(None, self._lines))) < len(self._lines):
            raise W2VError(
                f"{self._name} has a blank or repeated line, which cannot be a word of the output; "
                "remove it, or write a .npy or .safetensors"
            )
        rows = np.array([vectors.index.get(self._forms.get(line, ""), -1) for line in self._lines])
        matrix = np.where(rows[:, None] < 0, np.float32(0), vectors.matrix[rows])
        counts = None if vectors.counts is None else np.where(rows < 0, 0, vectors.counts[rows])
        return Vectors(self._lines, matrix, counts, None, vectors.name, vectors.reading)
