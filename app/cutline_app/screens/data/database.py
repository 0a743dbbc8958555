"""The dialog that asks for a database's table or query."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from cutline.errors import InputError
from cutline.records.database import Query
from cutline_app.widgets.controls import text_box
from cutline_app.widgets.dialogs import FormDialog


def ask_for_query(
    parent: QWidget, on_done: Callable[[Query], object], earlier: Sequence[object]
) -> None:
    """It starts from the last query among the `earlier` sources, to correct it or add another."""
    intro = "Cutline copies the rows into the project. It keeps neither the address nor the login."
    dialog = FormDialog(parent, "Read from a database", intro, "Read")
    address = dialog.add(
        "Address", text_box("", "", "postgresql://user@host/name or a SQLite file")
    )
    password = dialog.add("Password", text_box("", "", "If the database asks for one"))
    password.setEchoMode(QLineEdit.EchoMode.Password)
    what = dialog.add(
        "Table or query",
        text_box("", "", "people"),
        "A table, schema.table, or a query with a name: adults = SELECT * FROM people WHERE …",
    )
    if last := next((each for each in reversed(earlier) if isinstance(each, Query)), None):
        for box, text in ((address, last.address), (password, last.password), (what, last.what)):
            box.setText(text)

    def read() -> None:
        where, table = address.text().strip(), what.text()
        if not table.strip():
            where, _, table = where.partition("#")
        if not (where and table.strip()):
            raise InputError("Give the database’s address, and a table or a query.")
        if "://" not in where and Path(where).is_file():
            where = f"sqlite:///{where}"
        on_done(Query(where, table, password.text()))

    dialog.ask(read)
