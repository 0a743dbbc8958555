"""What adopting a model learned from today's verdicts would do."""

from dataclasses import dataclass

from cutline.arrays import Ints
from cutline.records.headers import counted

RECENT = 30
"""The latest answers, whose effect shows whether more would help."""
FEWEST = 60
STILL = 0.002
"""They have stopped helping when they change no more than this share of the linked pairs."""


@dataclass(frozen=True, eq=False)
class Outlook:
    verdicts: int
    linked: int
    """The pairs inside entities, under the learned model."""
    gained: int
    lost: int
    """Against the current run at its suggested threshold, with all decisions applied to both."""
    recent: int | None
    """The pairs that the latest answers moved. None while there are too few answers to tell."""
    doubted: tuple[Ints, Ints]
    """The pairs whose verdicts the other verdicts contradict, the likeliest slip first."""
    withheld: bool
    """Whether caution takes none of what the verdicts suggest."""
    adopted: bool
    """Whether the current model was learned from these very verdicts."""

    @property
    def settled(self) -> bool:
        return self.recent is not None and self.recent <= STILL * self.linked

    def change_text(self) -> str:
        if not self.verdicts:
            return "There are no answers to learn from yet."
        if self.adopted:
            return f"The model has already learned from the {counted(self.verdicts, 'answer')}."
        learning = f"Learning from {counted(self.verdicts, 'answer')} would"
        if not self.gained + self.lost:
            why = ": that is not yet enough to make a change safe" if self.withheld else ""
            return f"{learning} change no link{why}."
        changed = counted(self.gained + self.lost, "link")
        return f"{learning} change {changed}: {self.gained:,} made, {self.lost:,} broken."

    def settled_text(self) -> str:
        moved = counted(self.recent or 0, "link")
        text = f"More answers have stopped helping: the last {RECENT} changed {moved}."
        return text if self.settled else ""

    def doubt_text(self) -> str:
        count = len(self.doubted[0])
        return f"The model doubts {counted(count, 'verdict')}." if count else ""
