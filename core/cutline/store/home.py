"""Where the current user's key and preferences live."""

import hashlib
import os
from pathlib import Path

import platformdirs


def home() -> Path:
    """The user's own folder, made on first use. `CUTLINE_HOME` moves it."""
    named = os.environ.get("CUTLINE_HOME")
    folder = Path(named) if named else platformdirs.user_config_path("cutline", appauthor=False)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def kept_for(project: Path, topic: str) -> Path:
    """Where this user keeps something about the project in one folder."""
    name = hashlib.sha256(os.fsencode(os.path.normcase(project.resolve()))).hexdigest()
    return home() / topic / name
