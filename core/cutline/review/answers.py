"""Verdicts that were given outside the project, before they are recorded."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cutline.arrays import Ints
from cutline.engine.scoring.pairs import pair_keys
from cutline.review.events import Verdict
from cutline.runs.run import Run
from cutline.store.store import Row


@dataclass(frozen=True, eq=False)
class Answers:
    """Verdicts on pairs of the records that their reviewers saw, which are those of `run`."""

    run: Run
    left: Ints
    right: Ints
    verdicts: Sequence[Verdict]
    comments: Sequence[str]
    reviewers: Sequence[str]
    """Names as the file claims them. Nobody has signed for them."""
    file: str = ""
    asked: str = ""
    """The blind queue whose questions these are, if any."""
    awaited: frozenset[int] = frozenset()
    """The keys of that queue's open pairs. It asks them afresh, whatever was said before."""
    adjudicates: bool = False

    def __len__(self) -> int:
        return len(self.left)

    @property
    def keys(self) -> Ints:
        return pair_keys(self.left, self.right)

    def take(self, rows: list[int]) -> "Answers":
        return replace(
            self,
            left=self.left[rows],
            right=self.right[rows],
            verdicts=[self.verdicts[row] for row in rows],
            comments=[self.comments[row] for row in rows],
            reviewers=[self.reviewers[row] for row in rows],
        )

    def answering(self, queue: str, awaited: frozenset[int], adjudicates: bool) -> "Answers":
        """As the answers to a queue. An adjudicator who is unsure leaves the matter open."""
        firm = [row for row, said in enumerate(self.verdicts) if said != "unsure"]
        kept = self.take(firm) if adjudicates else self
        return replace(kept, asked=queue, awaited=awaited, adjudicates=adjudicates)

    def as_row(self, sequence: int) -> Row:
        """As much of the event that would record them as it takes to see what would stand."""
        said = zip(self.verdicts, self.reviewers, strict=True)
        pairs = [{"verdict": verdict, "claimed": name} for verdict, name in said]
        payload = {"how": "imported", "adjudicates": self.adjudicates, "pairs": pairs}
        return Row(sequence, "1970-01-01T00:00:00Z", "", json.dumps(payload))
