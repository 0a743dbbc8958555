"""A project that has gone back in time cannot know which entity ids it gave out afterwards.

So it skips a stretch of numbers. The stretch is longer than any register, which clears the ids that
were lost, and of a random length, which clears those of another copy that has skipped too.
"""

import json
import secrets
from pathlib import Path

from cutline.errors import InputError
from cutline.store.access import file_mode
from cutline.store.atomic import atomic

REWOUND = "rewound.json"
LEAST, SPREAD = 10**9, 10**10
"""Ids then have up to 11 digits, the most that a spreadsheet shows in full."""


def note_rewind(folder: Path, sequence: int) -> None:
    """The ledger has this many events, and later ones may be lost."""
    noted = {"event": sequence, "skip": LEAST + secrets.randbelow(SPREAD)}
    with atomic(folder / REWOUND, mode=file_mode(folder)) as scratch:
        scratch.write_text(json.dumps(noted) + "\n")


def skipped_since(folder: Path, sequence: int, before: float) -> int:
    """How many ids are skipped between two events."""
    try:
        noted = json.loads((path := folder / REWOUND).read_bytes())
        return int(noted["skip"]) if sequence <= noted["event"] < before else 0
    except FileNotFoundError:
        return 0
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(f"{path} cannot be read. Restore the project from a backup.") from None
