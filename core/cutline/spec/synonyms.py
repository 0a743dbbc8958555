"""Lists of nicknames and other synonyms: one group of equivalent values on each line."""

import re
from pathlib import Path

from cutline.errors import InputError
from cutline.spec.edits import revise, with_comparison, with_field
from cutline.spec.levels import Level
from cutline.spec.spec import Spec

Groups = tuple[tuple[str, ...], ...]


def read_synonyms(path: Path) -> Groups:
    """Values are separated by commas, semicolons, tabs or bars."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"Cannot read {path.name} ({error}). Choose a UTF-8 text file.") from error
    cells = ((cell.strip(' "') for cell in re.split(r"[,;\t|]", line)) for line in lines)
    groups = (tuple(dict.fromkeys(filter(None, line))) for line in cells)
    if found := tuple(group for group in groups if len(group) > 1):
        return found
    raise InputError(
        f"{path.name} has no line with two values. Write one group on each line, "
        "such as william,bill,will."
    )


def with_synonyms(spec: Spec, name: str, groups: Groups) -> Spec:
    """Give a field its synonyms, and each comparison of it a level for them after exact agreement.

    With no groups, that level goes again.
    """
    spec = with_field(spec, revise(spec.field(name), synonyms=groups))
    for comparison in spec.comparisons:
        levels = comparison.levels
        if comparison.subject != name:
            continue
        others = tuple(level for level in levels if not _tests_synonyms(level, name))
        if not groups:
            levels = others
        elif others == levels:
            at = int(levels[0].metric == "exact" or bool(levels[0].all))
            levels = (*levels[:at], Level(metric="exact", steps=("synonym",)), *levels[at:])
        spec = with_comparison(spec, revise(comparison, levels=levels))
    return spec


def _tests_synonyms(level: Level, name: str) -> bool:
    return level.steps == ("synonym",) and level.field in (None, name)
