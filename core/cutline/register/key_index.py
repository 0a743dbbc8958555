"""The blocking keys of a snapshot, indexed so that a new record finds its candidates at once.

It finds every pair that the rules would find if the record were in the snapshot. A key on rare
tokens finds some more, since any record that holds such a token counts, however many rarer ones it
has. Keys are known by 64-bit hashes of their text.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from cutline import arrays
from cutline.arrays import Ints, Words
from cutline.records.fields import Key
from cutline.records.interning import ODD, hash_text
from cutline.records.key_lists import KeyLists
from cutline.records.steps import gives_several
from cutline.records.values import Values
from cutline.spec.blocking import BlockingRule

_LOW = 0xFFFFFFFF


class HashIndex:
    """Numbers, filed under hashes that may repeat."""

    def __init__(self, hashes: Words | Ints, numbers: Ints) -> None:
        order = np.argsort(hashes)
        self._hashes, self._numbers = hashes[order], numbers[order].astype(np.int32)

    def find(self, hashes: Words | Ints) -> tuple[Ints, Ints]:
        """For every number under these hashes: its hash's place in `hashes`, and the number."""
        starts, stops = self._ranges(hashes)
        sizes = stops - starts
        places = np.repeat(np.arange(len(hashes)), sizes)
        return places, self._numbers[np.arange(len(places)) + (stops - np.cumsum(sizes))[places]]

    def _ranges(self, hashes: Words | Ints) -> tuple[Ints, Ints]:
        # Searching in rising order keeps to the cache.
        order, found = np.argsort(hashes), np.empty((2, len(hashes)), np.int64)
        found[0, order] = self._hashes.searchsorted(hashes[order])
        found[1, order] = self._hashes.searchsorted(hashes[order], "right")
        return found[0], found[1]


@dataclass(frozen=True, eq=False)
class _Side:
    """A rule, with the new record on one side of it."""

    new: tuple[Key, ...]
    old: tuple[Key, ...]
    new_is_left: bool | None
    """None when both sides have the same keys."""


class KeyIndex:
    def __init__(self, values: Values, rules: tuple[BlockingRule, ...]) -> None:
        self._values, self._sides = values, list[_Side]()
        for rule in rules:
            if rule.others:
                self._sides.append(_Side(rule.keys, rule.others, True))
            self._sides.append(
                _Side(rule.others or rule.keys, rule.keys, False if rule.others else None)
            )
        values.prepare(key for side in self._sides for key in side.old)
        everyone = np.arange(len(values.records), dtype=np.int32)
        blocked = everyone[values.counted(everyone) >= 0]
        self._plain: dict[tuple[Key, ...], HashIndex] = {}
        # Tokens are filed by block, or a common word would list its holders in every other one.
        self._tokens: dict[tuple[tuple[Key, ...], Key], HashIndex] = {}
        self._known: dict[Key, Ints] = {}
        olds = _blocks(values, [side.old for side in self._sides])
        for side, blocks in zip(self._sides, olds, strict=True):
            several = [
                pair for pair in zip(side.old, side.new, strict=True) if gives_several(pair[0])
            ]
            held = blocked[blocks[blocked] > 0]
            for key, other in several:
                tokens = values.key_tokens(key, other, values.column(key))[0]
                places, ids = KeyLists(values.column(key).codes, tokens.starts, tokens.ids).of(held)
                filed = _filed(tokens.hashes[ids], blocks[held[places]])
                self._tokens[side.old, key] = HashIndex(filed, held[places])
                self._known[key] = np.sort(tokens.hashes)
            if not several:
                self._plain[side.old] = HashIndex(blocks[held], held)

    def candidates(self, new: Values, place: int) -> tuple[Ints, Ints]:
        """Each distinct pair of a new record and a record of the snapshot.

        The new records would stand just before the record numbered `place`.
        """
        found, blocks = [], _blocks(new, [side.new for side in self._sides])
        for side, own in zip(self._sides, blocks, strict=True):
            tags = self._meeting(side, new, own)
            if side.new_is_left is not None:
                tags = tags[(tags & _LOW >= place) == side.new_is_left]
            found.append(tags)
        tags = np.sort(np.concatenate(found))
        tags = tags[np.diff(tags, prepend=-1) > 0]
        return tags >> 32, tags & _LOW

    def _meeting(self, side: _Side, new: Values, blocks: Words) -> Ints:
        if (index := self._plain.get(side.old)) is not None:
            places, records = index.find(blocks)
            return places << 32 | records
        keys = zip(side.new, side.old, strict=True)
        several = (pair for pair in keys if gives_several(pair[0]))
        return reduce(np.intersect1d, (self._sharing(side, new, blocks, *pair) for pair in several))

    def _sharing(self, side: _Side, new: Values, blocks: Words, key: Key, other: Key) -> Ints:
        """A block's pairs whose old record holds the tokens that the step picks from the new."""
        tokens, weights = new.key_tokens(key, other, new.column(key))
        step, _, most = key.steps[-1].partition(":")
        lists = KeyLists(new.column(key).codes, tokens.starts, tokens.ids)
        owners, ids = lists.of(np.arange(len(new.records)))
        order = np.lexsort((tokens.hashes[ids], -weights[ids], owners))
        order = order[arrays.places(tokens.hashes[ids[order]], self._known[other]) >= 0]
        owners, hashes = owners[order].astype(np.int64), tokens.hashes[ids[order]]
        if most:
            rarest = np.arange(len(owners)) - owners.searchsorted(owners) < int(most)
            owners, hashes = owners[rarest], hashes[rarest]
        places, records = self._tokens[side.old, other].find(_filed(hashes, blocks[owners]))
        tags, shared = np.unique(owners[places] << 32 | records, return_counts=True)
        needed = np.minimum(np.bincount(owners), 2 if step == "word_pairs" else 1)
        return np.extract(shared >= needed[tags >> 32], tags)


def _blocks(values: Values, rules: list[tuple[Key, ...]]) -> Iterator[Words]:
    """For each rule, one hash of the keys that a record has once, or 0 if any is missing."""
    hashed: dict[Key, tuple[Ints, Words]] = {}
    for keys in rules:
        blocks = np.ones(len(values.records), np.uint64)
        present = np.ones(len(blocks), bool)
        for key in (key for key in keys if not gives_several(key)):
            if key not in hashed:
                column = values.column(key)
                hashed[key] = column.codes, np.append(hash_text(column.text), ODD)
            codes, hashes = hashed[key]
            present &= codes >= 0
            blocks = blocks * ODD + hashes[codes]
        yield blocks * present


def _filed(tokens: Ints, blocks: Words) -> Words:
    return tokens.astype(np.uint64) * ODD + blocks
