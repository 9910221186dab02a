"""Makes figures without a display, in which a word is never taken for markup."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from w2vcli.errors import import_extra

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STYLE = {
    "text.parse_math": False,  # a word such as $x$ is not a formula
    "text.usetex": False,
    "svg.fonttype": "none",  # text stays text, and the viewer picks the font
    "svg.hashsalt": "w2vcli",  # the same picture gives the same bytes
    "pdf.fonttype": 42,  # TrueType: publishers refuse the default, Type 3
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
CONTROL_COLOUR = "#999999"


_DRAWING = threading.RLock()  # matplotlib has one style for the whole process


@contextmanager
def styled() -> Iterator[None]:
    """Applies our style for a while, so that the caller's own plots keep theirs."""
    with _DRAWING, import_extra("matplotlib", "plot").rc_context(STYLE):
        yield


@styled()
def new_figure(width: float, height: float) -> "Figure":
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    return FigureCanvasAgg(Figure((width, height), layout="constrained")).figure


@styled()
def render(figure: "Figure", format: str) -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format=format, dpi=150, metadata=UNDATED.get(format))
    return image.getvalue()
