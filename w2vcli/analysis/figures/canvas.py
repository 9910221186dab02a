"""Figures without a display, in which any text is plain text."""

import io
from typing import TYPE_CHECKING

from w2vcli.errors import import_extra

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STYLE = {
    "text.parse_math": False,  # a word such as $x$ is not a formula
    "text.usetex": False,
    "svg.fonttype": "none",  # text stays text, and the viewer picks the font
    "svg.hashsalt": "w2vcli",  # the same picture gives the same bytes
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
CONTROL_COLOUR = "#999999"


def require_matplotlib() -> None:
    import_extra("matplotlib", "plot").rcParams.update(STYLE)


def new_figure(width: float, height: float) -> "Figure":
    require_matplotlib()
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    return FigureCanvasAgg(Figure((width, height), layout="constrained")).figure


def render(figure: "Figure", format: str) -> bytes:
    image = io.BytesIO()
    figure.savefig(
        image, format=format, dpi=150, metadata={"Date": None} if format == "svg" else {}
    )
    return image.getvalue()
