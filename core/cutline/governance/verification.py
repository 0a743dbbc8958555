"""Verifying whatever an auditor has in hand: a project, an exported log or a backup."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

from cutline.errors import InputError
from cutline.governance import flags
from cutline.governance.in_force import moment
from cutline.governance.rules import Rules
from cutline.progress import Progress, silent
from cutline.store.backup import verify_backup
from cutline.store.chain import Head
from cutline.store.verify import Verified, heads_in, verify_folder, verify_log


def verify(
    target: Path,
    against: Path | None = None,
    heads: Sequence[Head] = (),
    *,
    trust: bool = False,
    progress: Progress = silent,
) -> Verified:
    """Raise `Tampered` at the first bad event. The ledger must extend `against` and `heads`."""
    earlier = [*(heads_in(against) if against else ()), *heads]
    if target.is_dir():
        return verify_folder(target, Rules, earlier, trust=trust, progress=progress)
    if target.suffix.lower() == ".zip":
        return verify_backup(target, Rules, earlier, progress)
    if target.suffix.lower() == ".jsonl":
        return verify_log(target, Rules, earlier, progress)
    raise InputError(
        f"{target} is not a project's folder, an audit log (.jsonl) or a backup (.zip)."
    )


def origin(verified: Verified) -> str:
    """Whose ledger it is. Anybody can make one that verifies, so an auditor must know."""
    state = cast(Rules, verified.chain.rules).state
    first = state.history[0]
    creator = f"{state.people.name_of(first.actor)} (key {first.actor[:16]})"
    said = f"Project {state.project[:12]}, created by {creator} on {moment(first.time)}."
    return f"{said} {flags.DEMO}" if state.demo else said
