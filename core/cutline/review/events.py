"""The ledger's record of clerical review."""

from typing import ClassVar, Literal

import pydantic

from cutline.document import Document
from cutline.store.events import Action, Role

Verdict = Literal["non-match", "match", "unsure"]
How = Literal["single", "imported", "entity", "bulk"]

_SAID = {"match": "a match", "non-match": "not a match", "unsure": "unsure"}


class ReviewOpened(Action):
    """The first decision on a snapshot of records fixes how its records are fingerprinted.

    The salt is an artifact, so an exported ledger gives no way to test guesses at a record.
    """

    kind: ClassVar[str] = "review.opened"
    roles: ClassVar[tuple[Role, ...]] = ("analyst",)
    after_fork = "repeated"

    records: str
    columns: tuple[str, ...]
    salt: str

    def sentence(self) -> str:
        return "began the review of these records"

    def artifacts(self) -> tuple[str, ...]:
        return (self.records, self.salt)


class PairVerdict(Document):
    """A verdict on two records, with their numbers and fingerprints in the snapshot reviewed."""

    source_l: str
    id_l: str
    source_r: str
    id_r: str
    left: int
    right: int
    print_l: int
    print_r: int
    verdict: Verdict
    comment: str = ""
    """Only format 1 kept it here."""
    claimed: str = ""
    """For an imported verdict, who the file says gave it."""


class Decided(Action):
    """One act of review: a pair, two groups of records, a grid of pairs or an imported file."""

    kind: ClassVar[str] = "review.decided"
    roles: ClassVar[tuple[Role, ...]] = ("analyst",)
    routine: ClassVar[bool] = True
    after_fork = "repeated"
    event_numbers = ("opened",)

    opened: int
    """The `ReviewOpened` event of the snapshot reviewed."""
    pairs: tuple[PairVerdict, ...] = pydantic.Field(min_length=1)
    how: How = "single"
    queue: str = ""
    """The queue's name, or the imported file's."""
    asked: str = ""
    """For an imported file, the blind queue whose questions it answers, if any."""
    seconds: float | None = None
    adjudicates: bool = False
    """True supersedes every reviewer's earlier verdicts on these pairs, not only the actor's."""
    comments: str = ""
    """The artifact with each pair's comment. Checked when read, it blocks nothing if lost."""

    def sentence(self) -> str:
        count = f"{len(self.pairs):,} {'pair' if len(self.pairs) == 1 else 'pairs'}"
        verb = "adjudicated" if self.adjudicates else "decided"
        if self.how == "imported":
            return f"imported decisions on {count} from {self.queue or 'a table'}"
        pair = self.pairs[0]
        comment = f": {pair.comment}" if pair.comment else ""
        if self.how != "single":
            return f"{verb} {count} {'in bulk' if self.how == 'bulk' else 'by entity'}{comment}"
        records = f"{pair.source_l} {pair.id_l} and {pair.source_r} {pair.id_r}"
        return f"{verb} {records} as {_SAID[pair.verdict]}{comment}"


class Undone(Action):
    """Its actor takes back one of their own decisions, or, with a reason, anybody's import.

    What that had superseded stands again.
    """

    kind: ClassVar[str] = "review.undone"
    roles: ClassVar[tuple[Role, ...]] = ("analyst",)
    routine: ClassVar[bool] = True
    after_fork = "repeated"
    event_numbers = ("decision",)

    decision: int
    reason: str = ""

    def sentence(self) -> str:
        if self.reason:
            return f"undid the decisions of event {self.decision}: {self.reason}"
        return f"undid their decision in event {self.decision}"


class Claimed(Action):
    """The batch that a reviewer holds. It replaces their last one; an empty batch releases it."""

    kind: ClassVar[str] = "review.claimed"
    roles: ClassVar[tuple[Role, ...]] = ("analyst",)
    routine: ClassVar[bool] = True
    after_fork = "dropped"

    records: str
    pairs: tuple[tuple[int, int], ...]
    minutes: float = pydantic.Field(ge=0, le=24 * 60)

    def sentence(self) -> str:
        if not self.pairs:
            return "released their batch"
        return f"claimed a batch of {len(self.pairs):,} for {self.minutes:g} minutes"


class DoubleReviewSet(Action):
    """The share of decided pairs that a second reviewer is asked about, blind."""

    kind: ClassVar[str] = "review.double"
    roles: ClassVar[tuple[Role, ...]] = ("proposer", "owner")

    share: float = pydantic.Field(ge=0, le=1)

    def sentence(self) -> str:
        return f"set blind double review to {self.share:.0%} of decided pairs"


class ContextSet(Action):
    """Columns that reviewers see beside the compared ones, and those that make a household.

    None leaves the choice to Cutline.
    """

    kind: ClassVar[str] = "context.set"
    roles: ClassVar[tuple[Role, ...]] = ("analyst", "proposer", "owner")

    columns: tuple[str, ...] | None = None
    household: tuple[str, ...] | None = None

    def sentence(self) -> str:
        context, household = (
            "the usual columns" if names is None else ", ".join(names) or "no column"
            for names in (self.columns, self.household)
        )
        return f"set the context of review to {context}, with households by {household}"
