"""What an import of decisions or truth would change, in numbers and in words."""

from dataclasses import dataclass

import numpy as np

from cutline.governance.changes import changes
from cutline.quality.truth import EntityTruth, Truth
from cutline.records.headers import counted
from cutline.review.answers import Answers
from cutline.review.importing import state_after
from cutline.review.log import MATCH, NON_MATCH, VERDICTS
from cutline.review.result import Result
from cutline.review.review import binding
from cutline.review.state import DISPUTED, ReviewState
from cutline.runs.run import Run


@dataclass(frozen=True)
class DecisionsEffect:
    """On the current run at the threshold `accept`. A tuple is before and after."""

    accept: float
    matches: int
    non_matches: int
    unsure: int
    overturned: int
    """Matches that weigh less than the threshold, and non-matches that reach it."""
    lapsed: int
    """Verdicts on records that have changed or gone since the reviewer saw them."""
    links_gained: int
    links_lost: int
    disputes: tuple[int, int]
    entities: tuple[int, int]
    largest_entity: tuple[int, int]

    @classmethod
    def of(cls, answers: Answers, stood: ReviewState, run: Run, accept: float) -> "DecisionsEffect":
        states = stood, state_after(stood, run, answers)
        results = [Result(run, accept, binding(run, state), None) for state in states]
        before, after = (result.entities.sizes for result in results)
        moved = changes(*results)
        new = slice(len(states[1].log) - len(answers), None)
        verdict, intact = states[1].log.verdict[new], states[1].intact[new]
        rows = run.rows_of(states[1].left[new][intact], states[1].right[new][intact])
        against = np.where(rows >= run.pairs.first_at(accept), NON_MATCH, MATCH)
        non_matches, matches, unsure = np.bincount(verdict, minlength=len(VERDICTS)).tolist()
        disputes = [int((state.outcomes.outcome == DISPUTED).sum()) for state in states]
        return cls(
            accept,
            matches,
            non_matches,
            unsure,
            overturned=int((verdict[intact] == against).sum()),
            lapsed=int((~intact).sum()),
            links_gained=len(moved.gained),
            links_lost=len(moved.lost),
            disputes=(disputes[0], disputes[1]),
            entities=(len(before), len(after)),
            largest_entity=(int(before.max()), int(after.max())),
        )

    def lines(self) -> list[str]:
        if not self.matches + self.non_matches + self.unsure:
            return ["Nothing changes."]
        lines = [
            f"Verdicts: {self.matches:,} match, {self.non_matches:,} non-match, "
            f"{self.unsure:,} unsure. Against the accept threshold ({self.accept:g}): "
            f"{self.overturned:,}.",
            f"Links: {self.links_gained:,} gained and {self.links_lost:,} lost. "
            f"Entities: {_move(self.entities)}. Records in the largest: "
            f"{_move(self.largest_entity)}.",
        ]
        if self.disputes[0] != self.disputes[1]:
            lines.append(f"Disputed pairs: {_move(self.disputes)}.")
        if self.lapsed:
            lines.append(
                f"Lapsed at once, since a record has changed or gone: {self.lapsed:,}. "
                "The changed ones join Changed records."
            )
        return lines


@dataclass(frozen=True)
class TruthEffect:
    """On the current run's kept pairs at the threshold `accept`."""

    accept: float
    kept: int
    covered: int
    accepted: int
    """Of the covered pairs."""
    accepted_matches: int
    largest_entity: int | None
    replaces: int | None
    """The event of the truth that it takes the place of."""

    @classmethod
    def of(cls, truth: Truth, run: Run, accept: float, replaces: int | None) -> "TruthEffect":
        known, is_match = truth.label(run.pairs.left, run.pairs.right)
        first, largest = run.pairs.first_at(accept), None
        if isinstance(truth, EntityTruth):
            largest = int(np.bincount(truth.entities[truth.entities >= 0]).max())
        counts = (int(some.sum()) for some in (known, known[first:], is_match[first:]))
        covered, accepted, accepted_matches = counts
        return cls(accept, len(known), covered, accepted, accepted_matches, largest, replaces)

    def lines(self) -> list[str]:
        lines = [
            f"It covers {self.covered:,} of {counted(self.kept, 'kept pair')}. Of the "
            f"{self.accepted:,} that reach the threshold ({self.accept:g}), it calls "
            f"{self.accepted_matches:,} a match."
        ]
        if self.largest_entity is not None:
            lines.append(f"Its largest entity has {counted(self.largest_entity, 'record')}.")
        if self.replaces is not None:
            lines.append(f"It replaces the truth of event {self.replaces}.")
        return lines


def _move(counts: tuple[int, int]) -> str:
    before, after = counts
    return f"still {before:,}" if before == after else f"from {before:,} to {after:,}"
