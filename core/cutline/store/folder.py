"""A team's ledger as files in the project's folder, with no server and no lock.

A commit is published only if its name is free. Whoever loses that race reads on, is judged by the
rules again and retries. A network client may be told "not found" from a cache, so nothing but the
publishing is trusted. The design follows Delta Lake's log.
"""

import errno
import io
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path

from cutline.errors import Refused
from cutline.store import clock
from cutline.store.access import make_inside
from cutline.store.atomic import unwritable
from cutline.store.chain import Entry
from cutline.store.commits import Commits, Span
from cutline.store.ledger import Disconnected, Overtaken, Row
from cutline.store.log import write_log
from cutline.store.log_files import LogFiles
from cutline.store.scratch import is_abandoned
from cutline.store.sent import Sent

CHECKPOINT = 128
"""Commits between checkpoints."""
LISTED = 10
"""Seconds for which a listing of the folder is believed."""
KEPT = timedelta(minutes=30)
"""How long a commit's file outlives its checkpoint. It far exceeds `LISTED` and any network cache,
so a writer hears of the checkpoint before that name is free again."""


class Replaced(Refused):
    """The events that an open project has read are no longer those in its folder."""

    def __init__(self) -> None:
        super().__init__(
            "The log in the folder has changed under this program, as when a sync service merges "
            "two copies. Open the project again, and your decisions are recorded anew."
        )


class FolderLedger:
    """It is its own view. One thread at a time may be `reading` or `writing`."""

    shared = True

    def __init__(self, project: Path) -> None:
        self.files = LogFiles(project)
        self.strays: list[Entry] = []
        """Signed entries in the folder that are not on this branch, in order."""
        self.stray_files: set[str] = set()
        self._sent = Sent(project)
        self._commits = Commits()
        self._known: set[str] = set()
        """The listed files that are on this branch."""
        self._listed = 0.0

    @classmethod
    def lay_out(cls, project: Path, pages: Iterator[list[Entry]]) -> None:
        """Start the log with these entries, in place of any from an attempt that failed."""
        files, commits = LogFiles(project), Commits()
        make_inside(files.folder)
        files.remove(files.names())
        for page in pages:
            commits.add(page)
        span = commits.span(1, commits.count)
        files.publish(span.name, commits.checkpoint(span))
        Sent(project).clear()

    @contextmanager
    def reading(self) -> Iterator["FolderLedger"]:
        with self._reaching():
            if abs(time.time() - self._listed) > LISTED:
                self.survey()
            else:
                self.files.read_on(self._commits)
        yield self

    writing = reading

    def length(self) -> int:
        return len(self._commits)

    def entry(self, sequence: int) -> Entry | None:
        return next(iter(self._commits.select(Entry, max(sequence - 1, 0), sequence)), None)

    def holds(self, sequence: int, digest: str) -> bool:
        return self._commits.field(sequence, "hash") == digest

    def landmarks(self, after: int, seen: int) -> list[Entry]:
        return self._commits.landmarks(after, seen)

    def pages(self, after: int | None = None, until: int | None = None) -> Iterator[list[Entry]]:
        return self._commits.pages(after or 0, self.length() if until is None else until)

    def of_kind(self, kind: str, after: int, until: int) -> list[Entry]:
        return self._commits.select(Entry, after, until, [kind])

    def rows(self, kind: str, after: int, until: int) -> list[Row]:
        return self._commits.select(Row, after, until, [kind])

    def append(self, entries: Sequence[Entry]) -> None:
        if not entries:
            return
        with self._reaching():
            try:
                self.files.publish(self._commits.next.name, as_lines(entries))
            except FileExistsError:
                raise Overtaken("Colleagues kept writing first. Try again.") from None
        self._commits.add(entries)
        self._sent.add(as_lines(entries))
        if self._commits.count % CHECKPOINT == 0:
            with suppress(OSError):  # The events are safe, and the next checkpoint covers them.
                self._checkpoint(datetime.fromisoformat(entries[-1].time))

    def rescue(self) -> None:
        """Put back, as strays, this user's own entries that the folder has lost."""
        there = {entry.hash for entry in self.strays}
        sent = self._sent.entries()
        lost = [e for e in sent if e.hash not in there and not self.holds(e.sequence, e.hash)]
        anchors = {entry.hash for entry in self.landmarks(0, 0)}
        if any(entry.anchor in anchors for entry in lost):  # Or this is another project.
            with self._reaching():
                with suppress(FileExistsError):
                    self.files.publish(f"rescued-{lost[-1].hash[:16]}.jsonl", as_lines(lost))
                self.survey()

    def close(self) -> None:
        pass

    def _checkpoint(self, now: datetime) -> None:
        """Cover the log with spans of 2ⁿ checkpoints, so that few are read and few rewritten."""
        commits, names = self._commits, self.files.names()
        wanted, last = set(), commits.count
        while last:
            size = (last // CHECKPOINT & -(last // CHECKPOINT)) * CHECKPOINT
            wanted.add(span := commits.span(last - size + 1, last))
            if span.name not in names:
                self.files.publish(span.name, commits.checkpoint(span))
            last -= size
        old = clock.stamp(now - KEPT)
        self.files.remove(
            span.name
            for span in map(Span.parse, names)
            if span and span not in wanted and commits.holds(span)
            if span.end or str(commits.field(commits.last_of(span.last), "time")) < old
        )
        self.files.remove(name for name in names if is_abandoned(self.files.folder / name))

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS):
                raise unwritable(self.files.folder, error) from error
            raise Disconnected(
                f"{self.files.folder.parent} cannot be reached ({error.strerror}). "
                "Saved work is safe. Try again when it is back; nothing will be doubled."
            ) from None

    def survey(self) -> None:
        """Catch up from a listing, which also shows checkpoints and the files of other branches."""
        began, names = time.time(), self.files.names()
        if self.length():
            self.files.read_on(self._commits)
        if not self.length() or self._others(names) - self.stray_files:
            while (commits := self.files.branch(names)) is None:
                if names == (names := self.files.names()):
                    raise FileNotFoundError(errno.ENOENT, "a checkpoint cannot be read")
            head = self.length()
            if commits.field(head, "hash") != self._commits.field(head, "hash"):
                raise Replaced
            self._commits = commits
        if (others := self._others(names)) != self.stray_files:
            found = (e for e in self.files.entries_in(others) if not self.holds(e.sequence, e.hash))
            self.strays = sorted({e for e in found if e.digest() == e.hash and e.is_signed()})
            self.stray_files = others
        self._listed = began

    def _others(self, names: set[str]) -> set[str]:
        """The log's files that are not on this branch, such as a sync service's conflict copies."""
        spans = filter(None, map(Span.parse, names - self._known))
        self._known = self._known & names | {s.name for s in spans if self._commits.holds(s)}
        others = names - self._known
        return {n for n in others if n[0] != "." and (".jsonl" in n or ".parquet" in n)}


def as_lines(entries: Sequence[Entry]) -> bytes:
    file = io.BytesIO()
    write_log([entries], file)
    return file.getvalue()
