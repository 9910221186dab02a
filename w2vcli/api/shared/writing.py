"""Checks and writes the reports, pictures and vectors of the commands other than `train`."""

from collections.abc import Callable, Sequence

from w2vcli.api.shared.arguments import output_path, paths_among
from w2vcli.api.shared.progress import Status
from w2vcli.errors import import_extra
from w2vcli.files.outputs import check_outputs, write_file
from w2vcli.formats.save import Output, save_all
from w2vcli.model.vectors import Vectors


def checked_drawing(name: str, given: object, inputs: Sequence[str]) -> str | None:
    """Checks the output path of an HTML report or a picture before any work is done.

    Args:
        name: The parameter's name, for error messages.
        given: The argument's value.
        inputs: The command's input files, which the output must not replace.

    Returns:
        The path, or None if no output was requested.

    Raises:
        W2VError: The path is invalid or cannot be written, or matplotlib is not installed.
    """
    if path := output_path(name, given):
        check_outputs(paths_among(path), inputs)
        import_extra("matplotlib", "plot")
    return path


def write_drawing(path: str | None, draw: Callable[[], bytes], status: Status) -> None:
    """Writes the bytes that `draw` returns to `path`. Without a path, `draw` is not called."""
    status.clear()
    if path:
        write_file(path, [draw()])
        status.line(f"wrote {path}")


def write_vectors(outputs: Sequence[Output], vectors: Vectors, status: Status) -> None:
    """Writes the vectors to each output, and reports each written file through `status`."""

    def report(output: Output) -> None:
        status.line(f"wrote {output.path}: {len(vectors):,} x {vectors.size}, {output.format}")

    if outputs:
        status.update(f"writing {len(vectors):,} vectors")
    save_all(outputs, vectors, report)
    status.clear()
