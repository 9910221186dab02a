"""Creates and renders matplotlib figures without a display.

Labels are drawn literally, and are never parsed as mathtext or TeX.
"""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from w2vcli.errors import import_extra

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STYLE = {
    "text.parse_math": False,  # A word such as $x$ is not a formula.
    "text.usetex": False,
    "svg.fonttype": "none",  # Text is not turned into outlines, so the viewer picks the font.
    "svg.hashsalt": "w2vcli",  # With fixed ids, the same picture gives the same bytes.
    "pdf.fonttype": 42,  # This means TrueType. Publishers refuse the default, Type 3.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
CONTROL_COLOUR = "#999999"


_DRAWING = threading.RLock()  # matplotlib's style is global, so threads must take turns.


@contextmanager
def styled() -> Iterator[None]:
    """Applies STYLE inside a `with` block or a decorated function, and then restores the old style.

    So the calling program's own plots are not affected.

    Raises:
        W2VError: matplotlib is not installed.
    """
    with _DRAWING, import_extra("matplotlib", "plot").rc_context(STYLE):
        yield


@styled()
def new_figure(width: float, height: float) -> "Figure":
    """Returns an empty figure that pyplot does not manage. The width and height are in inches."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    return FigureCanvasAgg(Figure((width, height), layout="constrained")).figure


@styled()
def render(figure: "Figure", format: str) -> bytes:
    """Returns the figure as the bytes of an image file, in a format such as "svg" or "png"."""
    image = io.BytesIO()
    figure.savefig(image, format=format, dpi=150, metadata=UNDATED.get(format))
    return image.getvalue()
