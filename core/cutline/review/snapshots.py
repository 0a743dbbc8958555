"""How verdicts are tied to the records that a reviewer saw, and found again in later snapshots."""

import secrets
from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Ints
from cutline.review.events import PairVerdict, ReviewOpened, Verdict
from cutline.review.fingerprints import fingerprints
from cutline.review.state import PlacedVerdicts
from cutline.runs.run import Run
from cutline.store.store import Store

_LEFT, _RIGHT = ("source_l", "id_l", "left", "print_l"), ("source_r", "id_r", "right", "print_r")
_FIELDS = (*_LEFT, *_RIGHT, "verdict", "comment", "claimed")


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
        comments: Sequence[str],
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
                self._fingerprints(run, numbers, opened).tolist(),
                strict=True,
            )
        )
        rows = zip(sides[: len(left)], sides[len(left) :], verdicts, comments, claimed, strict=True)
        return tuple(
            PairVerdict.model_validate(dict(zip(_FIELDS, (*first, *second, *rest), strict=True)))
            for first, second, *rest in rows
        )

    def place(self, run: Run, rows: pa.Table) -> PlacedVerdicts:
        """Find logged verdicts among a run's records, by source and id where those differ."""
        if not len(rows):
            return PlacedVerdicts(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, bool))
        left, right, basis = (np.asarray(rows[name]).copy() for name in ("left", "right", "opened"))
        intact = np.zeros(len(rows), bool)
        for sequence, opened in self._known().items():
            mine = np.flatnonzero(basis == sequence)
            if opened.records == run.scored.records:
                intact[mine] = True
            elif len(mine):
                both = {
                    name: pa.chunked_array(
                        [rows[f"{name}_{side}"].take(mine).combine_chunks() for side in "lr"]
                    ).combine_chunks()
                    for name in ("source", "id", "print")
                }
                numbers = run.records.find(both["source"], both["id"])
                numbers = np.maximum(numbers, self._renamed(run, opened, both))
                now = self._fingerprints(run, np.maximum(numbers, 0), opened)
                intact[mine] = (now == np.asarray(both["print"])).reshape(2, -1).all(axis=0)
                left[mine], right[mine] = np.sort(numbers.reshape(2, -1), axis=0)
        gone = (left < 0) | (left >= right) | (right >= run.scored.size)
        return PlacedVerdicts(np.where(gone, -1, left), np.where(gone, -1, right), intact & ~gone)

    def _renamed(self, run: Run, opened: ReviewOpened, cited: dict[str, pa.Array]) -> Ints:
        """For a source that is gone, the one record of a new source with the same id and values."""
        before = pc.unique(cited["source"]).to_pylist()
        names = [source.name for source in run.records.sources]
        found = np.full(len(cited["id"]), -1)
        gone = ~np.asarray(pc.is_in(cited["source"], pa.array(names)))
        if not opened.columns or not gone.any():
            return found
        hits = np.zeros(len(found), np.int64)
        for name in set(names) - set(before):
            numbers = run.records.find(pa.repeat(name, len(found)), cited["id"])
            prints = self._fingerprints(run, np.maximum(numbers, 0), opened)
            same = gone & (numbers >= 0) & (prints == np.asarray(cited["print"]))
            found[same], hits = numbers[same], hits + same
        return np.where(hits == 1, found, -1)

    def _fingerprints(self, run: Run, numbers: Ints, opened: ReviewOpened) -> Ints:
        return fingerprints(run.records, numbers, opened.columns, self._salt(opened.salt))

    def _known(self) -> dict[int, ReviewOpened]:
        known = self._opened
        events = self._store.events(ReviewOpened, after=max(known, default=0))
        self._opened = known = known | {event.sequence: event.action for event in events}
        return known
