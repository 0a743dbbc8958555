"""The candidates of several rules, each pair belonging to the first block that holds it."""

from collections.abc import Callable, Sequence

import numpy as np

from cutline.arrays import Bools, Ints
from cutline.engine.blocking.blocks import Blocks, rule_blocks
from cutline.engine.blocking.keys import agree, has_several
from cutline.engine.blocking.membership import Membership
from cutline.errors import InputError
from cutline.records.values import Values
from cutline.spec.blocking import BlockingRule
from cutline.threads import in_order

MAX_CANDIDATES = 20_000_000_000


class Candidates:
    """The blocks of each rule, and the blocks that each record is in."""

    def __init__(
        self,
        values: Values,
        rules: Sequence[BlockingRule],
        within_sources: bool = False,
        threads: int | None = None,
        parts: Callable[[Values, BlockingRule, bool], list[Blocks]] | None = None,
    ) -> None:
        """`parts` gives some of a rule's pairs in place of all. Each part counts as a rule."""
        self.rules = tuple(rules) or (BlockingRule(),)
        values.prepare([key for rule in self.rules for key in rule.keys + rule.others], threads)
        self._values = values
        find = parts or (lambda *given: [rule_blocks(*given)])
        found = list(in_order(lambda rule: find(values, rule, within_sources), self.rules, threads))
        self.rules = tuple(rule for rule, own in zip(self.rules, found, strict=True) for _ in own)
        self.blocks = [blocks for own in found for blocks in own]
        self.size = sum(blocks.size for blocks in self.blocks)
        """Pairs that several blocks hold count several times."""
        if self.size > MAX_CANDIDATES:
            worst = max(range(len(self.rules)), key=lambda r: self.blocks[r].size)
            raise InputError(
                f"Blocking gives {self.size:,} pairs, over the limit of {MAX_CANDIDATES:,}. The "
                f"rule “{self.rules[worst]}” gives {self.blocks[worst].size:,}: add a field to it, "
                "mark its commonest value as missing, or re-estimate with automatic blocking."
            )
        several = list(map(has_several, self.rules))
        crossed = parts is not None or any(rule.others for rule in self.rules)
        self.membership = Membership.of(len(values.records), self.blocks, several, crossed, threads)

    def found_by(self, left: Ints, right: Ints) -> Bools:
        """Which rules find each pair."""
        keys = self.membership.left_keys[left]
        found = np.asarray((keys == self.membership.right_keys[right]) & (keys > 0))
        for r, rule in enumerate(self.rules):
            if has_several(rule):
                found[:, r] = agree(self._values, [rule], left, right)[:, 0]
        return found

    def sample(self, size: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """All distinct candidates, or a uniform sample of at most about `size` of them."""
        lefts, rights = [], []
        for r, blocks in enumerate(self.blocks):
            share = min(blocks.size, round(size * blocks.size / max(self.size, 1)))
            positions = np.sort(rng.choice(blocks.size, share, replace=False))
            left, right = blocks.pairs(positions)
            first = self.membership.are_first(r, left, right, blocks.stops[blocks.rows(positions)])
            lefts.append(left[first])
            rights.append(right[first])
        return np.concatenate(lefts), np.concatenate(rights)
