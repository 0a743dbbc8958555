"""The manual, as F1 shows it."""

import re
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path
from string import Template

from markdown_it import MarkdownIt
from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QFontDatabase, QImage, QTextCursor, QTextDocument
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

import cutline_resources
from cutline_app.theme import FOLDER as THEMES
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


def anchor_of(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


class ManualPage(QTextBrowser):
    """One page. It goes through HTML because Qt's own Markdown cannot be styled."""

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Manual page")
        self.document().setDocumentMargin(20)

    def show_markdown(self, text: str) -> None:
        markdown = MarkdownIt("js-default")
        tokens = markdown.parse(text)
        for token, following in pairwise(tokens):
            if token.type == "heading_open":
                token.attrSet("id", anchor_of(following.content))
        page = markdown.renderer.render(tokens, markdown.options, {})
        fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        sheet = Template((THEMES / "manual.css").read_text(encoding="utf-8"))
        self.document().setDefaultStyleSheet(sheet.substitute(asdict(colours()), fixed=fixed))
        # Qt pads nothing but a table's cells.
        page = page.replace("<pre>", '<table width="100%"><tr><td class="code"><pre>')
        # A paragraph's line spacing would also apply to the height of its picture.
        page = page.replace("<p><img", '<p class="picture"><img')
        self.setHtml(page.replace("\n</code></pre>", "</code></pre></td></tr></table>"))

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


class Manual(QDialog):
    """A list of pages that can be searched, beside the page that is open."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Cutline manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(QSize(1100, 760).boundedTo(parent.size() - QSize(40, 40)))
        self._pages = read_pages()
        self._names = list(self._pages)
        self.search = text_box("Search the manual", placeholder="Search the manual")
        self.contents = QListWidget()
        self.contents.setAccessibleName("Pages")
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.addItems([text.split("\n")[0].lstrip("# ") for text in self._pages.values()])
        self.page = ManualPage()
        side = Card("", self.contents)
        side.setFixedWidth(284)
        layout = row(column(self.search, side), (self.page, 1), parent=self)
        layout.setContentsMargins(14, 14, 14, 14)
        self.search.textChanged.connect(self._filter)
        self.contents.currentRowChanged.connect(self.redraw)
        self.page.anchorClicked.connect(self._follow)

    def show_page(self, place: str) -> None:
        """A page's name, and perhaps `#` and a heading."""
        name, _, heading = place.partition("#")
        self.contents.setCurrentRow(self._names.index(name) if name in self._names else 0)
        self.page.scrollToAnchor(heading)

    def redraw(self) -> None:
        self.page.show_markdown(self._pages[self._names[self.contents.currentRow()]])
        self.page.find(self.search.text())

    def _follow(self, link: QUrl) -> None:
        if link.isRelative():
            if link.path():
                self.show_page(Path(link.path()).stem)
            self.page.scrollToAnchor(link.fragment())

    def _filter(self, wanted: str) -> None:
        found = [wanted.casefold() in text.casefold() for text in self._pages.values()]
        for position, is_found in enumerate(found):
            self.contents.setRowHidden(position, not is_found)
        if any(found) and not found[self.contents.currentRow()]:
            self.contents.setCurrentRow(found.index(True))
        self.page.moveCursor(QTextCursor.MoveOperation.Start)
        self.page.find(wanted)
