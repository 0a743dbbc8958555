"""How the columns of the workshop's tables are written, in the window and on the command line."""

from collections.abc import Callable
from functools import partial
from typing import Any

from cutline_app.formatting import count, number, percent


def chance(value: float) -> str:
    """A probability to three figures: `0.564`, `0.00298`, `1.2e-07`. Only 1 is written as 1."""
    if 0.9995 <= value < 1:
        return f"{min(value, 0.999999):.6f}".rstrip("0")
    return f"{value:#.3g}" if value >= 0.0001 else f"{value:.1e}"


def _p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


_SIGNED = partial(number, digits=2, signed=True)

FORMATS: dict[str, Callable[[Any], str]] = {
    **dict.fromkeys(["m", "u", "m before", "u before", "h"], chance),
    **dict.fromkeys(["Weight", "Stream", "Change", "Before", "After", "Mean weight"], _SIGNED),
    **dict.fromkeys(["Pairs", "Matches", "Non-matches"], count),
    "Bits gained": partial(number, digits=3, signed=True),
    "Bits, matches": partial(number, digits=3),
    "Bits, non-matches": partial(number, digits=5),
    "Of entropy": percent,
    "G²": number,
    "p": _p_value,
    "Gap": partial(number, digits=2),
}
