"""An analyst's answer about groups of records, as the fewest verdicts on pairs that state it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from cutline.arrays import Ints, components
from cutline.errors import InputError
from cutline.review.events import Verdict
from cutline.review.log import MATCH, NON_MATCH
from cutline.review.state import ReviewState
from cutline.runs.run import Run


@dataclass(frozen=True)
class Statement:
    """A verdict that has yet to be recorded."""

    left: int
    right: int
    verdict: Verdict


def statements(state: ReviewState, groups: Sequence[Ints]) -> list[Statement]:
    """What to record so that each group stands as one entity, apart from the others.

    Standing verdicts that say otherwise are contradicted, those that agree are not repeated,
    each group is chained by matches, and each two groups get one non-match.
    """
    outcomes = state.outcomes
    place = np.full(len(state.group), -1, np.int32)
    for position, members in enumerate(groups):
        place[members] = position
    shown = (place[outcomes.left] >= 0) & (place[outcomes.right] >= 0)
    left, right, outcome = outcomes.left[shown], outcomes.right[shown], outcomes.outcome[shown]
    together = place[left] == place[right]
    wrong = outcome != np.where(together, MATCH, NON_MATCH)
    said = [
        Statement(a, b, "match" if same else "non-match")
        for a, b, same in zip(
            *(side[wrong].tolist() for side in (left, right, together)), strict=True
        )
    ]
    chained, lowest = components(left[together], right[together])
    for members in groups:
        heads = np.setdiff1d(members, chained[chained != lowest]).tolist()
        said += [Statement(heads[0], head, "match") for head in heads[1:]]
    apart = set(zip(place[left].tolist(), place[right].tolist(), strict=True))
    for first, second in combinations(range(len(groups)), 2):
        if not {(first, second), (second, first)} & apart:
            said.append(Statement(int(groups[first][0]), int(groups[second][0]), "non-match"))
    return said


def check_groups(run: Run, groups: Sequence[Ints]) -> None:
    """Refuse an arrangement that no result could honour."""
    members = np.concatenate(groups)
    if len(np.unique(members)) < len(members):
        raise InputError("A record can be in one group only.")
    cardinality = run.model.spec.cardinality
    if not all(cardinality.allows(run.records, group) for group in groups):
        raise InputError(
            f"This job is {cardinality.name}, so a group can hold {cardinality.rule}. "
            "Move the record that does not belong to a group of its own."
        )
