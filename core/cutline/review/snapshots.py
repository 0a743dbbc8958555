"""How verdicts are tied to the records that a reviewer saw, and found again in later snapshots."""

import secrets
from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa

from cutline.arrays import Bools, Ints
from cutline.review import format1
from cutline.review.events import PairVerdict, ReviewOpened, Verdict
from cutline.review.fingerprints import fingerprints
from cutline.review.state import PlacedVerdicts
from cutline.runs.run import Run
from cutline.store.store import Store

_LEFT, _RIGHT = ("source_l", "id_l", "left", "print_l"), ("source_r", "id_r", "right", "print_r")
_FIELDS = (*_LEFT, *_RIGHT, "verdict", "claimed")


class Snapshots:
    """The snapshots that have been reviewed in one project."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._salt = cache(store.artifacts.bytes)
        self._opened: dict[int, ReviewOpened] = {}

    def open(self, run: Run) -> int:
        """The event that opened the review of a run's records. The first call records it."""
        for sequence, opened in self._known().items():
            if opened.records == run.scored.records:
                return sequence
        action = ReviewOpened(
            records=run.scored.records,
            columns=tuple(run.records.columns),
            salt=self._store.artifacts.put_bytes(secrets.token_bytes(32)),
        )
        return self._store.record(action).sequence

    def verdicts(
        self,
        run: Run,
        left: Ints,
        right: Ints,
        verdicts: Sequence[Verdict],
        claimed: Sequence[str],
    ) -> tuple[PairVerdict, ...]:
        """Verdicts as the ledger holds them."""
        sequence = self.open(run)
        opened, records = self._known()[sequence], run.records
        numbers = np.concatenate([np.minimum(left, right), np.maximum(left, right)])
        names = [source.name for source in records.sources]
        sides = list(
            zip(
                [names[source] for source in records.source_of(numbers).tolist()],
                records.ids.take(numbers).to_pylist(),
                numbers.tolist(),
                fingerprints(records, numbers, opened.columns, self._salt(opened.salt)).tolist(),
                strict=True,
            )
        )
        rows = zip(sides[: len(left)], sides[len(left) :], verdicts, claimed, strict=True)
        return tuple(
            PairVerdict.model_validate(dict(zip(_FIELDS, (*first, *second, *rest), strict=True)))
            for first, second, *rest in rows
        )

    def secret(self, run: Run) -> bytes:
        """The salt of the review of a run's records."""
        sequence = self.open(run)
        return self._salt(self._known()[sequence].salt)

    def place(self, run: Run, rows: pa.Table) -> PlacedVerdicts:
        """Find logged verdicts among a run's records."""
        left, right = np.full((2, len(rows)), -1)
        intact = np.zeros(len(rows), bool)
        for sequence, opened in self._known().items() if len(rows) else ():
            mine = np.flatnonzero(np.asarray(rows["opened"]) == sequence)
            if not len(mine):
                continue
            if format1.applies(run) and opened.records != run.scored.records:
                salt = self._salt(opened.salt)
                placed = _placed(*format1.follow(run.records, opened, salt, rows.take(mine)))
            else:
                seen = (np.asarray(rows[side])[mine] for side in ("left", "right"))
                placed = carried(run, opened.records, *seen)
            left[mine], right[mine], intact[mine] = placed.left, placed.right, placed.intact
        return PlacedVerdicts(left, right, intact)

    def _known(self) -> dict[int, ReviewOpened]:
        known = self._opened
        events = self._store.events(ReviewOpened, after=max(known, default=0))
        self._opened = known = known | {event.sequence: event.action for event in events}
        return known


def carried(run: Run, snapshot: str, left: Ints, right: Ints) -> PlacedVerdicts:
    """Where pairs of a stored snapshot's records fall in a run."""
    seen = np.append(left, right).astype(np.int64)
    if snapshot == run.scored.records:
        return _placed(np.where(seen < run.scored.size, seen, -1), np.ones(len(seen), bool))
    records, spec = run.map_from(snapshot), run.model.telling_spec
    known = (seen >= 0) & (seen < records.size)
    seen = np.where(known, seen, 0)
    numbers = np.where(known, records.follow(seen), -1)
    return _placed(numbers, records.unchanged(seen, spec.columns, spec.fields))


def _placed(numbers: Ints, unchanged: Bools) -> PlacedVerdicts:
    """From each left record and then each right."""
    left, right = np.sort(numbers.reshape(2, -1), axis=0)
    gone = (left < 0) | (left == right)
    intact = unchanged.reshape(2, -1).all(axis=0) & ~gone
    return PlacedVerdicts(np.where(gone, -1, left), np.where(gone, -1, right), intact)
