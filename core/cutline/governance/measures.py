"""The ledger's record of how far the data and the result have moved from what was signed for."""

from typing import ClassVar

from cutline.document import Document
from cutline.governance.policy import Measure, Move
from cutline.records.headers import counted
from cutline.store.events import Action, Role


class Shift(Document):
    """How far one measure of one field moved between two runs, in bits."""

    field: str
    """Or, for the weight distribution, what was weighed."""
    measure: Measure
    bits: float
    noise: float
    """How much of `bits` sampling alone could account for."""
    detail: str = ""

    @property
    def excess(self) -> float:
        """What is held against the policy's limit."""
        return max(0.0, self.bits - self.noise)


class DriftMeasured(Action):
    """A run that reuses a model, measured against the run that the model is trusted on."""

    kind: ClassVar[str] = "drift.measured"
    roles: ClassVar[tuple[Role, ...]] = ("proposer", "approver", "owner")

    run: int
    baseline: int
    shifts: tuple[Shift, ...]
    within_limits: bool

    def sentence(self) -> str:
        verdict = (
            "within the limits, so m and u are reused" if self.within_limits else "past the limits"
        )
        return f"measured the drift of run {self.run} from run {self.baseline}: {verdict}"


class ResultMeasured(Action):
    """The result as it stands, against the one that was last signed for."""

    kind: ClassVar[str] = "result.measured"
    roles: ClassVar[tuple[Role, ...]] = ("proposer", "approver", "owner", "analyst")
    after_fork = "dropped"

    signed: int
    """The event that signed for it."""
    run: int
    until: int
    """The last event whose decisions and evidence count."""
    result: str
    decisions: int
    """The pairs whose standing verdict differs."""
    gained: int
    lost: int
    moves: dict[Move, float]
    missed: tuple[str, ...]
    """The rates whose targets are missed now, and were not then."""
    authors: tuple[str, ...]
    """The keys of those who have added decisions or evidence since."""

    def sentence(self) -> str:
        said = f"decisions have added {counted(self.gained, 'link')} and taken {self.lost:,} away"
        if churn := self.moves.get("churn"):
            said += (
                ". With the new extract and all that was decided since the last release, "
                f"{churn:.1f}% of its entities are merged, split or retired"
            )
        return f"measured the result against the signature in event {self.signed}: {said}"
