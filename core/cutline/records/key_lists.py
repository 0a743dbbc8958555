"""Several blocking keys for one value: its words or items, its rarest tokens, or pairs of those.

Two values that share most of their weight nearly always share one of their few rarest tokens,
however many other values do too. So an entity of hundreds of records is still one block.
"""

from dataclasses import dataclass

import numpy as np

from cutline.arrays import Ints
from cutline.jit import kernel
from cutline.records.columns import Column
from cutline.records.fields import Key
from cutline.records.tokens import Tokens, Unit


@dataclass(frozen=True, eq=False)
class KeyLists:
    """Value v has the keys `keys[starts[v] : starts[v + 1]]`, and record r the value `codes[r]`."""

    codes: Ints
    starts: Ints
    keys: Ints

    def sizes(self, records: Ints) -> Ints:
        codes = self.codes[records]
        return np.where(codes < 0, 0, self.starts[codes + 1] - self.starts[codes])

    def of(self, records: Ints) -> tuple[Ints, Ints]:
        """For every key of these records: its record's place in `records`, and the key."""
        sizes = self.sizes(records)
        places = np.repeat(np.arange(len(records), dtype=np.int32), sizes)
        shifts = self.starts[self.codes[records]] - (np.cumsum(sizes) - sizes)
        return places, self.keys[np.arange(len(places)) + shifts[places]]


def unit_of(key: Key, column: Column) -> Unit:
    """What the last step of a key splits its values into."""
    if key.steps[-1].startswith("rare_grams"):
        return "grams"
    return "items" if column.is_list else "words"


def list_keys(step: str, tokens: Tokens, weights: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """The `starts` and `keys` that a step gives, for values with so many records each."""
    name, _, argument = step.partition(":")
    if name == "any_word":
        return tokens.starts, tokens.ids
    # A token of one record alone, such as a misspelling, finds nothing and must not take a place.
    useful = tokens.holders > 1
    useful[tokens.ids[np.repeat(counts > 1, np.diff(tokens.starts))]] = True
    ranks = np.empty(len(weights), np.int32)
    ranks[np.lexsort((tokens.hashes, -weights))] = np.arange(len(ranks))
    ranks[~useful] = len(ranks)
    rarest = np.full((len(counts), int(argument)), len(ranks), np.int32)
    _keep_least(tokens.starts, tokens.ids, ranks, rarest)
    present = rarest < len(ranks)
    if name != "word_pairs":
        return np.append(0, np.cumsum(present.sum(axis=1))), rarest[present]
    first, second = np.triu_indices(rarest.shape[1], 1)
    pairs = rarest[:, first].astype(np.int64) << 32 | rarest[:, second]
    # A lone word makes a pair with nothing.
    present = present[:, np.where(second == 1, 0, second)]
    keys = np.unique(pairs[present], return_inverse=True)[1].astype(np.int32)
    return np.append(0, np.cumsum(present.sum(axis=1))), keys


@kernel
def _keep_least(starts: Ints, ids: Ints, ranks: Ints, least: Ints) -> None:
    """Sort the least ranks of each value's tokens into its row."""
    for value in range(len(least)):
        for token in ids[starts[value] : starts[value + 1]]:
            rank = ranks[token]
            for place in range(least.shape[1]):
                held = least[value, place]
                least[value, place], rank = min(held, rank), max(held, rank)
