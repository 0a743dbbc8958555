"""Pre-registration: the targets and sampling plan, with every amendment."""

from cutline_app import formatting
from cutline_app.screens.signoff.parts import Form, Tab
from cutline_app.session import Session
from cutline_app.widgets.cards import Card, EmptyState, StatTile
from cutline_app.widgets.controls import Button, count_box, number_box, text_box
from cutline_app.widgets.layouts import STRETCH, column, holder, row
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import Label


class TargetsTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._precision = StatTile("Precision target")
        self._recall = StatTile("Recall target")
        self._size = StatTile("Planned sample")
        self._plan = Label(wrap=True, selectable=True)
        self._table = ArrowTable("Registrations", sortable=False)
        self._content = holder(
            column(
                row(self._precision, self._recall, self._size),
                Card("Sampling plan", self._plan, row(Button("Amend…", self._ask), STRETCH)),
                (Card("As registered and amended", (self._table, 1)), 1),
            )
        )
        self._empty = EmptyState(
            "No targets are registered",
            "Record the precision and recall that the links must reach, and how you will sample, "
            "before you see any results. Sign-off then shows the targets beside the results.",
            "Register targets…",
            self._ask,
        )
        column(self._content, self._empty, parent=self)

    def refresh(self) -> None:
        state = self.state
        self._content.setVisible(bool(state.targets))
        self._empty.setVisible(not state.targets)
        if not state.targets:
            return
        latest, events = state.targets[-1].action, state.targets[::-1]
        met = "met when the interval’s lower end reaches it"
        self._precision.set(formatting.percent(latest.precision), met)
        self._recall.set(formatting.percent(latest.recall), "among kept pairs")
        self._size.set(formatting.count(latest.sample_size), "pairs, reviewed blind")
        self._plan.setText(latest.plan or "No plan is written.")
        self._table.set_table(
            {
                "When": [formatting.when(event.time) for event in events],
                "By": [state.people.name_of(event.actor) for event in events],
                "Precision": [formatting.percent(event.action.precision) for event in events],
                "Recall": [formatting.percent(event.action.recall) for event in events],
                "Sample": [formatting.count(event.action.sample_size) for event in events],
                "Before any results": [state.before_results(event) for event in events],
                "Reason": [event.action.reason for event in events],
            }
        )

    def _ask(self) -> None:
        old = self.state.targets[-1].action if self.state.targets else None
        intro = "The log keeps every version, and whether results were already in."
        title = "Amend the targets" if old else "Register targets"
        form = Form(self, self.session, title, intro, "Amend" if old else "Register")
        precision, recall = (
            form.add(name, number_box(name, 100 * share, 0.1, 100, digits=2, suffix="%"))
            for name, share in (
                ("Precision at least", old.precision if old else 0.98),
                ("Recall at least", old.recall if old else 0.9),
            )
        )
        size = count_box("", (old.sample_size or 0) if old else 1000, 0, 10**7, suffix=" pairs")
        size.setSpecialValueText("not fixed")
        form.add("Sample size", size)
        plan = form.add("Sampling plan", text_box("", old.plan if old else ""))
        reason = form.add_reason() if old else str
        form.ask(
            lambda: form.governance.register_targets(
                round(precision.value() / 100, 6),
                round(recall.value() / 100, 6),
                sample_size=size.value() or None,
                plan=plan.text(),
                reason=reason(),
            )
        )
