"""Where the scoring runs: on some of this computer's cores, or on a Dask cluster."""

import os

from cutline.errors import InputError
from cutline_app import formatting
from cutline_app.widgets.controls import Button, count_box, text_box
from cutline_app.widgets.dialogs import FormDialog


class Machines(Button):
    """The choice is not saved, so that no records go to a cluster that was named long ago."""

    def __init__(self) -> None:
        super().__init__("", self._ask, "link", tip="Choose the cores, or a Dask cluster")
        self._choose(None, None)

    def _choose(self, threads: int | None, scheduler: str | None) -> None:
        self.threads, self.scheduler = threads, scheduler
        cores = formatting.plural(threads, "core") if threads else "all cores"
        self.setText(f"Runs on {'a cluster' if scheduler else cores} · Change…")

    def _ask(self) -> None:
        form = FormDialog(
            self, "Where to score", "The result is the same wherever it runs.", "Apply"
        )
        cores = form.add("Cores", count_box("", self.threads or 0, 0, os.cpu_count() or 1))
        cores.setSpecialValueText("All of this computer’s")
        address = form.add(
            "Dask scheduler",
            text_box("", self.scheduler or "", "None, or an address such as tls://host:8786"),
            "The cluster receives every compared value. Use only one that you control.",
        )

        def apply() -> None:
            if cores.value() and address.text().strip():
                raise InputError("Give a number of cores or a scheduler, not both.")
            self._choose(cores.value() or None, address.text().strip() or None)

        form.ask(apply)
