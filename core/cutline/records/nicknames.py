"""Nicknames. One can stand for several names, so two values agree when they can stand for one.

A field carries its whole list as text, `william: bill will; robert: bob`, so that a stored model
means the same whichever release of the `nicknames` package is installed later.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

import pyarrow as pa


@cache
def standard_list() -> str:
    """The English nicknames of the `nicknames` package."""
    from nicknames import NickNamer

    groups = sorted(NickNamer().nickname_lookup.items())
    lines = (
        f"{name}: {' '.join(sorted(filter(str.isalpha, short)))}"
        for name, short in groups
        if name.isalpha()
    )
    return "; ".join(lines)


def groups_in(listed: str) -> list[list[str]]:
    """Each name, followed by its nicknames."""
    return [words for line in listed.split(";") if (words := line.replace(":", " ").split())]


@cache
def given_names() -> frozenset[str]:
    """Every name in the standard list, by which a column of given names can be recognised."""
    return frozenset(name for group in groups_in(standard_list()) for name in group)


def formal_names(groups: Iterable[Sequence[str]]) -> tuple[pa.Array, pa.Array]:
    """Every name in a group and, as words, the names that it can stand for."""
    formal = defaultdict[str, set[str]](set)
    for group in groups:
        for name in group:
            formal[name].add(group[0].replace(" ", "_"))
    meanings = [" ".join(sorted(names)) for names in formal.values()]
    return pa.array(list(formal), pa.string()), pa.array(meanings, pa.string())
