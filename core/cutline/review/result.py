"""The result of a linkage: a run, a threshold and the decisions that stood at one event."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from cutline.arrays import Floats

if TYPE_CHECKING:
    from cutline.engine.entities.entities import Entities, Links
    from cutline.engine.entities.verdicts import Verdicts
    from cutline.runs.run import Run


@dataclass(frozen=True, eq=False)
class Result:
    run: Run
    accept: float
    verdicts: Verdicts
    approval: str | None
    """None for a draft."""

    @cached_property
    def entities(self) -> Entities:
        return self.run.entities(self.accept, self.verdicts)

    @cached_property
    def links(self) -> Links:
        from cutline.engine.entities.entities import links

        return links(self.run.pairs, self.accept, self.entities, self.verdicts)

    @cached_property
    def digest(self) -> str:
        """The hash that a signature binds: of the run's records and pairs, entities and links."""
        scored, links = self.run.scored, self.links
        found = hashlib.sha256(f"{scored.records} {scored.pairs}".encode())
        for part in (self.entities.labels, links.left, links.right, links.decided):
            found.update(part.astype("<i8").tobytes())
        return found.hexdigest()

    @cached_property
    def weights(self) -> Floats:
        """Each link's weight. NaN for a decided pair that the run did not keep."""
        return self.run.pairs.weights_at(self.links.rows)


def input_names(columns: list[str], reserved: set[str]) -> dict[str, str]:
    """A name for each input column that clashes with none of an export's own."""
    taken, names = {name.casefold() for name in (*columns, *reserved)}, {}
    for column in columns:
        name = column
        if column.casefold() in reserved:
            while name.casefold() in taken:
                name = f"input_{name}"
        names[column] = name
    return names
