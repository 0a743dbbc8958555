"""The quality of the review itself, as codes and numbers for those who sign for its figures."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from cutline.document import Document
from cutline.quality.assessment import ResultQuality
from cutline.quality.checking import Inquiry
from cutline.quality.sample import Sample
from cutline.quality.searching import ClericalSearch
from cutline.records.headers import counted
from cutline.review.log import SINGLE
from cutline.supervision.known import Score

HASTY_SECONDS = 0.5
"""Nobody reads two records in less."""
_HASTY_SHARE = 0.1
_WAVE_SIZES = 40, 300
_MOVED_SHARE = 0.01
"""A further wave is worth its work once decisions have moved this share of the links."""

Finding = Literal[
    "sample_open",
    "sample_outgrown",
    "sample_spent",
    "one_reviewer",
    "second_opinions_open",
    "second_opinions_stranded",
    "disputes_open",
    "hasty",
    "search_open",
    "search_lapsed",
]


class ReviewerCount(Document):
    """One person's verdicts on the sample and the search."""

    key: str
    claimed: str
    """The name in an imported file, which the holder of `key` signed."""
    verdicts: int
    hasty: int


class ReviewQuality(Document):
    """The counts of second opinions and disputes cover the sample and the search together."""

    drawn: int = 0
    answered: int = 0
    unsure: int = 0
    reviewers: tuple[ReviewerCount, ...] = ()
    second_due: int = 0
    second_stranded: int = Field(default=0, exclude=True)
    """Those of the due that no analyst may give. A new analyst could, so it is not stored."""
    second_given: int = 0
    second_own: int = 0
    """Given by whoever gave the first opinion."""
    agreed: int = 0
    disputes: int = 0
    uncovered: int = 0
    """Pairs that new records or later decisions brought, and that no pick stands for."""
    wave: int = 0
    """The size of a further wave that would cover them, or 0 if none is needed."""
    spent: bool = False
    search_drawn: int = 0
    search_done: int = 0
    search_lapsed: bool = False
    scores: tuple[Score, ...] = ()
    """Each reviewer's answers to the known pairs that were mixed into their queues."""

    @property
    def hasty(self) -> int:
        return sum(each.hasty for each in self.reviewers)

    @property
    def second_open(self) -> int:
        """Those of the due that somebody may give."""
        return self.second_due - self.second_stranded

    @property
    def findings(self) -> tuple[Finding, ...]:
        verdicts = sum(each.verdicts for each in self.reviewers)
        found: dict[Finding, object] = {
            "sample_open": self.answered < self.drawn,
            "sample_outgrown": self.wave,
            "sample_spent": self.spent,
            "one_reviewer": len(self.reviewers) == 1,
            "second_opinions_open": self.second_open,
            "second_opinions_stranded": self.second_stranded,
            "disputes_open": self.disputes,
            "hasty": self.hasty > _HASTY_SHARE * verdicts,
            "search_open": self.search_done < self.search_drawn,
            "search_lapsed": self.search_lapsed,
        }
        return tuple(code for code, holds in found.items() if holds)

    def describe(self, finding: Finding) -> str:
        return {
            "sample_open": f"{self.answered:,} of the sample’s {self.drawn:,} pairs are answered.",
            "sample_outgrown": (
                f"The sample does not cover {counted(self.uncovered, 'pair')} that a later run or "
                f"verdict brought, so they count both ways. Draw a further wave of {self.wave:,}."
            ),
            "sample_spent": "The last sample fed this model, so it cannot test it. Draw a new one.",
            "one_reviewer": "One reviewer gave every verdict, so no misjudgement would show.",
            "second_opinions_open": (
                f"{counted(self.second_open, 'second opinion')} still to give. "
                "Until then, a slip counts as an error of the linkage."
            ),
            "second_opinions_stranded": (
                f"Not given: {counted(self.second_stranded, 'second opinion')}, since every "
                "analyst has given the first or seen it in a release. So a slip counts as an "
                "error of the linkage, unless a new analyst checks."
            ),
            "disputes_open": f"{counted(self.disputes, 'disagreement')} still to settle.",
            "hasty": f"{counted(self.hasty, 'verdict')} took less than half a second.",
            "search_open": (
                f"The search is done for {self.search_done:,} of {self.search_drawn:,} records."
            ),
            "search_lapsed": "The last search was of other records, or fed this model.",
        }[finding]

    def lines(self) -> dict[str, str]:
        """For display. Who reviewed is in `reviewers`."""
        second = f"{self.second_given:,} of {self.second_given + self.second_due:,}"
        if self.second_own:
            second += f", {self.second_own:,} by the first reviewer"
        scores = "; ".join(f"{score.name}: {score.text()}" for score in self.scores)
        return {
            "Sample answered": f"{self.answered:,} of {self.drawn:,}"
            if self.drawn
            else "no sample",
            "Second opinions": second,
            "Agreement": f"{self.agreed / self.second_given:.1%}" if self.second_given else "–",
            "Open disputes": f"{self.disputes:,}",
            "Verdicts in under half a second": f"{self.hasty:,}",
            "Pairs not covered": f"{self.uncovered:,}",
            "Records searched": (
                f"{self.search_done:,} of {self.search_drawn:,}" if self.search_drawn else "none"
            ),
        } | ({"Known answers right": scores} if scores else {})


def with_cover(review: ReviewQuality, sample: Sample, released: ResultQuality) -> ReviewQuality:
    """With what the sample leaves uncovered of a result, and a wave at the sample's own density."""
    uncovered = sample.undrawn + released.unknown
    needed = sample.undrawn or released.unknown > _MOVED_SHARE * released.accepted
    size = int(np.clip(sample.size * uncovered // max(sample.design.kept, 1), *_WAVE_SIZES))
    wave = min(size, uncovered) if needed else 0
    return review.model_copy(update={"uncovered": uncovered, "wave": wave})


def of_inquiries(
    inquiries: Sequence[Inquiry], sample: Sample | None, search: ClericalSearch | None
) -> ReviewQuality:
    """The part that follows from the replies alone."""
    counts: Counter[str] = Counter()
    if sample is not None:
        counts.update(drawn=sample.size, answered=sample.size - sample.left, unsure=sample.unsure)
    if search is not None:
        counts.update(search_drawn=len(search.picks), search_done=search.done)
    rows = np.zeros(0, np.int64)
    for each in inquiries:
        replies, opinions = each.replies, each.replies.opinions
        first, second = (replies.people(place)[opinions.compared] for place in (0, 1))
        counts.update(
            second_due=int(each.due.sum()),
            second_given=len(first),
            second_own=int((first == second).sum()),
            agreed=int((opinions.compared & ~opinions.differ).sum()),
            disputes=int(opinions.disputed.sum()),
        )
        rows = np.union1d(rows, replies.rows[replies.rows >= 0])
    if not len(rows):
        return ReviewQuality.model_validate(dict(counts))
    log = inquiries[0].replies.log
    table = log.table.select(["actor", "claimed", "seconds"]).take(rows)
    hasty = (np.asarray(table["seconds"]) < HASTY_SECONDS) & (log.how[rows] == SINGLE)
    people = list(zip(table["actor"].to_pylist(), table["claimed"].to_pylist(), strict=True))
    hurried = Counter(person for person, is_hasty in zip(people, hasty, strict=True) if is_hasty)
    reviewers = tuple(
        ReviewerCount(key=key, claimed=claimed, verdicts=count, hasty=hurried[key, claimed])
        for (key, claimed), count in Counter(people).most_common()
    )
    return ReviewQuality.model_validate({"reviewers": reviewers, **counts})
