"""Automatic blocking: the rules that find the most matches for the pairs that they cost.

Rules of one to four keys are priced on a sample of records and tried on a sample of matches. A
greedy cover then takes, again and again, the rule that finds the most matches still missing, less
its price. The known matches lack whatever earlier rules missed, so two other kinds stand beside
them: guessed ones, and ones that are dealt from the known ones' fields.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import groupby

import numpy as np
import pyarrow.compute as pc

from cutline.arrays import Bools, Floats, Ints, Words
from cutline.engine.blocking.blocks import all_pairs
from cutline.engine.blocking.keys import agree
from cutline.engine.blocking.pricing import SampleBlocks, dense
from cutline.records.fields import Key, Kind
from cutline.records.lots import draw_lots
from cutline.records.meanings import is_place
from cutline.records.steps import gives_several
from cutline.records.values import Values
from cutline.spec.blocking import BlockingRule

EXHAUSTIVE = 7_500_000
"""Up to this many pairs, all are compared."""
ROUGHER = 1.5
"""For estimation, that many times fewer."""
PAIRS_PER_RECORD = 20
PAIRS_PER_MATCH = 5
"""Where entities are large, the matches alone would use up the budget."""
MAX_RULES = 24
MAX_KEYS = 4
RATES = (1.0, 0.25, 0.064, 0.016, 0.004)
"""The share of the matches that the whole budget of pairs would have to find, at each step."""
SORTING, FETCHING = 1.2, 4.0
"""What a rule costs, in pairs: for each key of a record, which is sorted and then held in memory,
and for each that finds a partner."""
PRICED_ON = 20_000
"""Records, up to a million. Past that it grows as the root, to price as finely for each record."""
TRIED_ON = 8_192
BEAM = 300
DEALS = 4
MOVED = 0.15
"""The share of the guessed matches in which every field of place has changed."""

_RARE = ("rare_words:2", "rare_words:5", "word_pairs:4", "rare_grams:3", "rare_grams:10")
PARTS: dict[Kind, tuple[str, ...]] = {
    "name": ("prefix:1", "prefix:3", "suffix:3", "any_word"),
    "text": ("prefix:3", "prefix:6", "last_word", *_RARE),
    "firm": ("prefix:3", "prefix:6", "no_legal_form", *_RARE),
    "address": ("prefix:6", "first_word", "rare_words:2", "word_pairs:3"),
    "prose": ("rare_words:5", "word_pairs:4"),
    "code": ("prefix:4", "suffix:4"),
    "postcode": ("drop_last:2",),
    "email": ("prefix:6",),
    "date": ("year", "month_day"),
    "number": ("prefix:1",),
    "point": ("prefix:5",),
    "list": ("first_word", "rare_words:3", "any_word"),
}
"""Parts of a value that often survive an error in it."""


Kept = Callable[[Mapping[str, Ints]], Bools]
"""Whether pairs would be kept, given how each field agrees: fully (2), partly, not (0), or -1."""


class RuleChooser:
    """Chooses rules over the given fields of one snapshot."""

    def __init__(self, values: Values, fields: list[str], within_sources: bool, seed: int) -> None:
        self._values, self._seed = values, seed
        self._pairs = all_pairs(values.records, within_sources, values.spare)
        self.budget = max(4 * EXHAUSTIVE, PAIRS_PER_RECORD * len(values.records))
        self._fields = sorted(fields)
        self._options: list[tuple[tuple[int, ...], float]] = []

    @cached_property
    def _keys(self) -> list[Key]:
        keys = []
        for name in self._fields:
            steps = PARTS.get(self._values.field(name).kind, ())
            if "any_word" in steps and not self._has_few_words(name):
                steps = steps[:-1]
            keys += [Key(field=name), *(Key(field=name, steps=(step,)) for step in steps)]
        return keys

    @cached_property
    def _several(self) -> set[int]:
        return {k for k, key in enumerate(self._keys) if gives_several(key)}

    @cached_property
    def _sample(self) -> Ints:
        lots = self._values.lots or draw_lots(self._values.records)
        return lots.sample(
            round(PRICED_ON * max(len(lots.hashes) / 1e6, 1) ** 0.5), seed=self._seed
        )

    def choose(
        self,
        matches: tuple[Ints, Ints] | None = None,
        are_kept: Kept | None = None,
        rough: bool = False,
    ) -> tuple[BlockingRule, ...]:
        """`rough` takes only the bargains, which find enough matches to estimate from."""
        if self._pairs <= (EXHAUSTIVE / ROUGHER if rough else EXHAUSTIVE):
            return (BlockingRule(),)
        if matches is not None and PAIRS_PER_MATCH * len(matches[0]) > self.budget:
            self.budget, self._options = PAIRS_PER_MATCH * len(matches[0]), []
        rng = np.random.default_rng(self._seed)
        agree = self._guessed(rng, are_kept)
        weights = [1.0]
        if matches is not None and len(matches[0]) >= 100:
            observed = self._observed(*matches, rng)
            dealt = [self._dealt(observed, rng) for _ in range(DEALS)]
            agree = np.hstack([agree, observed, *dealt])
            weights = [0.2, 0.4, *[0.4 / DEALS] * DEALS]
        bits = np.packbits(agree, axis=1).view(np.uint64)
        self.price()
        finds = np.array([np.bitwise_and.reduce(bits[list(keys)]) for keys, _ in self._options])
        prices = np.array([price for _, price in self._options])
        worth = np.array(weights) / TRIED_ON
        chosen = _cover(finds, worth, prices / self.budget, RATES[:2] if rough else RATES)
        options = sorted((self._options[index] for index in chosen), key=lambda option: option[1])
        return tuple(BlockingRule(keys=tuple(self._keys[k] for k in keys)) for keys, _ in options)

    def price(self) -> None:
        """The costly part of choosing, which needs no matches and so can be done ahead."""
        if not self._options and self._pairs > EXHAUSTIVE / ROUGHER:
            self._options = self._priced()

    def _guessed(self, rng: np.random.Generator, are_kept: Kept | None) -> Bools:
        """Which keys agree in made-up matches, with each field missing as often as it really is.

        None does in a match with too little evidence to be kept, since finding it gains nothing.
        """
        rows, stayed, agreement = [], rng.random(TRIED_ON) >= MOVED, {}
        for field, keys in groupby(self._keys, lambda key: key.field):
            codes = self._values.column(Key(field=field)).codes
            present = codes[rng.choice(self._sample, TRIED_ON)] >= 0
            present &= rng.random(TRIED_ON) < np.sqrt(present.mean())
            present &= stayed | (not is_place(self._values.field(field)))
            worded = self._values.field(field).kind in ("text", "firm", "prose")
            whole = present & (rng.random(TRIED_ON) < (0.25 if worded else 0.7))
            # Some texts are reworded so much that only a wide net finds them.
            changed = rng.random(TRIED_ON) ** 0.5 if worded else 0.6
            partly = whole.copy()
            for key in keys:
                kept = rng.random(TRIED_ON) < 1 - changed ** _tries(key) if key.steps else False
                rows.append(whole | (present & kept))
                partly |= rows[-1]
            agreement[field] = np.where(present, partly * 1 + whole, -1)
        return np.asarray(np.array(rows) & (are_kept is None or are_kept(agreement)))

    def _observed(self, left: Ints, right: Ints, rng: np.random.Generator) -> Bools:
        rows = rng.integers(len(left), size=TRIED_ON)
        rules = [BlockingRule(keys=(key,)) for key in self._keys]
        return agree(self._values, rules, left[rows], right[rows]).T

    def _dealt(self, observed: Bools, rng: np.random.Generator) -> Bools:
        """Matches that take each field from another known one, and all their places from one."""
        fields = [self._values.field(key.field) for key in self._keys]
        hands = [None if is_place(field) else field.name for field in fields]
        rows = {hand: rng.permutation(TRIED_ON) for hand in dict.fromkeys(hands)}
        return np.array([agrees[rows[hand]] for agrees, hand in zip(observed, hands, strict=True)])

    def _priced(self) -> list[tuple[tuple[int, ...], float]]:
        """Affordable sets of keys. A set grows only while it is dear, since a key loses matches."""
        drawn = np.sort(self._sample)
        total, size = len(self._values.records), len(drawn)
        part = self._values.subset(drawn)
        columns = [dense(size, *self._sample_keys(key, part, drawn)) for key in self._keys]
        scale = 2.0 * self._pairs / max(size * (size - 1), 1)
        cheap, options = self.budget / 50, []
        growing: dict[tuple[int, ...], SampleBlocks] = {(): SampleBlocks.whole(size)}
        for length in range(1, MAX_KEYS + 1):
            prices = {
                (*keys, k): scale * blocks.pairs_with(columns[k])
                for keys, blocks in growing.items()
                for k in self._extensions(keys)
            }
            for keys, price in prices.items():
                if price <= self.budget:
                    entries = max([size, *(len(columns[k].keys) for k in keys)])
                    options.append((keys, _with_overhead(price, total * entries / size)))
            dear = sorted((keys for keys in prices if prices[keys] > cheap), key=prices.__getitem__)
            growing = {
                keys: growing[keys[:-1]].narrowed(columns[keys[-1]])
                for keys in dear[:BEAM]
                if length < MAX_KEYS and self._extensions(keys)
            }
        return options or [(keys, 0.0) for keys in dear[:1]]

    def _sample_keys(self, key: Key, part: Values, drawn: Ints) -> tuple[Ints, Ints]:
        if gives_several(key):
            return self._values.key_lists(key, key)[0].of(drawn)
        codes = part.column(key).codes
        return np.flatnonzero(codes >= 0), codes[codes >= 0]

    def _extensions(self, keys: tuple[int, ...]) -> list[int]:
        """Later keys of other fields; past two keys, only whole fields."""
        # Two lists multiply a record's keys, and the time taken to price them.
        listed = not self._several.isdisjoint(keys)
        used = {self._keys[k].field for k in keys}
        later = range(keys[-1] + 1 if keys else 0, len(self._keys))
        return [
            k
            for k in later
            if self._keys[k].field not in used
            and not (len(keys) > 1 and self._keys[k].steps)
            and not (listed and k in self._several)
        ]

    def _has_few_words(self, field: str) -> bool:
        """Whether enough values have several words or items to block on any, and few have many."""
        column = self._values.column(Key(field=field))
        codes = column.codes[self._sample]
        sizes = pc.list_value_length(
            replace(column, text=column.text.take(codes[codes >= 0])).items
        )
        return 1.1 <= (pc.mean(sizes).as_py() or 0) <= 8


def _tries(key: Key) -> float:
    """How many chances a part of a value gives two records to meet."""
    if not gives_several(key):
        return 1.0
    name, _, count = key.steps[-1].partition(":")
    return int(count or 2) / (1 if name in ("any_word", "rare_words") else 2)


def _with_overhead(pairs: float, entries: float) -> float:
    paired = -math.expm1(-2 * pairs / entries)
    return pairs + entries * (SORTING + FETCHING * paired)


def _cover(finds: Words, worth: Floats, shares: Floats, rates: tuple[float, ...]) -> list[int]:
    """Greedy cover within one budget, bargains first: the price of pairs falls step by step."""

    def missed_by(rules: list[int]) -> Words:
        return np.asarray(~np.bitwise_or.reduce(finds[rules], axis=0))

    def gains(options: Words, rules: list[int]) -> Floats:
        counts = np.bitwise_count(options & missed_by(rules))
        by_kind = counts.reshape(*counts.shape[:-1], len(worth), -1).sum(axis=-1, dtype=np.uint16)
        return np.asarray(by_kind @ worth)

    chosen: list[int] = []
    for rate in rates:
        while len(chosen) < MAX_RULES:
            fits = shares <= 1 - shares[chosen].sum()
            net = np.where(fits, gains(finds, chosen) - rate * shares, 0.0)
            if net.max() <= 0:
                break
            chosen.append(int(net.argmax()))
            # A new rule can make earlier ones needless.
            for rule in chosen[:-1]:
                rest = [other for other in chosen if other != rule]
                if gains(finds[rule], rest) < rate * shares[rule]:
                    chosen = rest
    return chosen or [int(shares.argmin())]
