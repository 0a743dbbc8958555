"""The editor's page for matchkeys, each with how unique it is and what it would link."""

import pyarrow as pa

from cutline.engine.scoring.matchkeys import KeyPass, key_passes
from cutline_app import formatting
from cutline_app.widgets.spec_editor.draft import Draft
from cutline_app.widgets.spec_editor.rules import RulesPage
from cutline_app.widgets.table import ArrowTable


class MatchkeysPage(RulesPage):
    part = "matchkeys"
    noun = "matchkey"
    intro = (
        "Records that agree on every part of a matchkey are linked, whatever their weight. A part "
        "is a field, or a piece of one such as prefix:3. Put the strictest key first."
    )

    def __init__(self, draft: Draft) -> None:
        table = ArrowTable(
            "Matchkeys",
            sortable=False,
            stretch="Records must agree on",
            formats=dict.fromkeys(("Records with it", "Unique in their file"), formatting.percent),
            empty="With no matchkey, the model alone decides. Add one for a rule that your office "
            "trusts, such as an official number with the birth date.",
        )
        super().__init__(draft, table, "Exact rules that link first, in order, before the model")

    def refresh(self) -> None:
        spec, values = self.draft.spec, self.draft.values

        def show(passes: list[KeyPass]) -> None:
            rows: list[tuple[float | None, ...]] = [
                (p.complete / len(values.records), p.unique / max(p.complete, 1), len(p.left))
                for p in passes
            ] or [(None, None, None)] * len(spec.matchkeys)
            complete, unique, links = zip(*rows, strict=True) if rows else ((), (), ())
            self.list.show_rows(
                {
                    "Pass": pa.array(range(1, len(rows) + 1), pa.int64()),
                    "Records must agree on": pa.array(
                        [k.in_words() for k in spec.matchkeys], pa.string()
                    ),
                    "Records with it": pa.array(complete, pa.float64()),
                    "Unique in their file": pa.array(unique, pa.float64()),
                    "Pairs that it adds": pa.array(links, pa.int64()),
                }
            )

        show([])
        self.draft.session.load(
            self, lambda _: list(key_passes(values, spec)), show, on_error=self.draft.refuse
        )
