"""Restoring a backup, which cannot show what became of its approval afterwards."""

from dataclasses import replace
from pathlib import Path
from typing import cast

from cutline.governance.rules import Rules
from cutline.governance.state import State
from cutline.progress import Progress, silent
from cutline.store import backup
from cutline.store.settings import Settings
from cutline.store.verify import Verified

UNCONFIRMED = (
    "The project was restored from a backup, which cannot show whether the approval was revoked "
    "later. An approver must confirm that it stands, by signing for the result."
)


def restore(path: Path | str, folder: Path | str, progress: Progress = silent) -> Verified:
    """The result warns of an approval that a colleague may have revoked unseen by this user."""
    verified = backup.restore(path, folder, Rules, progress)
    state = cast(Rules, verified.chain.rules).state
    if verified.warning or state.approval is None:
        return verified
    if doubts(state, Settings.read(Path(folder)).restored):
        return replace(verified, warning=UNCONFIRMED)
    ends = f"The backup ends on {verified.chain.time[:10]}, with approval {state.approval.id}"
    return replace(verified, warning=f"{ends} in force.")


def doubts(state: State, restored: int) -> dict[str, str]:
    """By code: that a team's approval is from before a restore, and nobody has signed since."""
    if not restored or state.approval is None:
        return {}
    last = max(each.sequence for each in (*state.approval.signatures, *state.release_signatures))
    is_team = len(state.people.everyone()) > 1
    return {"restored": UNCONFIRMED} if last <= restored and is_team else {}
