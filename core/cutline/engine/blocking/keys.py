"""The codes on which a rule's records meet. A record may have none, one or several."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from cutline.arrays import Bools, Ints
from cutline.errors import InputError
from cutline.records.codes import combine, translate
from cutline.records.columns import share_codes
from cutline.records.fields import Key
from cutline.records.steps import gives_several
from cutline.records.values import Values
from cutline.spec.blocking import BlockingRule
from cutline.threads import slices

MAX_ENTRIES = 200_000_000


@dataclass(frozen=True, eq=False)
class Entries:
    """Record `owners[i]` has `codes[i]`, unless that is -1."""

    codes: Ints
    owners: Ints | None = None
    """None means one entry for each record."""


def has_several(rule: BlockingRule) -> bool:
    """Whether a record can be in several of the rule's blocks."""
    return any(map(gives_several, rule.keys + rule.others))


def rule_entries(values: Values, rule: BlockingRule) -> tuple[Entries, Entries]:
    """The records as lefts and as rights. Those with equal codes agree on the rule."""
    size, sides = len(values.records), list(zip(rule.keys, rule.others or rule.keys, strict=True))
    plain = [_codes(values, *keys) for keys in sides if not any(map(gives_several, keys))]
    lists = [values.key_lists(*keys) for keys in sides if any(map(gives_several, keys))]
    if len(values.spare):
        counted = values.counted(np.zeros(size, np.int32))
        plain.append((counted, counted))
    owners: list[Ints | None] = []
    columns = []
    for side in range(2 if rule.others else 1):
        records: Ints = np.arange(size if lists else 0, dtype=np.int32)
        listed: list[Ints] = []
        for each in (both[side] for both in lists):
            if each.sizes(records).sum() > MAX_ENTRIES:
                raise InputError(
                    f"The blocking rule “{rule}” gives the records over {MAX_ENTRIES:,} keys. "
                    "Block on a few rare words in place of any word."
                )
            places, keys = each.of(records)
            records, listed = records[places], [*(column[places] for column in listed), keys]
        owners.append(records if lists else None)
        columns.append([both[side][records] if lists else both[side] for both in plain] + listed)
    lengths = [size if mine is None else len(mine) for mine in owners]
    if not rule.others:
        entries = Entries(_packed(columns[0], lengths[0], size), owners[0])
        return entries, entries
    codes = _packed(
        [np.concatenate(both) for both in zip(*columns, strict=True)], sum(lengths), size
    )
    return Entries(codes[: lengths[0]], owners[0]), Entries(codes[lengths[0] :], owners[1])


def agree(values: Values, rules: Sequence[BlockingRule], left: Ints, right: Ints) -> Bools:
    """Whether each rule finds each pair, as a column for each rule."""
    # Deriving a key takes time, so it is done for the records of these pairs alone.
    numbers, places = np.unique(np.array([left, right]), return_inverse=True)
    part, found = values.subset(numbers), np.ones((len(left), len(rules)), bool)
    for r, rule in enumerate(rules):
        for key, other in zip(rule.keys, rule.others or rule.keys, strict=True):
            if gives_several(key):  # Which words are rare depends on all the records.
                found[:, r] &= keys_agree(values, key, other, left, right)
            else:
                found[:, r] &= keys_agree(part, key, other, places[0], places[1])
    return found


def keys_agree(values: Values, key: Key, other: Key, left: Ints, right: Ints) -> Bools:
    """Whether the left record of each pair has a `key` that the right one has as its `other`."""
    if not (gives_several(key) or gives_several(other)):
        ours, theirs = _codes(values, key, other)
        return np.asarray((ours[left] == theirs[right]) & (ours[left] >= 0))
    both = zip(values.key_lists(key, other), (left, right), strict=True)
    tags = [p.astype(np.int64) << 32 | keys for p, keys in (each.of(side) for each, side in both)]
    found = np.zeros(len(left), bool)
    found[np.intersect1d(tags[0], tags[1], assume_unique=True) >> 32] = True
    return found


def _codes(values: Values, key: Key, other: Key) -> tuple[Ints, Ints]:
    if key == other and key.steps:  # `values` would keep the column, which one rule alone needs.
        codes, derived = values.by_value(key)
        return (codes := translate(codes, derived.codes)), codes
    columns = share_codes([values.column(each) for each in dict.fromkeys((key, other))])
    return columns[0].codes, columns[-1].codes


def _packed(columns: Sequence[Ints], size: int, records: int) -> Ints:
    """As `combine`, but by arithmetic while that leaves room for a record number beside it."""
    spans = [int(column.max(initial=0)) + 1 for column in columns]
    if len(columns) < 2 or math.prod(spans).bit_length() + records.bit_length() > 62:
        return combine(columns, size)
    codes = np.zeros(size, np.int64)
    for part in slices(size, 1 << 15):
        own = codes[part]
        for column, span in zip(columns, spans, strict=True):
            own *= span
            own += column[part]
        own[reduce(np.bitwise_or, (column[part] for column in columns)) < 0] = -1
    return codes
