"""A folder's ledger in memory: checkpoints as an Arrow table, then the entries of later commits.

A commit is the events that one writer appended at once. A checkpoint is a Parquet file of a range
of commits. Each is named by the hash that it follows, so two branches share only one name.
"""

from __future__ import annotations

import io
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from cutline.store.chain import ORIGIN, Entry, Tampered
from cutline.store.events import routine_kinds
from cutline.store.ledger import PAGE, RECENT, Row
from cutline.store.log import read_log

if TYPE_CHECKING:
    import pyarrow as pa

R = TypeVar("R", Entry, Row)

_NAME = re.compile(r"(\d{10})-([0-9a-f]{16})(?:\.jsonl|-(\d{10})-([0-9a-f]{16})\.parquet)")
_REPEATED = ["actor", "kind", "anchor"]


class Span(NamedTuple):
    """What a file's name says: its commits, the hash before them and a checkpoint's last hash."""

    first: int
    previous: str
    last: int
    end: str = ""

    @classmethod
    def parse(cls, name: str) -> Span | None:
        found = _NAME.fullmatch(name)
        if found is None:
            return None
        return cls(int(found[1]), found[2], int(found[3] or found[1]), found[4] or "")

    @property
    def name(self) -> str:
        ending = f"-{self.last:010d}-{self.end}.parquet" if self.end else ".jsonl"
        return f"{self.first:010d}-{self.previous}{ending}"


def read_commit(data: bytes, sequence: int) -> list[Entry]:
    """`sequence` is the number that its first event should have."""
    try:
        entries = [entry for page in read_log(io.BytesIO(data)) for entry in page]
    except Tampered as failure:
        raise Tampered(sequence + failure.sequence - 1, "its file is damaged.") from None
    if not entries:
        raise Tampered(sequence, "its file is empty.")
    return entries


def read_checkpoint(data: bytes, sequence: int) -> pa.Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        table = pq.ParquetFile(pa.BufferReader(data), read_dictionary=_REPEATED).read()
        if table.schema == _schema() and len(table) and not any(c.null_count for c in table):
            return table
    except (pa.ArrowException, OSError, KeyError):
        pass
    raise Tampered(sequence, "the checkpoint that holds it is damaged.")


class Commits:
    """One branch. One thread adds to it while others read."""

    def __init__(self, checkpoints: Sequence[pa.Table] = ()) -> None:
        self._table: pa.Table | None = None
        self._later: list[Entry] = []
        self._commit: list[int] = []
        """For each entry, the number of its commit."""
        self._ends = [ORIGIN[:16]]
        """After each commit, the start of the last hash."""
        if checkpoints:
            import numpy as np
            import pyarrow as pa
            import pyarrow.compute as pc

            self._table = table = pa.concat_tables(checkpoints)
            commit = table["commit"].to_numpy()
            self._commit = commit.tolist()
            hashes = pc.utf8_slice_codeunits(table["hash"], 0, 16)
            self._ends += _values(hashes.filter(np.diff(commit, append=-1) != 0))
        self._held = len(self._commit)
        """How many entries are in the table."""

    def __len__(self) -> int:
        return len(self._commit)

    @property
    def count(self) -> int:
        return len(self._ends) - 1

    @property
    def next(self) -> Span:
        return Span(self.count + 1, self._hash_after(self.count), self.count + 1)

    def add(self, entries: Sequence[Entry]) -> None:
        self._later += entries
        self._commit += [self.count + 1] * len(entries)
        self._ends.append(entries[-1].hash[:16])

    def span(self, first: int, last: int) -> Span:
        """The name of a checkpoint of these commits."""
        return Span(first, self._hash_after(first - 1), last, self._hash_after(last))

    def holds(self, span: Span) -> bool:
        """Whether a file of this name belongs to this branch."""
        return (
            0 < span.first <= span.last <= self.count
            and span.previous == self._ends[span.first - 1]
            and span.end in ("", self._ends[span.last])
        )

    def field(self, sequence: int, name: str) -> str | None:
        if not 0 < sequence <= len(self):
            return None
        if self._table is not None and sequence <= self._held:
            return str(self._table[name][sequence - 1].as_py())
        return str(getattr(self._later[sequence - 1 - self._held], name))

    def last_of(self, commit: int) -> int:
        """The sequence number of a commit's last event."""
        return bisect_left(self._commit, commit + 1)

    def pages(self, after: int, until: int) -> Iterator[list[Entry]]:
        for start in range(after, min(until, len(self)), PAGE):
            yield self.select(Entry, start, min(start + PAGE, until))

    def landmarks(self, after: int, seen: int) -> list[Entry]:
        start = max(after - 1, 0)
        recent = max(len(self) - RECENT, start)
        found = self.select(Entry, start, recent, routine_kinds(), invert=True)
        if start < seen <= recent:
            found = sorted({*found, *self.select(Entry, seen - 1, seen)})
        return found + self.select(Entry, recent, len(self))

    def select(
        self, form: type[R], after: int, until: int, kinds: Sequence[str] = (), invert: bool = False
    ) -> list[R]:
        """The entries in a range: all of them, or those of some kinds, or of any other."""
        found: list[R] = []
        if self._table is not None and after < min(until, self._held):
            import pyarrow as pa
            import pyarrow.compute as pc

            part = self._table.slice(after, until - after)
            chosen = pc.is_in(part["kind"], pa.array(kinds, pa.string()))
            part = part.select(form._fields)
            if kinds:
                part = part.filter(pc.invert(chosen) if invert else chosen)
            found = _tuples(form, part)
        later = self._later[max(after - self._held, 0) : max(until - self._held, 0)]
        return found + [
            form._make(getattr(entry, name) for name in form._fields)
            for entry in later
            if not kinds or (entry.kind in kinds) != invert
        ]

    def checkpoint(self, span: Span) -> bytes:
        import pyarrow as pa
        import pyarrow.parquet as pq

        start, stop = self.last_of(span.first - 1), self.last_of(span.last)
        parts = [] if self._table is None else [self._table.slice(start, stop - start)]
        if later := self.select(Entry, max(start, self._held), stop):
            columns = [*zip(*later, strict=True), self._commit[stop - len(later) : stop]]
            parts.append(pa.table(list(map(list, columns)), schema=_schema()))
        file = io.BytesIO()
        options = {"compression": "zstd", "use_dictionary": _REPEATED, "write_statistics": False}
        pq.write_table(pa.concat_tables(parts), file, row_group_size=PAGE, **options)
        return file.getvalue()

    def _hash_after(self, commit: int) -> str:
        """Kept to hexadecimal digits, because it becomes part of a file's name."""
        return re.sub("[^0-9a-f]", "0", self._ends[commit])


def _tuples(form: type[R], table: pa.Table) -> list[R]:
    found: list[R] = []
    for batch in table.to_batches():
        found += map(form._make, zip(*map(_values, batch.columns), strict=True))
    return found


def _values(column: pa.Array | pa.ChunkedArray) -> list[Any]:
    """Through NumPy, which is far quicker, and makes one string for each repeated value."""
    if hasattr(column, "dictionary"):
        return list(map(_values(column.dictionary).__getitem__, _values(column.indices)))
    return list(column.to_numpy(zero_copy_only=False).tolist())


def _schema() -> pa.Schema:
    import pyarrow as pa

    coded = pa.dictionary(pa.int32(), pa.string())
    text = ((name, coded if name in _REPEATED else pa.string()) for name in Entry._fields[1:])
    return pa.schema([("sequence", pa.int64()), *text, ("commit", pa.int64())])
