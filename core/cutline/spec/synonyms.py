"""Lists of nicknames and other synonyms: one group of equivalent values on each line."""

import re
from pathlib import Path

from cutline.errors import InputError
from cutline.records.nicknames import standard_list
from cutline.spec.defaults import NICKNAME
from cutline.spec.edits import revise, with_comparison, with_field
from cutline.spec.levels import Level
from cutline.spec.spec import Spec

Groups = tuple[tuple[str, ...], ...]


def parse_synonyms(lines: str, strict: bool = False) -> Groups:
    """Values are separated by commas, semicolons, tabs or bars. A lone value is no group."""
    cells = ((c.strip(' "') for c in re.split(r"[,;\t|]", line)) for line in lines.splitlines())
    groups = [tuple(dict.fromkeys(filter(None, line))) for line in cells]
    if strict and (alone := [group[0] for group in groups if len(group) == 1]):
        raise InputError(f"“{alone[0]}” is alone on its line. Separate the values with commas.")
    return tuple(group for group in groups if len(group) > 1)


def read_synonyms(path: Path) -> Groups:
    try:
        lines = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"Cannot read {path.name} ({error}). Choose a UTF-8 text file.") from error
    if found := parse_synonyms(lines):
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
    return _with_level(spec, name, Level(metric="exact", steps=("synonym",)), bool(groups))


def with_nicknames(spec: Spec, name: str, groups: Groups, standard: bool = True) -> Spec:
    """Give a field of given names groups of its own, each a name and then its nicknames.

    With `standard`, it keeps the list that it has, or takes today's.
    """
    field = spec.field(name)
    listed = (field.nicknames or standard_list()) if standard else ""
    spec = with_field(spec, revise(field, synonyms=groups, nicknames=listed))
    return _with_level(spec, name, NICKNAME, bool(groups or listed))


def _with_level(spec: Spec, name: str, new: Level, wanted: bool) -> Spec:
    for comparison in spec.comparisons:
        levels = comparison.levels
        if comparison.subject != name:
            continue
        others = tuple(x for x in levels if x.steps != new.steps or x.field not in (None, name))
        if not wanted:
            levels = others
        elif others == levels:
            at = int(levels[0].metric == "exact" or bool(levels[0].all))
            levels = (*levels[:at], new, *levels[at:])
        spec = with_comparison(spec, revise(comparison, levels=levels))
    return spec
