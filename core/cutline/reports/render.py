"""Writing a sheet in the format that its file's extension names."""

import base64
from importlib.resources import files
from pathlib import Path

import jinja2
from reportlab.graphics import renderSVG
from reportlab.graphics.shapes import Drawing

from cutline.progress import Progress
from cutline.reports.pdf import write_pdf
from cutline.reports.sheet import Sheet


def render(sheet: Sheet, path: Path, progress: Progress) -> None:
    if path.suffix.lower() == ".pdf":
        write_pdf(sheet, path, progress)
        return
    source = (files("cutline_resources") / "reports" / "sheet.html").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    template.stream(sheet=sheet, picture=_picture).dump(str(path), encoding="utf-8")


def _picture(drawing: Drawing) -> str:
    """A chart inside the page, so that the report is one file and fetches nothing."""
    # ReportLab leaves lines with SVG's default fill, which is black.
    svg = renderSVG.drawToString(drawing).replace("<svg ", '<svg fill="none" ', 1).encode()
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
