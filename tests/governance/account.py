"""A plain account of what `adopt_pairs` and some verdicts release. It never asks the program."""

from dataclasses import dataclass

import numpy as np

from tests.support.signoff import SIZE

ACCEPT, REJECT = 3, -5
PAIRS = [(left, left + 1) for left in range(0, SIZE, 2)]
STRANGERS = [(0, SIZE - 3), (2, SIZE - 5)]
"""Pairs that no run keeps. Nobody in these tests decides the pairs that they touch."""


def standing(decisions):
    """Each reviewer's last verdict counts, and a dispute decides nothing."""
    said = {}
    for reviewer, verdicts in decisions:
        for pair, verdict in verdicts.items():
            said.setdefault(pair, {})[reviewer] = verdict
    return {pair: "match" in by.values() for pair, by in said.items() if len(set(by.values())) == 1}


def links(weights, verdicts):
    accepted = {pair: weight >= ACCEPT for pair, weight in zip(PAIRS, weights, strict=True)}
    return frozenset(pair for pair, linked in (accepted | verdicts).items() if linked)


def together(linked):
    """Every pair of records that a chain of links connects."""
    groups = {}
    for pair in linked:
        group = frozenset().union(*(groups.get(record, {record}) for record in pair))
        groups.update(dict.fromkeys(group, group))
    return {(a, b) for a, group in groups.items() for b in group if a < b}


@dataclass(frozen=True)
class Seen:
    """What a signer had before them."""

    verdicts: dict
    expected_share: float
    target_missed: bool

    def allows(self, weights, verdicts, limit):
        band = [PAIRS[row] for row in np.flatnonzero((weights >= REJECT) & (weights < ACCEPT))][
            ::-1
        ]
        before, now = links(weights, self.verdicts), links(weights, verdicts)
        likely = band[: round(self.expected_share * len(band))]
        expected = sum(pair not in self.verdicts for pair in likely) if now - before else 0
        change = len(before - now) + max(len(now - before) - expected, 0)
        size = max(len(together(before)) + expected, 100)
        return (before ^ now) <= set(band) and 100 * change / size <= limit
