"""A sheet as an A4 PDF."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from reportlab.lib.colors import HexColor
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    CondPageBreak,
    Flowable,
    KeepTogether,
    Paragraph,
    SimpleDocTemplate,
    Table,
)

from cutline.progress import Progress
from cutline.reports import sheet as parts
from cutline.reports.typeface import BOLD, REGULAR, markup, register

MARGIN = 50
WIDTH = A4[0] - 2 * MARGIN - 12
"""Inside the frame's own padding."""
SHORT = 12
"""A table of no more rows stays on one page with its caption."""
ROWS_AT_ONCE = 400
"""Splitting a table over pages takes time that grows with the square of its length."""

INK, MUTED, RULE = map(HexColor, (parts.INK, parts.MUTED, parts.RULE))
TONES = {"good": ("#e6f5ec", "#1a7f45"), "warning": ("#fff6df", "#d99a12")}

BODY = ParagraphStyle("body", fontName=REGULAR, fontSize=8.5, leading=12.5, textColor=INK)
TITLE = ParagraphStyle("title", BODY, fontName=BOLD, fontSize=19, leading=26)
SUBTITLE = ParagraphStyle("subtitle", BODY, textColor=MUTED, spaceAfter=10)
HEADING = ParagraphStyle(
    "heading", BODY, fontName=BOLD, fontSize=11, leading=15, spaceBefore=9, spaceAfter=4
)
TEXT = ParagraphStyle("text", BODY, spaceAfter=6)
LEAD = ParagraphStyle("lead", BODY, fontName=BOLD)
CELL = ParagraphStyle("cell", BODY, fontSize=7.8, leading=10.5)
LABEL = ParagraphStyle("label", CELL, textColor=MUTED)
CAPTION = ParagraphStyle("caption", LABEL, spaceAfter=9)
FIGURE = ParagraphStyle("figure", CELL, alignment=TA_RIGHT)
FIGURE_LABEL = ParagraphStyle("figure label", LABEL, alignment=TA_RIGHT)

_LINES = [
    ("VALIGN", (0, 0), (-1, -1), "TOP"),
    ("LINEBELOW", (0, 0), (-1, -1), 0.4, RULE),
    ("LEFTPADDING", (0, 0), (0, -1), 0),
    ("RIGHTPADDING", (-1, 0), (-1, -1), 0),
    ("TOPPADDING", (0, 0), (-1, -1), 2),
    ("BOTTOMPADDING", (0, 0), (-1, -1), 2),
]


def write_pdf(sheet: parts.Sheet, path: Path, progress: Progress) -> None:
    register()
    story = [_text(sheet.title, TITLE), _text(sheet.subtitle, SUBTITLE)]
    for block, following in zip_longest(sheet.blocks, sheet.blocks[1:]):
        if isinstance(block, parts.Heading):
            # A heading needs room for the start of what it heads, or all of a short table.
            rows = len(following.rows) if isinstance(following, parts.Grid) else 0
            story.append(CondPageBreak(90 + 15 * min(rows, SHORT)))
        for flowable in _flowables(block):
            progress("Laying out the pages", 0)
            story.append(flowable)
    total = len(story)

    def foot(canvas: Canvas, document: SimpleDocTemplate) -> None:
        progress("Laying out the pages", max(1 - len(story) / total, 0))
        canvas.setFont(REGULAR, 6.5)
        canvas.setFillColor(MUTED)
        canvas.drawString(MARGIN + 6, 30, sheet.footer)
        canvas.drawRightString(A4[0] - MARGIN - 6, 30, f"Page {document.page}")

    margins = dict.fromkeys(("leftMargin", "rightMargin", "topMargin", "bottomMargin"), MARGIN)
    document = SimpleDocTemplate(
        str(path), pagesize=A4, title=sheet.title, author="", creator="Cutline", **margins
    )
    document.build(story, onFirstPage=foot, onLaterPages=foot)


def _text(text: str, style: ParagraphStyle) -> Paragraph:
    return Paragraph(markup(text), style)


def _table(cells: Sequence[Sequence[object]], shares: Sequence[float], **options: object) -> Table:
    widths = [WIDTH * share / sum(shares) for share in shares]
    # A cell may hold a reason that is longer than a page.
    return Table(cells, widths, splitInRow=1, spaceAfter=7, **options)


def _flowables(block: parts.Block) -> Iterator[Flowable]:
    match block:
        case parts.Heading():
            yield _text(block.text, HEADING)
        case parts.Text():
            yield _text(block.text, TEXT)
        case parts.Notice():
            fill, edge = map(HexColor, TONES[block.tone])
            lines = [_text(block.lead, LEAD), *(_text(line, BODY) for line in block.lines)]
            style = [
                ("BACKGROUND", (0, 0), (-1, -1), fill),
                ("LINEBEFORE", (0, 0), (0, -1), 2.5, edge),
                ("LEFTPADDING", (0, 0), (-1, -1), 10),
                ("TOPPADDING", (0, 0), (-1, -1), 6),
                ("BOTTOMPADDING", (0, 0), (-1, -1), 6),
            ]
            yield _table([[lines]], [1], style=style)
        case parts.Facts():
            cells = [[_text(label, LABEL), _text(value, CELL)] for label, value in block.rows]
            yield _table(cells, [1, 3], style=_LINES)
        case parts.Grid():
            pieces = _grid(block)
            yield from [KeepTogether(list(pieces))] if len(block.rows) <= SHORT else pieces
        case parts.Chart():
            yield KeepTogether([block.drawing, _text(block.caption, CAPTION)])


def _grid(grid: parts.Grid) -> Iterator[Flowable]:
    styles = [FIGURE if column.figures else CELL for column in grid.columns]
    for start in range(0, max(len(grid.rows), 1), ROWS_AT_ONCE):
        header = [_text(c.title, FIGURE_LABEL if c.figures else LABEL) for c in grid.columns]
        body = [list(map(_text, row, styles)) for row in grid.rows[start : start + ROWS_AT_ONCE]]
        style = [*_LINES, ("LINEBELOW", (0, 0), (-1, 0), 0.7, MUTED)]
        yield _table([header, *body], [c.width for c in grid.columns], style=style, repeatRows=1)
    if grid.caption:
        yield _text(grid.caption, CAPTION)
