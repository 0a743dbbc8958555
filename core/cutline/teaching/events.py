"""The ledger's record of the questions that teach a model."""

from typing import ClassVar

from cutline.store.events import Action, Role


class QuestionsChosen(Action):
    """The Teach queue from now on, as record numbers in one snapshot."""

    kind: ClassVar[str] = "teach.chosen"
    roles: ClassVar[tuple[Role, ...]] = ("analyst", "proposer")
    routine: ClassVar[bool] = True
    after_fork = "dropped"

    records: str
    left: tuple[int, ...]
    right: tuple[int, ...]
    again: int = 0
    """So many at the front have verdicts already, and need new ones."""

    def sentence(self) -> str:
        return f"chose questions to teach the model ({len(self.left):,})"
