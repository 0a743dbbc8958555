"""The candidates of several rules, each pair belonging to the first rule that finds it."""

from collections.abc import Sequence

import numpy as np

from cutline.arrays import Bools, Ints
from cutline.engine.blocking.blocks import Blocks, rule_blocks
from cutline.errors import InputError
from cutline.records.values import Values
from cutline.spec.blocking import BlockingRule
from cutline.threads import in_order

MAX_CANDIDATES = 20_000_000_000


class Candidates:
    """Rule r pairs record i with a later j when `left_keys[i, r] == right_keys[j, r] > 0`."""

    def __init__(
        self,
        values: Values,
        rules: Sequence[BlockingRule],
        within_sources: bool = False,
        threads: int | None = None,
    ) -> None:
        self.rules = tuple(rules) or (BlockingRule(),)
        values.prepare([key for rule in self.rules for key in rule.keys + rule.others], threads)
        shape = (len(values.records), len(self.rules))
        self.right_keys = np.zeros(shape, np.int32)
        crossed = any(rule.others for rule in self.rules)
        self.left_keys = np.zeros(shape, np.int32) if crossed else self.right_keys

        def build(r: int) -> Blocks:
            blocks = rule_blocks(values, self.rules[r], within_sources)
            self.left_keys[blocks.lefts, r] = blocks.stops
            self.right_keys[blocks.members, r] = blocks.member_stops
            return blocks

        self.blocks = list(in_order(build, range(len(self.rules)), threads))
        self.size = sum(blocks.size for blocks in self.blocks)
        """Pairs that several rules find count several times."""
        if self.size > MAX_CANDIDATES:
            worst = max(range(len(self.rules)), key=lambda r: self.blocks[r].size)
            raise InputError(
                f"Blocking gives {self.size:,} pairs, over the limit of {MAX_CANDIDATES:,}. The "
                f"rule “{self.rules[worst]}” gives {self.blocks[worst].size:,}: add a field to it, "
                "mark its commonest value as missing, or re-estimate with automatic blocking."
            )

    def found_by(self, left: Ints, right: Ints) -> Bools:
        """Which rules find each pair."""
        keys = self.left_keys[left]
        return np.asarray((keys == self.right_keys[right]) & (keys > 0))

    def sample(self, size: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """All distinct candidates, or a uniform sample of at most about `size` of them."""
        lefts, rights = [], []
        for r, blocks in enumerate(self.blocks):
            share = min(blocks.size, round(size * blocks.size / max(self.size, 1)))
            left, right = blocks.pairs(np.sort(rng.choice(blocks.size, share, replace=False)))
            first = ~self.found_by(left, right)[:, :r].any(axis=1)
            lefts.append(left[first])
            rights.append(right[first])
        return np.concatenate(lefts), np.concatenate(rights)
