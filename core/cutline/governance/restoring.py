"""Restoring a backup, which cannot show what became of its approval afterwards."""

from dataclasses import replace
from pathlib import Path
from typing import cast

from cutline.governance.rules import Rules
from cutline.progress import Progress, silent
from cutline.store import backup
from cutline.store.verify import Verified


def restore(path: Path | str, folder: Path | str, progress: Progress = silent) -> Verified:
    """The result warns of an approval that a colleague may have revoked unseen by this user."""
    verified = backup.restore(path, folder, Rules, progress)
    approval = cast(Rules, verified.chain.rules).state.approval
    if verified.warning or approval is None:
        return verified
    return replace(
        verified,
        warning=f"The backup ends on {verified.chain.time[:10]}, with approval {approval.id} in "
        f"force. If that was revoked later, the backup does not show it. Ask "
        f"{approval.approved_by} to open the project before you release.",
    )
