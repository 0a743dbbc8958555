"""Look-up: the best entities for records that are not in the run. It records nothing."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cutline.arrays import Floats, Ints, firsts
from cutline.engine.scoring.explain import Term
from cutline.errors import InputError
from cutline.progress import Progress, silent
from cutline.records.headers import listed
from cutline.records.read import Input
from cutline.records.reading import DEFAULTS, ReadOptions
from cutline.records.records import Records
from cutline.records.values import Values
from cutline.register import enquiries
from cutline.register.enquiries import Enquiries, Typed
from cutline.register.ids import closed_up
from cutline.register.matcher import Matcher
from cutline.review.shown import Shown
from cutline.threads import cores, in_order, slices
from cutline.thresholds import Thresholds

TOP = 5
_AT_ONCE = 2_000_000
"""Candidates. Records that are looked up together share the work of gathering them."""


@dataclass(frozen=True, eq=False)
class Found:
    """The answer. `asked` and `records` go by the rows of `table`."""

    table: pa.Table
    asked: Ints
    """The row of the records that were looked up."""
    records: Ints
    """The run's record that is the entity's best match, or -1."""
    values: Values
    source: int
    notes: tuple[str, ...]

    @property
    def enquiries(self) -> Records:
        return self.values.records

    def sentence(self) -> str:
        best = self.table["outcome"].filter(np.diff(self.asked, prepend=-1) > 0).to_pylist()
        accepted, doubtful = best.count("accept"), best.count("review")
        return (
            f"Of {len(best):,} looked up, {accepted:,} accepted, {doubtful:,} to review and "
            f"{len(best) - accepted - doubtful:,} with no match."
        )


@dataclass(frozen=True, eq=False)
class Lookup:
    """A run that is open for look-up, with each record's entity and the thresholds that judge."""

    matcher: Matcher
    shown: Shown
    ids: Ints
    thresholds: Thresholds
    caveat: str = ""
    """Why the outcomes do not rest on a valid approval, if they do not."""

    def find(
        self,
        records: "Input | Typed | Enquiries",
        top: int = TOP,
        *,
        source: str | None = None,
        id_column: str | None = None,
        options: ReadOptions = DEFAULTS,
        progress: Progress = silent,
    ) -> Found:
        """The `top` entities for one record, given by column, or for each row of a table.

        With a `source`, they are weighed as new records of it. Otherwise they may match any.
        """
        if top < 1:
            raise InputError(f"Ask for one entity or more for each record, not {top}.")
        position = self._position(source)
        if isinstance(records, Mapping):
            records = enquiries.typed(self.shown, records)
        elif not isinstance(records, Enquiries):
            records = enquiries.read(self.shown, records, id_column, options)
        records = enquiries.unrestricted(self.shown, records)
        values, everyone = self.matcher.clean(records.records), np.arange(len(records.records))
        # The first record cleans every column, so the threads that follow only read them.
        parts = [self._best(values, everyone[:1], position, top)]
        scored, others = self.matcher.run.scored, everyone[1:]
        most = _AT_ONCE * scored.size // (2 * scored.candidates + 1)
        step = min(most, len(others) // cores(None)) + 1
        rest = [others[part] for part in slices(len(others), step)]
        for part in in_order(lambda rows: self._best(values, rows, position, top), rest):
            parts.append(part)
            progress("Looking up", len(parts) / (len(rest) + 1))
        asked, old, weights = (np.concatenate(column) for column in zip(*parts, strict=True))
        table = self._table(records.records, asked, old, weights)
        return Found(table, asked, old, values, position, records.notes)

    def explain(self, found: Found, row: int) -> list[Term]:
        """The terms of the weight in one row of the table."""
        matches = self.matcher.match(found.values, found.asked[row : row + 1], found.source)
        rows = np.flatnonzero(matches.old == found.records[row])
        return matches.terms(int(rows[0])) if len(rows) else []

    def answers_as(self, other: "Lookup") -> bool:
        """Whether what was found in the other still holds."""
        same = (self.shown, self.thresholds) == (other.shown, other.thresholds)
        return same and np.array_equal(self.ids, other.ids)

    def _position(self, source: str | None) -> int:
        names = list(self.shown.run.records.spans)
        if source is None:
            return len(names) if len(names) > 1 else 0
        if source not in names:
            raise InputError(f"There is no source “{source}”. There are {listed(names)}.")
        return names.index(source)

    def _best(self, values: Values, rows: Ints, source: int, top: int) -> tuple[Ints, Ints, Floats]:
        """Each row's best record of each of its best entities, or else one row with none."""
        matches = self.matcher.match(values, rows, source)
        alone = np.setdiff1d(rows, matches.new)
        asked, old = np.append(matches.new, alone), np.append(matches.old, np.full(len(alone), -1))
        weights = np.append(matches.pairs.weight, np.full(len(alone), -np.inf))
        order = np.lexsort((-weights, asked))
        entities = asked[order].astype(np.int64) << 32 | closed_up(self.ids[old[order]])[0][0]
        order = order[firsts(entities)]
        order = order[_ranks(asked[order]) <= top]
        return asked[order], old[order], weights[order]

    def _table(self, new: Records, asked: Ints, old: Ints, weights: Floats) -> pa.Table:
        records, none = self.shown.run.records, old < 0
        return pa.table(
            {
                "id": new.ids.take(asked),
                "rank": _ranks(asked),
                "entity": pa.array(self.ids[old], pa.int64(), mask=none),
                "source_r": records.source_names(old.clip(0)).take(
                    pa.array(np.arange(len(old)), mask=none)
                ),
                "id_r": records.ids.take(pa.array(old, mask=none)),
                "match_weight": pa.array(weights, mask=none),
                "outcome": pa.array(map(self.thresholds.outcome, weights.tolist()), pa.string()),
            }
        )


def _ranks(asked: Ints) -> Ints:
    return np.arange(len(asked)) - asked.searchsorted(asked) + 1
