"""Checks and writes the pages and vectors of the commands other than `train`."""

from collections.abc import Callable, Sequence

from w2vcli.api.shared.arguments import output_path, paths_among
from w2vcli.api.shared.progress import Status
from w2vcli.errors import import_extra
from w2vcli.files.outputs import check_outputs, write_file
from w2vcli.formats.save import Output, save_all
from w2vcli.model.vectors import Vectors


def checked_drawing(name: str, given: object, inputs: Sequence[str]) -> str | None:
    """Returns the path of any page or picture, after checking that it can be drawn and written."""
    if path := output_path(name, given):
        check_outputs(paths_among(path), inputs)
        import_extra("matplotlib", "plot")
    return path


def write_drawing(path: str | None, draw: Callable[[], bytes], status: Status) -> None:
    status.clear()
    if path:
        write_file(path, [draw()])
        status.line(f"wrote {path}")


def write_vectors(outputs: Sequence[Output], vectors: Vectors, status: Status) -> None:
    def report(output: Output) -> None:
        status.line(f"wrote {output.path}: {len(vectors):,} x {vectors.size}, {output.format}")

    if outputs:
        status.update(f"writing {len(vectors):,} vectors")
    save_all(outputs, vectors, report)
    status.clear()
