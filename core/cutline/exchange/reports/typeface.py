"""The typeface of PDFs, and how text reaches it safely."""

import unicodedata
from contextlib import suppress
from functools import cache
from xml.sax.saxutils import escape

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFError, TTFont

REGULAR, BOLD = "Cutline", "Cutline-Bold"

_SYSTEM = (
    ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"),
    ("arial.ttf", "arialbd.ttf"),
    ("Arial.ttf", "Arial Bold.ttf"),
)
"""Of Linux, Windows and macOS. Each has Greek and Cyrillic, which ReportLab's own Vera lacks."""


@cache
def register() -> frozenset[int]:
    """Register the typeface, and return the characters that it can draw."""
    fonts = [TTFont(REGULAR, "Vera.ttf"), TTFont(BOLD, "VeraBd.ttf")]
    for regular, bold in _SYSTEM:
        with suppress(TTFError):
            fonts = [TTFont(REGULAR, regular), TTFont(BOLD, bold)]
            break
    for font in fonts:
        pdfmetrics.registerFont(font)
    return frozenset(fonts[0].face.charToGlyph) & frozenset(fonts[1].face.charToGlyph)


def markup(text: str) -> str:
    """Plain text as a paragraph's markup.

    A character that cannot be drawn, or that runs right to left and would be drawn backwards,
    is spelt as its code point. Two people's names then never print as the same row of boxes.
    """
    known = register()

    def drawn(character: str) -> str:
        backwards = unicodedata.bidirectional(character) in ("R", "AL", "RLO", "RLE")
        fits = character in "\n\t" or (ord(character) in known and not backwards)
        return character if fits else f"[U+{ord(character):04X}]"

    if not (text.isascii() and text.isprintable()):
        text = "".join(map(drawn, unicodedata.normalize("NFC", text)))
    return escape(text).replace("\n", "<br/>")
