"""The typeface of PDFs, and how text reaches it safely."""

import unicodedata
from contextlib import suppress
from functools import cache
from itertools import groupby
from xml.sax.saxutils import escape

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFError, TTFont

REGULAR, BOLD = "Cutline", "Cutline-Bold"

_SYSTEM = (
    ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"),
    ("arial.ttf", "arialbd.ttf"),
    ("Arial.ttf", "Arial Bold.ttf"),
)
"""Of Linux, Windows and macOS. Each has Greek and Cyrillic, which ReportLab's own Vera lacks."""
_ASIAN = {"STSong-Light": "gbk", "HeiseiMin-W3": "cp932", "HYSMyeongJo-Medium": "cp949"}
"""Chinese, Japanese and Korean faces that PDF readers supply, each with its repertoire."""


@cache
def register() -> frozenset[int]:
    """Register the typeface, and return the characters that it can draw."""
    fonts = [TTFont(REGULAR, "Vera.ttf"), TTFont(BOLD, "VeraBd.ttf")]
    for regular, bold in _SYSTEM:
        with suppress(TTFError):
            fonts = [TTFont(REGULAR, regular), TTFont(BOLD, bold)]
            break
    for font in (*fonts, *map(UnicodeCIDFont, _ASIAN)):
        pdfmetrics.registerFont(font)
    return frozenset(fonts[0].face.charToGlyph) & frozenset(fonts[1].face.charToGlyph)


def markup(text: str) -> str:
    """Plain text as a paragraph's markup.

    A character that cannot be drawn, or that runs right to left and would be drawn backwards,
    is spelt as its code point. Two people's names then never print as the same row of boxes.
    """
    if text.isascii() and text.isprintable():
        return escape(text)
    parts = []
    for face, run in groupby(unicodedata.normalize("NFC", text), _face):
        drawn = escape("".join(c if face else f"[U+{ord(c):04X}]" for c in run))
        parts.append(f'<font face="{face}">{drawn}</font>' if face in _ASIAN else drawn)
    return "".join(parts).replace("\n", "<br/>")


@cache
def _face(character: str) -> str | None:
    """The typeface that draws this character, if one does."""
    if unicodedata.bidirectional(character) in ("R", "AL", "RLO", "RLE"):
        return None
    if character in "\n\t" or ord(character) in register():
        return REGULAR
    wide = unicodedata.east_asian_width(character) in "WF"
    faces = (face for face, codec in _ASIAN.items() if character.encode(codec, "ignore"))
    return next(faces, None) if wide else None
