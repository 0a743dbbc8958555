"""The ledger's record of restricted columns."""

from typing import ClassVar

from cutline.store.events import Action, Role


class Restricted(Action):
    """All the columns whose values only owners see from here on."""

    kind: ClassVar[str] = "columns.restricted"
    roles: ClassVar[tuple[Role, ...]] = ("owner",)
    withdraws: ClassVar[bool] = True

    columns: tuple[str, ...]
    reason: str

    def sentence(self) -> str:
        return f"restricted {', '.join(self.columns) or 'no column'} to owners: {self.reason}"
