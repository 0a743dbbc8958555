"""Whether records are sites, which an address tells apart and a name does not.

Lists of sites name one place in many ways: by its operator, its programme, or both. So the names at
one address are related without being near copies. In a register of firms they are near copies, or
those of unrelated tenants.
"""

import re
from collections import Counter, defaultdict
from itertools import combinations

import numpy as np

from cutline.records.fields import Field
from cutline.records.meanings import meaning
from cutline.spec.drafting import Drafting
from cutline.spec.kinds import MOST

LEAST_ADDRESSES = 30
COMMON = 0.05
"""A word in this share of the names relates none of them."""
LOOSE = 0.4
"""The share of the addresses with several names at which those are only loosely related."""

_SITE = {"site", "branch", "store", "outlet", "premises", "location", "facility", "establishment"}
_PERSONAL_NAME = r"[^\d\s]+( +[^\d\s]+){0,5}"


def names_sites(draft: Drafting, name: Field, address: Field) -> bool:
    """By its header, or else by the names that share an address."""
    if draft.is_personal(name) and _SITE & meaning(name.name):
        return True
    # Relatives, and the firms of one group, also have related names.
    people = draft.with_part("given") or draft.columns("birth", "birthyear", "age", "sex")
    if people or name.kind != "text" or name.columns or len(address.inputs) > 1:
        return False
    sample = draft.samples[name.name]
    if sample.share(_PERSONAL_NAME) > MOST or draft.records.filled(name.inputs).mean() < MOST:
        return False
    holders = Counter(word for value in sample.counts for word in _words(value))
    common = {word for word, count in holders.items() if count >= COMMON * len(sample.counts)}

    def is_loose(one: frozenset[str], other: frozenset[str]) -> bool:
        return bool((one & other) - common) and 3 * len(one & other) < 2 * len(one | other)

    loose = [
        np.mean([is_loose(*pair) for pair in combinations(group, 2)])
        for group in _names_by_address(draft, name.name, address.inputs[0])
    ]
    return len(loose) >= LEAST_ADDRESSES and bool(np.mean(loose) >= LOOSE)


def _words(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", name.lower()))


def _names_by_address(draft: Drafting, name: str, address: str) -> list[list[frozenset[str]]]:
    """The words of a few of the names at each sampled address that has several."""
    codes = draft.records.interned(address).codes
    rows = np.flatnonzero(np.isin(codes, codes[draft.samples[address].rows]))
    names: dict[int, set[frozenset[str]]] = defaultdict(set)
    cells = draft.records.table[name].take(rows).to_pylist()
    for code, cell in zip(codes[rows].tolist(), cells, strict=True):
        if cell:
            names[code].add(_words(cell))
    return [sorted(group, key=sorted)[:6] for group in names.values() if len(group) > 1]
