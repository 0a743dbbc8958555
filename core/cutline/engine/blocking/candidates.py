"""The candidates of several rules, each pair belonging to the first block that holds it."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from cutline.arrays import Ints
from cutline.engine.blocking.blocks import Blocks, rule_blocks
from cutline.engine.blocking.keys import has_several
from cutline.engine.blocking.membership import Membership
from cutline.engine.blocking.pair_list import PairList, are_small
from cutline.errors import InputError
from cutline.records.codes import MEMORY_BEFORE_SPEED_ABOVE
from cutline.records.values import Values
from cutline.spec.blocking import BlockingRule
from cutline.threads import cores, in_order

MAX_CANDIDATES = 20_000_000_000
UNCOUNTED = 200
"""So many pairs for each record may be given out before all are counted against the limit."""
BUILDERS = 2
"""So many rules have their blocks found at once."""


class Candidates:
    """A rule's blocks can outweigh the records, so they are found only when their turn comes."""

    def __init__(
        self,
        values: Values,
        rules: Sequence[BlockingRule],
        within_sources: bool = False,
        threads: int | None = None,
        parts: Callable[[Values, BlockingRule, bool], list[Blocks]] | None = None,
    ) -> None:
        """`parts` gives some of a rule's pairs in place of all. Each part counts as a rule."""
        self._values, self._within_sources, self._threads = values, within_sources, threads
        self.rules, self._parts = tuple(rules) or (BlockingRule(),), list[Blocks]()
        if parts is not None:
            found = in_order(lambda rule: parts(values, rule, within_sources), self.rules, threads)
            each = [(r, part) for r, own in zip(self.rules, found, strict=True) for part in own]
            self.rules, self._parts = tuple(r for r, _ in each), [part for _, part in each]

    @cached_property
    def size(self) -> int:
        """Pairs that several blocks hold count several times. Too many are refused."""
        sizes = [self._blocks(r).size for r in range(len(self.rules))]
        if sum(sizes) > MAX_CANDIDATES:
            raise InputError(
                f"Blocking gives {sum(sizes):,} pairs, over the limit of {MAX_CANDIDATES:,}. The "
                f"rule “{self.rules[np.argmax(sizes)]}” gives {max(sizes):,}: add a field to it, "
                "mark its commonest value as missing, or re-estimate with automatic blocking."
            )
        return sum(sizes)

    def in_turn(self) -> tuple[Membership, Iterator[Blocks]]:
        """Each rule's blocks, and a membership that knows of all those given so far.

        A rule of small blocks gives none. Its pairs go into one list, which comes last.
        """
        records, numbers = len(self._values.records), range(len(self.rules))
        if records > MEMORY_BEFORE_SPEED_ABOVE and not self._parts:
            # Deriving a key takes as much memory as finding blocks, so the two are kept apart.
            self._values.prepare([key for rule in self.rules for key in rule.keys], self._threads)
        several = [r for r in numbers if has_several(self.rules[r])]
        held = dict(zip(several, in_order(self._blocks, several, self._threads), strict=True))
        crossed = bool(self._parts) or any(rule.others for rule in self.rules)
        membership = Membership.of(records, len(numbers), held, crossed)

        def built(r: int) -> Blocks:
            blocks, later = held.pop(r) if r in several else self._blocks(r), self.rules[r + 1 :]
            self._values.forget_derived(k for rule in later for k in rule.keys + rule.others)
            if r not in (*several, numbers[-1]) and not are_small(blocks):
                membership.enter(r, blocks)
            return blocks

        def found() -> Iterator[Blocks]:
            room, listed = min(UNCOUNTED * records, MAX_CANDIDATES), PairList(records)
            builders = min(cores(self._threads), BUILDERS)
            for r, blocks in enumerate(in_order(built, numbers, builders, builders)):
                if (room := room - blocks.size) < 0:
                    room = self.size
                if r in several or membership.entered[r]:
                    yield blocks
                elif len(numbers) > 1 and listed.takes(blocks):
                    yield Blocks.none()
                else:
                    yield membership.enter(r, blocks) if listed or r != numbers[-1] else blocks
            yield listed.emptied()

        return membership, found()

    def sample(self, size: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """All distinct candidates, or a uniform sample of at most about `size` of them."""
        lefts, rights, (membership, found) = [], [], self.in_turn()
        every = list(found)
        total = max(sum(blocks.size for blocks in every), 1)
        for r, blocks in enumerate(every):
            share = min(blocks.size, round(size * blocks.size / total))
            positions = np.sort(rng.choice(blocks.size, share, replace=False))
            left, right = blocks.pairs(positions)
            first = membership.are_first(r, left, right, blocks.stops[blocks.rows(positions)])
            lefts.append(left[first])
            rights.append(right[first])
        return np.concatenate(lefts), np.concatenate(rights)

    def _blocks(self, r: int) -> Blocks:
        if self._parts:
            return self._parts[r]
        return rule_blocks(self._values, self.rules[r], self._within_sources)
