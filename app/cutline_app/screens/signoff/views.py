"""Ways to look into a proposal: the links that change, published figures and subgroups."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from PySide6.QtWidgets import QCheckBox, QWidget

from cutline.arrays import Floats, Ints
from cutline.engine.scoring.pairs import Pairs
from cutline.governance import impact
from cutline.governance.preview import ProposalPreview
from cutline_app import failures, formatting
from cutline_app.session import Session
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Choice
from cutline_app.widgets.layouts import STRETCH, column, row
from cutline_app.widgets.pair_view import PairView
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import Label

T = TypeVar("T")


class View(QWidget):
    """A table that is worked out in the background, and only once somebody looks at it."""

    def __init__(self, session: Session, table: ArrowTable) -> None:
        super().__init__()
        self.session = session
        self.table = table
        self._when_empty = table.empty_text
        self._preview: ProposalPreview | None = None

    def show_preview(self, preview: ProposalPreview) -> None:
        if preview is not self._preview:
            self._preview = preview
            self.start(preview)

    def start(self, preview: ProposalPreview) -> None:
        """Set up the choices for a new preview."""
        self.recompute()

    def recompute(self) -> None:
        if self._preview is not None:
            self.compute(self._preview)

    def compute(self, preview: ProposalPreview) -> None:
        raise NotImplementedError

    def load(self, work: Callable[[], T], show: Callable[[T], object]) -> None:
        def done(result: T) -> None:
            self.table.empty_text = self._when_empty
            show(result)

        self._say("Working…")
        self.session.load(
            self, lambda _: work(), done, on_error=lambda error: self._say(failures.describe(error))
        )

    def _say(self, text: str) -> None:
        self.table.empty_text = text
        self.table.set_table({})


class LinksView(View):
    """Each link that is gained or lost, with its records."""

    def __init__(self, session: Session) -> None:
        formats = {"Weight": lambda bits: self._weight(bits)}
        super().__init__(session, ArrowTable("Changed links", formats=formats, empty="None."))
        self._side = Choice("Links to show", {"Gained": True, "Lost": False})
        self._side.currentIndexChanged.connect(self.recompute)
        self._count = Label("", "quiet")
        self._pair = PairView()
        self._pairs: Pairs | None = None
        self.table.row_selected.connect(self._show_pair)
        listing = Card("", row(self._side, self._count, STRETCH), (self.table, 1))
        row((listing, 1), (Card("", (self._pair, 1)), 2), parent=self)

    def start(self, preview: ProposalPreview) -> None:
        def open_side(any_gained: bool) -> None:
            self._side.choose(any_gained)
            self.recompute()

        self.load(lambda: len(preview.visible.changes.gained) > 0, open_side)

    def compute(self, preview: ProposalPreview) -> None:
        gained = self._side.value

        def work() -> tuple[Pairs, pa.Table]:
            moved = preview.visible.changes
            pairs = moved.gained if gained else moved.lost
            if len(pairs):
                # A run's first explanation builds its indexes, which would hold up the window.
                preview.run.explain(int(pairs.left[0]), int(pairs.right[0]))
            left, right = map(preview.run.records.ids.take, (pairs.left, pairs.right))
            return pairs, pa.table({"Left": left, "Right": right, "Weight": pairs.weight})

        self._pair.hide()
        self.load(work, self._show)

    def _show(self, found: tuple[Pairs, pa.Table]) -> None:
        self._pairs, table = found
        self._count.setText(formatting.plural(len(table), "link"))
        self.table.set_table(table)
        if len(table):
            self.table.select_row(0)

    def _weight(self, bits: float) -> str:
        if np.isnan(bits) or self._preview is None:
            return "not kept"
        return formatting.weight(bits, self._preview.run.model.even_odds)

    def _show_pair(self, place: int) -> None:
        if self._preview and self._pairs:
            left, right = int(self._pairs.left[place]), int(self._pairs.right[place])
            self._pair.show_pair(self.session.project.review.shown(self._preview.run), left, right)
            self._pair.show()


class FiguresView(View):
    """Counts or sums over entities, under the thresholds in force and under these."""

    def __init__(self, session: Session) -> None:
        def amount(value: float, signed: bool = False) -> str:
            return formatting.number(value, 0 if value.is_integer() else 2, signed=signed)

        formats = {
            "In force": amount,
            "Proposed": amount,
            "Change": lambda value: amount(value, signed=True),
            "Change in %": lambda share: formatting.number(100 * share, 2, signed=True),
        }
        super().__init__(session, ArrowTable("Published figures", formats=formats, stretch="Group"))
        self._total: Choice[str | None] = Choice("Figure", {"Count of entities": None})
        self._by: Choice[str | None] = Choice("Group by")
        self._combine: Choice[impact.Combine] = Choice(
            "Within an entity", {"over all records": "sum", "of each entity’s first value": "first"}
        )
        self._combine.hide()
        self._combine.currentIndexChanged.connect(self.recompute)
        self._linked = QCheckBox("Linked entities only")
        self._total.currentIndexChanged.connect(self.recompute)
        self._by.currentIndexChanged.connect(self.recompute)
        self._linked.toggled.connect(self.recompute)
        controls = row(self._total, self._combine, self._by, self._linked, STRETCH)
        self._note = Label("", "muted", wrap=True)
        column(Card("", controls, (self.table, 1), self._note), parent=self)

    def start(self, preview: ProposalPreview) -> None:
        def offer(columns: tuple[list[str], dict[str, str]]) -> None:
            sums = {f"Sum of {name}": name for name in columns[0]}
            self._total.set_options({"Count of entities": None, **sums})
            self._by.set_options(
                {**{f"by {t}": by for t, by in columns[1].items()}, "in all": None}
            )
            self.recompute()

        visible = partial(self.session.access.records, preview.run.records)
        self.load(lambda: (impact.summable(visible()), impact.groupings(visible())), offer)
        note = "Each entity is in the first group that its records give."
        if preview.old and preview.old.run.scored.records != preview.run.scored.records:
            note += " The figures in force are from the earlier data, so the change includes that."
        self._note.setText(note)

    def compute(self, preview: ProposalPreview) -> None:
        by = self._by.value if self._by.count() else None
        total, linked = self._total.value, self._linked.isChecked()
        combine = self._combine.value
        self._combine.setVisible(total is not None)

        def work() -> pa.Table:
            table = impact.published(
                preview.visible, by, total, linked_only=linked, combine=combine
            )
            new = table["proposed"]
            if "in_force" not in table.column_names:
                return pa.table({"Group": table["group"], "Proposed": new})
            old = table["in_force"]
            change = pc.subtract(new, old)
            share = pc.divide(change, pc.if_else(pc.equal(old, 0), None, pc.abs(old)))
            names = ["Group", "In force", "Proposed", "Change", "Change in %"]
            return pa.table([table["group"], old, new, change, share], names)

        self.load(work, self.table.set_table)


class SubgroupsView(View):
    """Whether the linkage serves some groups of records worse than others."""

    def __init__(self, session: Session) -> None:
        shares = dict.fromkeys(("Link rate", "Of linked", "Of unlinked"), formatting.percent)
        empty = "These pairs came without their records’ fields, so there are no groups."
        super().__init__(
            session, ArrowTable("Subgroups", formats=shares, empty=empty, stretch="Group")
        )
        self._by: Choice[str] = Choice("Subgroups of")
        self._by.currentIndexChanged.connect(self.recompute)
        self._basis = Label("", "muted", wrap=True)
        controls = row(Label("Subgroups of"), self._by, STRETCH)
        column(Card("", controls, (self.table, 1), self._basis), parent=self)

    def start(self, preview: ProposalPreview) -> None:
        def offer(groupings: dict[str, str]) -> None:
            self._by.set_options(groupings)
            self.recompute()

        self.load(lambda: impact.groupings(self.session.access.records(preview.run.records)), offer)

    def compute(self, preview: ProposalPreview) -> None:
        by = self._by.value if self._by.count() else None
        self.load(lambda: impact.subgroups(preview.visible, by) if by else [], self._show)

    def _show(self, groups: list[impact.Subgroup]) -> None:
        if not groups:
            return
        records = np.array([group.records for group in groups])
        linked = np.array([group.linked for group in groups])
        names = [group.source for group in groups]
        source = np.unique(names, return_inverse=True)[1]

        def of_source(counts: Ints) -> Floats:
            return np.asarray(counts / np.maximum(np.bincount(source, counts), 1)[source])

        self.table.set_table(
            {
                **({"Source": names} if len(set(names)) > 1 else {}),
                "Group": [group.name for group in groups],
                "Precision": [str(group.quality.precision) for group in groups],
                "Recall among kept pairs": [str(group.quality.recall) for group in groups],
                "Records": records,
                "Link rate": linked / records,
                "Of linked": of_source(linked),
                "Of unlinked": of_source(records - linked),
            }
        )
        self._basis.setText(
            "Precision and recall are over the pairs that touch the group, and rest on "
            f"{groups[0].quality.rests_on()}."
        )


class ContrastView(View):
    """How the records that link differ from those that do not."""

    def __init__(self, session: Session) -> None:
        shares = dict.fromkeys(("Empty when linked", "Empty when unlinked"), formatting.percent)
        empty = "These pairs came without their records’ fields."
        table = ArrowTable("Linked and unlinked", formats=shares, empty=empty, stretch="Column")
        super().__init__(session, table)
        self._counts = Label("", "quiet", wrap=True)
        column(Card("", self._counts, (self.table, 1)), parent=self)

    def compute(self, preview: ProposalPreview) -> None:
        self.load(lambda: impact.linked_against_unlinked(preview.visible), self._show)

    def _show(self, contrasts: list[impact.Missingness]) -> None:
        if not contrasts:
            return
        counts = {
            c.source: f"In {c.source}, {c.linked:,} records are linked and {c.unlinked:,} are not."
            for c in contrasts
        }
        self._counts.setText(
            f"{' '.join(counts.values())} "
            "A standardised difference beyond ±0.1 suggests that the linked ones are not typical."
        )
        self.table.set_table(
            {
                **({"Source": [c.source for c in contrasts]} if len(counts) > 1 else {}),
                "Column": [contrast.column for contrast in contrasts],
                "Empty when linked": [contrast.shares[0] for contrast in contrasts],
                "Empty when unlinked": [contrast.shares[1] for contrast in contrasts],
                "Standardised difference": [contrast.difference for contrast in contrasts],
            }
        )
