"""Erasing, in two steps: what to erase, and then what will be lost."""

from collections.abc import Callable
from datetime import date
from functools import partial
from typing import cast

from PySide6.QtCore import QDate
from PySide6.QtWidgets import QDateEdit, QPlainTextEdit, QWidget

from cutline.erasure.erasure import ErasurePlan
from cutline.errors import InputError
from cutline.governance import retention
from cutline_app.screens.signoff.parts import Form
from cutline_app.session import Session

_NEXT = "See what will be lost…"


def ask_extracts(parent: QWidget, session: Session) -> None:
    intro = "The current extract always stays. Decisions and entity ids carry on."
    form = Form(parent, session, "Erase old extracts", intro, _NEXT)
    now = session.project.store.now()
    day = retention.cut_off(form.governance.state, now) or now.date()
    before = form.add("Arrived before", QDateEdit(QDate(day.year, day.month, day.day)))
    before.setDisplayFormat("yyyy-MM-dd")
    plan = session.project.erasure.plan
    form.ask(
        lambda: _plan(parent, form, partial(plan, before=cast(date, before.date().toPython())))
    )


def ask_records(parent: QWidget, session: Session) -> None:
    intro = "The records go from every extract, and from all that was derived from them."
    form = Form(parent, session, "Erase a person", intro, _NEXT)
    source = session.run.records.sources[0].name if session.run else "register"
    hint = f"One on each line: its source and its id, as in {source}:1041."
    names = form.add("Records", QPlainTextEdit(tabChangesFocus=True), hint)
    names.setFixedHeight(90)

    def submit() -> None:
        records = [line.strip() for line in names.toPlainText().splitlines() if line.strip()]
        if not records:
            raise InputError("Name the person's records, each as source:id.")
        _plan(parent, form, partial(session.project.erasure.plan, records=records))

    form.ask(submit)


def _plan(parent: QWidget, form: Form, make: Callable[[], ErasurePlan]) -> None:
    confirm = partial(_confirm, parent, form.session)
    form.run_task(form.session, lambda _: make(), confirm, "Finding what will be lost")


def _confirm(parent: QWidget, session: Session, plan: ErasurePlan) -> None:
    if plan.is_empty:
        session.notify(plan.losses[0])
        return
    form = Form(
        parent, session, "This cannot be undone", "\n\n".join(plan.losses), "Erase for good"
    )
    reason, erasure = (
        form.add_reason("It stays in the log, so name nobody"),
        session.project.erasure,
    )

    def submit() -> None:
        why = reason()
        form.run_task(
            session,
            lambda p: erasure.erase(plan, reason=why, progress=p),
            session.notify,
            "Erasing",
        )

    form.warn().ask(submit)
