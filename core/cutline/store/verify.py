"""Checking a whole ledger: every hash, signature and artifact, with the rules replayed afresh."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from cutline.errors import InputError, Refused
from cutline.progress import Progress, silent
from cutline.store.artifacts import Artifacts
from cutline.store.chain import Chain, Entry, EventRules, Head, Tampered
from cutline.store.events import Action, Cited, Event
from cutline.store.forks import Fork, accept_fork
from cutline.store.ledgers import open_ledger
from cutline.store.log import open_file, read_log
from cutline.store.memory import Memory
from cutline.store.rewinds import note_rewind
from cutline.store.settings import Settings
from cutline.store.store import Store
from cutline.threads import in_order, slices

Pages = Iterable[Sequence[Entry]]
Proof = tuple[Entry, Event[Action] | Tampered]

CHUNK = 500
THREADS = min(os.cpu_count() or 1, 4)
"""Signature checks release the interpreter's lock; more threads would only queue for it."""


@dataclass(frozen=True)
class Verified:
    """A ledger that passed."""

    chain: Chain
    artifacts: int | None
    """How many were checked. None for an exported log, which holds none."""
    warning: str = ""

    @property
    def head(self) -> Head:
        return self.chain.head

    def sentence(self) -> str:
        artifacts = "" if self.artifacts is None else f" and {self.artifacts:,} artifacts"
        return f"All {self.head.sequence:,} events{artifacts} verify. {self.warning}".rstrip()


def verify_folder(
    folder: Path,
    new_rules: Callable[[], EventRules],
    against: Sequence[Head] = (),
    *,
    trust: bool = False,
    progress: Progress = silent,
) -> Verified:
    """Verify a project, also against the head that this user last saw there.

    `trust` accepts the ledger in place of that head, provided that it passes every other check.
    """
    memory, artifacts = Memory(folder), Artifacts(folder)
    with closing(open_ledger(folder, Settings.read(folder))) as ledger:
        accept_fork(ledger, memory)
        seen = memory.recall()
        with ledger.reading() as view:
            length = view.length()
            found = view.entry(seen.sequence) if seen else None
        pages = ledger.pages(until=length)
        verified = verify_pages(pages, new_rules, artifacts.check, against, length, progress)
    if seen and (found is None or found.hash != seen.hash):
        if not trust:
            raise memory.alarm(seen, length)
        note_rewind(folder, length)
    memory.keep(verified.head)
    if (fork := Fork.of(ledger)) and fork.open:
        said = fork.sentence(verified.chain.rules.name_of)
        raise Refused(f"{said} An owner can also set them aside, by mending the project.")
    return verified


def verify_store(store: Store, progress: Progress = silent) -> Verified:
    """Verify an open project, and leave it caught up at least as far."""
    store.outbox.flush()
    verified = verify_folder(store.folder, store.new_rules, [store.head], progress=progress)
    store.refresh()
    store.forget_rows()
    return verified


def verify_log(
    path: Path,
    new_rules: Callable[[], EventRules],
    against: Sequence[Head] = (),
    progress: Progress = silent,
) -> Verified:
    """Verify an exported log by itself."""
    with open_file(path) as file:
        length = sum(1 for _ in file)
        file.seek(0)
        return verify_pages(read_log(file), new_rules, None, against, length, progress)


def heads_in(path: Path) -> list[Head]:
    """Every head that an earlier export attests, so that the first difference can be named."""
    heads = []
    with open_file(path) as file:
        try:
            for page in read_log(file):
                for entry in page:
                    if entry.digest() != entry.hash:
                        raise Tampered(entry.sequence, "it was edited.")
                    heads.append(Head(entry.sequence, entry.hash))
        except Tampered as failure:
            raise Refused(f"The earlier log {path} is itself unsound. {failure}") from None
    if not heads:
        raise InputError(f"{path} is empty. Choose an audit log exported as .jsonl.")
    return heads


def verify_pages(
    pages: Pages,
    new_rules: Callable[[], EventRules],
    check_artifact: Callable[[str], None] | None,
    against: Sequence[Head],
    length: int,
    progress: Progress,
) -> Verified:
    """Raise `Tampered` at the first bad event, or else at the first that cites a bad file.

    A file is not missed if a later event removed it. `length` only scales the progress.
    """
    chain = Chain(new_rules())
    earlier: defaultdict[int, set[str]] = defaultdict(set)
    for head in against:
        earlier[head.sequence].add(head.hash)
    cited = Cited()
    for proofs in _proofs(pages):
        progress("Verifying the ledger", chain.head.sequence / max(length, 1))
        for entry, event in proofs:
            expected = chain.head.sequence + 1
            if entry.sequence != expected:
                found = f"event {entry.sequence} stands in its place"
                raise Tampered(expected, f"{found}, so one was dropped, moved or inserted.")
            if isinstance(event, Tampered):
                raise event
            chain.follow(entry, event)
            if expected in earlier and earlier[expected] != {entry.hash}:
                raise Tampered(expected, "it differs from the earlier copy. The log was rewritten.")
            cited.follow(expected, event.action)
    if not chain.head.sequence:
        raise Tampered(1, "it is missing, and the log is empty.")
    if (last := max(earlier, default=0)) > chain.head.sequence:
        reason = f"it is missing, though the earlier copy has {last:,} events. The log was cut."
        raise Tampered(chain.head.sequence + 1, reason)
    if check_artifact is None:
        return Verified(chain, None)
    for done, (digest, sequence) in enumerate(cited.first.items()):
        progress("Verifying the files", done / len(cited.first))
        try:
            check_artifact(digest)
        except Refused as refusal:
            raise Tampered(sequence, f"it cites a bad file. {refusal}") from None
    return Verified(chain, len(cited.first))


def _proofs(pages: Pages) -> Iterator[list[Proof]]:
    """Prove entries on several cores, a little ahead of their reader, and yield them in order."""
    unreadable = None

    def chunks() -> Iterator[Sequence[Entry]]:
        nonlocal unreadable
        try:
            for page in pages:
                yield from (page[part] for part in slices(len(page), CHUNK))
        except Tampered as failure:
            unreadable = failure  # An earlier event may be bad too, and must be named first.

    yield from in_order(_prove, chunks(), THREADS)
    if unreadable:
        raise unreadable


def _prove(entries: Sequence[Entry]) -> list[Proof]:
    proofs: list[Proof] = []
    for entry in entries:
        try:
            proofs.append((entry, entry.proven()))
        except Tampered as failure:
            proofs.append((entry, failure))
    return proofs
