"""The one matplotlib style, and the one way to save a figure for a journal."""

from __future__ import annotations

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

from equidag.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = ("svg", "pdf", "png")
INK = "#222222"
# Each character is drawn in the first of these that has it. DejaVu Sans comes with matplotlib.
_FONTS = (
    *("Arial", "Liberation Sans", "DejaVu Sans"),
    *("Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS", "WenQuanYi Zen Hei"),
)
_UNDATED: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
_lock = threading.RLock()  # matplotlib's settings and fonts belong to the whole process


@cache
def _style() -> dict[Any, Any]:
    from matplotlib.font_manager import fontManager

    installed = set(fontManager.get_font_names())
    return {
        "font.family": [*(font for font in _FONTS if font in installed), "sans-serif"],
        "font.size": 9,
        "text.parse_math": False,
        "text.usetex": False,
        "text.color": INK,
        "text.hinting": "no_hinting",  # so that text has the same width in every format
        "svg.fonttype": "none",  # text stays editable
        "svg.hashsalt": "equidag",  # the same figure gives the same file
        "pdf.fonttype": 42,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": 0.6,
        "axes.titlesize": 10,
        "axes.titleweight": "bold",
        "axes.titlelocation": "left",
        "axes.titley": 1.0,  # left open, every draw measures all labels to place the title
        "xtick.labelsize": 8,
        "ytick.labelsize": 8,
        "legend.fontsize": 8,
        "legend.frameon": False,
    }


@contextmanager
def styled() -> Iterator[None]:
    """Make a figure, draw on it and call `figure_bytes` inside this block."""
    import matplotlib

    with _lock, matplotlib.rc_context(_style()):
        yield


def canvas(width: float, height: float, **options: Any) -> Figure:
    """A figure of this size in inches."""
    from matplotlib.figure import Figure

    return Figure((width, height), facecolor="white", **options)


def figure_bytes(figure: Figure, format: str) -> bytes:
    if format not in FORMATS:
        raise InputError(f"A figure cannot be saved as “{format}”. Use svg, pdf or png.")
    if engine := figure.get_layout_engine():  # or `savefig` would draw everything twice
        engine.execute(figure)
        figure.set_layout_engine(None)
    buffer = io.BytesIO()
    figure.savefig(buffer, format=format, dpi=300, metadata=_UNDATED[format])
    return buffer.getvalue()
