"""The form that estimates m and u afresh."""

from PySide6.QtWidgets import QWidget

from cutline.workshop.workshop import Labels
from cutline_app.screens.model.panel import Bench
from cutline_app.widgets.controls import Choice, text_box
from cutline_app.widgets.dialogs import FormDialog

_SOURCES: dict[str, Labels] = {
    "The records alone, without labels": "none",
    "The imported truth": "truth",
}


def ask_to_re_estimate(parent: QWidget, bench: Bench) -> None:
    session, workshop = bench.session, bench.workshop
    intro = (
        "Cutline estimates m, u and the prior with the current spec, and scores the records "
        "again. Decisions are kept. If the model changes, its approval goes stale."
    )
    if bench.run is not None and bench.run.model.learned:
        intro += " What it has learned from verdicts is dropped, until you adopt it again."
    form = FormDialog(parent, "Re-estimate m and u", intro, "Re-estimate")
    hint = (
        "Truth that feeds the estimate is no longer independent evidence of its quality. "
        "To use reviewers’ verdicts, see the Learned tab."
    )
    source = form.add("Count m from", Choice("", _SOURCES), hint)
    reason = form.add("Reason", text_box("", "", "Optional; it goes in the audit log"))

    def start() -> None:
        labels, why = source.value, reason.text()
        form.run_task(
            session,
            lambda progress: workshop.re_estimate(labels, why, progress),
            lambda _: session.notify("m and u were re-estimated."),
            "Re-estimating",
        )

    form.ask(start)
