"""The structure of a document. All of its text is plain: the renderers escape it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from reportlab.graphics.shapes import Drawing

INK, MUTED, RULE, BLUE, ORANGE, AMBER, GREY = (
    "#17202e",
    "#5a6577",
    "#dde2ea",
    "#0b6bcb",
    "#c2540a",
    "#f4b740",
    "#a9b3c1",
)
Tone = Literal["good", "warning"]


@dataclass(frozen=True)
class Heading:
    kind: ClassVar[str] = "heading"
    text: str


@dataclass(frozen=True)
class Text:
    kind: ClassVar[str] = "text"
    text: str


@dataclass(frozen=True)
class Notice:
    """Sentences that must not be missed."""

    kind: ClassVar[str] = "notice"
    lead: str
    lines: Sequence[str] = ()
    tone: Tone = "warning"


@dataclass(frozen=True)
class Facts:
    """Labels, each with its value."""

    kind: ClassVar[str] = "facts"
    rows: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class SheetColumn:
    title: str
    width: float = 1.0
    figures: bool = True
    """Figures are set to the right."""


@dataclass(frozen=True)
class Grid:
    kind: ClassVar[str] = "grid"
    columns: Sequence[SheetColumn]
    rows: Sequence[Sequence[str]]
    caption: str = ""


@dataclass(frozen=True)
class Chart:
    kind: ClassVar[str] = "chart"
    drawing: Drawing
    caption: str


Block = Heading | Text | Notice | Facts | Grid | Chart


@dataclass(frozen=True)
class Sheet:
    title: str
    subtitle: str
    footer: str
    blocks: Sequence[Block]


def words(title: str, width: float = 2.0) -> SheetColumn:
    return SheetColumn(title, width, figures=False)
