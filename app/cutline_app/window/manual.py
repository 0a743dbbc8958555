"""The manual, as F1 shows it."""

import re
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QFontDatabase,
    QImage,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextTable,
)
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

import cutline_resources
from cutline_app.theme import colours
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import text_box
from cutline_app.widgets.layouts import column, row

FOLDER = Path(cutline_resources.__file__).parent / "manual"
_IMAGE_WIDTH = 680


def read_pages() -> dict[str, str]:
    """Each page's Markdown by name, in the order in which the index mentions them."""
    pages = {path.stem: path.read_text(encoding="utf-8") for path in sorted(FOLDER.glob("*.md"))}
    order = ["index", *re.findall(r"\]\(([\w-]+)\.md", pages["index"]), *pages]
    return {name: pages[name] for name in order if name in pages}


class Page(QTextBrowser):
    """Markdown with room to breathe, which Qt's defaults lack."""

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Manual page")
        self.document().setDocumentMargin(20)

    def show_markdown(self, text: str) -> None:
        self.setMarkdown(text)
        block = self.document().begin()
        while block.isValid():
            _space_out(block)
            block = block.next()
        for frame in self.document().rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                style = frame.format()
                style.setBorderCollapse(True)
                style.setBorderBrush(QColor(colours().border))
                style.setCellPadding(6)
                style.setTopMargin(6)
                style.setBottomMargin(10)
                frame.setFormat(style)

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return None
        image = QImage(str(FOLDER / QUrl(name).path()))
        ratio = self.devicePixelRatioF()
        if image.width() > _IMAGE_WIDTH:
            smooth = Qt.TransformationMode.SmoothTransformation
            image = image.scaledToWidth(round(_IMAGE_WIDTH * ratio), smooth)
            image.setDevicePixelRatio(ratio)
        return image


def _space_out(block: QTextBlock) -> None:
    cursor, style = QTextCursor(block), block.blockFormat()
    if style.hasProperty(QTextFormat.Property.BlockCodeFence):
        style.setBackground(QColor(colours().hover))
        style.setTopMargin(0)
        style.setBottomMargin(0)
    elif cursor.currentTable() is None:
        style.setTopMargin(20 if style.headingLevel() > 1 else 3 if block.textList() else 8)
        style.setBottomMargin(3 if block.textList() else 8)
    cursor.setBlockFormat(style)
    code = QTextCharFormat()
    code.setFontFamilies([QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()])
    code.setProperty(QTextFormat.Property.FontPixelSize, 12)
    for span in block.textFormats():
        if span.format.fontFixedPitch() or style.hasProperty(QTextFormat.Property.BlockCodeFence):
            cursor.setPosition(block.position() + span.start)
            cursor.setPosition(cursor.position() + span.length, QTextCursor.MoveMode.KeepAnchor)
            cursor.mergeCharFormat(code)


class Manual(QDialog):
    """A list of pages that can be searched, beside the page that is open."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Cutline manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1060, 680)
        self._pages = read_pages()
        self._names = list(self._pages)
        self.search = text_box("Search the manual", placeholder="Search the manual")
        self.contents = QListWidget(wordWrap=True)
        self.contents.setAccessibleName("Pages")
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.addItems([text.split("\n")[0].lstrip("# ") for text in self._pages.values()])
        self.page = Page()
        side = Card("", self.contents)
        side.setFixedWidth(250)
        layout = row(column(self.search, side), (self.page, 1), parent=self)
        layout.setContentsMargins(14, 14, 14, 14)
        self.search.textChanged.connect(self._filter)
        self.contents.currentRowChanged.connect(self._show_row)
        self.page.anchorClicked.connect(self._follow)

    def show_page(self, name: str) -> None:
        self.contents.setCurrentRow(self._names.index(name) if name in self._names else 0)

    def _show_row(self, position: int) -> None:
        self.page.show_markdown(self._pages[self._names[position]])
        self.page.find(self.search.text())

    def _follow(self, link: QUrl) -> None:
        if link.isRelative() and link.path():
            self.show_page(Path(link.path()).stem)

    def _filter(self, wanted: str) -> None:
        found = [wanted.casefold() in text.casefold() for text in self._pages.values()]
        for position, is_found in enumerate(found):
            self.contents.setRowHidden(position, not is_found)
        if any(found) and not found[self.contents.currentRow()]:
            self.contents.setCurrentRow(found.index(True))
        self.page.moveCursor(QTextCursor.MoveOperation.Start)
        self.page.find(wanted)
