"""Asking where an export goes, and writing it in the background."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from cutline.exports.exports import Receipt
from cutline.releases.export import Export, Options, ReleaseForm
from cutline_app.session import Session
from cutline_app.widgets.dialogs import choose_save_path

_TITLES = {".xlsx": "Excel", ".jsonl": "JSON Lines", ".parquet": "Parquet"}
_TITLES |= {".dta": "Stata", ".sav": "SPSS"}


def format_options(export: Export | ReleaseForm) -> dict[str, str]:
    return {f"{_TITLES.get(end, end[1:].upper())} ({end})": end for end in export.formats}


def save(
    session: Session,
    parent: QWidget,
    export: Export | ReleaseForm,
    suffix: str,
    options: Options,
    on_done: Callable[[Receipt], object] | None = None,
) -> None:
    name = f"{export.name}{'-draft' if options.draft else ''}{suffix}"
    path = choose_save_path(parent, f"Export: {export.title}", name, f"{export.title} (*{suffix})")
    if path is None:
        return
    # The user agreed to replace this file, and so what was written beside it, but no other.
    exports, options = session.project.exports, replace(options, overwrite=path.exists())
    session.run_task(
        lambda progress: exports.write(export.name, path, options, progress),
        on_done or (lambda receipt: session.notify(receipt.sentence())),
        "Exporting",
    )
