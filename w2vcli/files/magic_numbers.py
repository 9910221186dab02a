"""Recognises files that are not text by their first bytes, so that an error can name their kind."""

import re

from w2vcli.errors import W2VError

_EXTRACT = "save its text as a .txt file"
_UNPACK = "unpack it, and name the files or their folder"
_ARCHIVES = (
    "An archive can be read directly as a corpus, but only if its name ends in .zip or .tar and it "
    "is not inside another archive"
)
_NO_TEXT = "it holds neither text nor vectors. In a folder or archive, choose files with `include`"
_FROM_GENSIM = "if it is a gensim model, load it in gensim and write it with save_word2vec_format"
_FROM_OFFICE = f"{_EXTRACT}, or its table as CSV. {_ARCHIVES}"
_AS_PARQUET = "save it as Parquet, or load it in Python and pass the table"
_AS_VECTORS = "give its words and matrix to w2vcli.from_arrays, or save them as word2vec text"

# Each row has a pattern for a file's first bytes, the kind of file, and advice for the user.
KINDS = (
    (rb"\x80[\x02-\x05]", "a Python pickle, which w2v never opens", _FROM_GENSIM),
    (rb"%PDF-\d\.\d", "a PDF", f"{_EXTRACT}, for example with pdftotext"),
    (rb"\x89PNG\r\n", "a PNG picture", _NO_TEXT),
    (rb"\xff\xd8\xff", "a JPEG picture", _NO_TEXT),
    (rb"GIF8[79]a.[\0-\x08]", "a GIF picture", _NO_TEXT),
    (rb"II\*\0|MM\0\*", "a TIFF picture", _NO_TEXT),
    (rb"RIFF....WEBP", "a WebP picture", _NO_TEXT),
    (rb"PK\x03\x04", "a zip archive, such as a .docx, .xlsx or .npz", _FROM_OFFICE),
    (rb"\xd0\xcf\x11\xe0", "an old Word or Excel file", _EXTRACT),
    (rb".{256}\0ustar", "a tar archive", f"{_UNPACK}. {_ARCHIVES}"),
    (rb"7z\xbc\xaf|Rar!\x1a\x07", "a 7z or RAR archive", _UNPACK),
    (rb"PAR1\x15", "a Parquet table", "for a corpus, name one of its columns with `field`"),
    (rb"ARROW1\0|FEA1\0|\xff{4}..\0\0\x10\0\0\0", "a Feather or Arrow table", _AS_PARQUET),
    (rb"ORC[\0-\x08\x0e-\x1f]|Obj\x01", "an ORC or Avro table", _AS_PARQUET),
    (rb"SQLite format 3\0", "an SQLite database", _EXTRACT),
    (rb"\x93NUMPY", "a NumPy array", "this needs a text file"),
    (rb"MATLAB \d\.\d MAT-file", "a MATLAB file", _AS_VECTORS),
    (rb"\x89HDF\r\n", "an HDF5 file", _AS_VECTORS),
    (rb"\xba\x16\x4f\x2f", "a fastText model", "this needs a text file"),
    (
        rb"(..\0\0){6}[\1-\3]\0\0\0[\1-\3]\0\0\0",
        "a fastText model from before May 2017, which w2v cannot read",
        "use the .vec file that came with it",
    ),
    (rb'....\0\0\0\0\{"', "a model (.w2v or safetensors)", "this needs a text file"),
)


def refuse_other_kinds(head: bytes, name: str) -> None:
    """Raises W2VError if `head`, the start of the file `name`, matches a binary format in KINDS."""
    for magic, kind, fix in KINDS:
        if re.match(magic, head, re.DOTALL):
            raise W2VError(f"{name} is {kind}; {fix}")
