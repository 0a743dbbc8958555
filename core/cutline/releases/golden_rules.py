"""Trying and adopting the rules for golden records, which are part of the spec."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cutline.access.access import Access
from cutline.errors import InputError, require_reason
from cutline.quality.quality import Quality
from cutline.records.headers import find_column, stored_column
from cutline.register.numbering import Numbering
from cutline.releases.golden import golden_table, holds_dates, preference
from cutline.runs.run import Run
from cutline.runs.runs import Runs
from cutline.spec.golden import GoldenRule

PREVIEWED = 200


@dataclass(frozen=True)
class GoldenRules:
    runs: Runs
    quality: Quality
    access: Callable[[], Access]

    @property
    def rules(self) -> tuple[GoldenRule, ...]:
        """The spec's, less any for a column that this extract lacks."""
        run = self.quality.run
        return tuple(r for r in run.model.spec.golden if find_column(run.records.columns, r.column))

    def options(self) -> list[GoldenRule]:
        """Every rule that these records can follow, as yet for no column."""
        records = self.quality.run.records
        dates = (name for name in records.columns if holds_dates(records, name))
        sources = records.sources if len(records.sources) > 1 else ()
        return [
            GoldenRule(column=""),
            GoldenRule(column="", prefer="longest"),
            *(GoldenRule(column="", prefer="latest", by=name) for name in dates),
            *(GoldenRule(column="", prefer="source", by=source.name) for source in sources),
        ]

    def preview(self, rules: Sequence[GoldenRule], numbering: Numbering) -> pa.Table:
        """The first entities of several records under these rules, with each value's origin."""
        run, entities = numbering.result.run, numbering.result.entities
        spec = run.model.spec.model_copy(update={"golden": self.tidied(rules)})
        shown = np.isin(entities.labels, np.flatnonzero(entities.sizes > 1)[:PREVIEWED])
        access = self.access()
        access.require("records")
        columns = access.columns(run.records.columns)
        return golden_table(run.records, spec, numbering.ids, columns, True, shown)

    def adopt(self, rules: Sequence[GoldenRule], *, reason: str) -> Run:
        """Make these the spec's rules. Like any change to the spec, that needs a new approval."""
        require_reason(reason)
        run, tidied = self.quality.run, self.tidied(rules)
        if tidied == self.rules:
            raise InputError("These are the rules already.")
        for rule in tidied:
            preference(run.records, run.model.spec, rule)  # The records must be able to follow it.
        return self.runs.amend(run, reason, golden=tidied)

    def tidied(self, rules: Sequence[GoldenRule]) -> tuple[GoldenRule, ...]:
        """The last rule for each column, in the columns' order, less those that say the default."""
        columns = self.quality.run.records.columns
        last = {stored_column(columns, rule.column): rule for rule in rules}
        named = (last[name].model_copy(update={"column": name}) for name in columns if name in last)
        return tuple(rule for rule in named if rule.prefer != "commonest")
