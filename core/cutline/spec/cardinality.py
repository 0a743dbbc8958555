"""How many partners a record may have: any number, one to one, or many to one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cutline.arrays import Bools, Ints
from cutline.errors import InputError
from cutline.records.records import Records


@dataclass(frozen=True)
class Cardinality:
    """Each kind comes down to which sources are single: an entity holds one record of those."""

    one_to_one: bool = False
    many_to_one: str | None = None
    """The source whose records have one partner at most. Several of them may share it."""
    automatic: bool = False
    """Nobody has said, so the first estimation chooses from the evidence."""

    @classmethod
    def choices(cls, sources: Sequence[str]) -> list["Cardinality"]:
        many = (cls(many_to_one=name) for name in sources)
        automatic = [cls(automatic=True)] * (len(sources) == 2)
        return [*automatic, cls(), cls(one_to_one=True), *many] if len(sources) > 1 else [cls()]

    @property
    def limited(self) -> bool:
        return self.one_to_one or self.many_to_one is not None

    @property
    def keys(self) -> dict[str, object]:
        """The spec's keys that state it."""
        return {
            "one_to_one": self.one_to_one,
            "many_to_one": self.many_to_one,
            "choose_partners": self.automatic,
        }

    @property
    def name(self) -> str:
        if self.many_to_one is not None:
            return "many to one"
        return "one to one" if self.one_to_one else "many to many"

    @property
    def rule(self) -> str:
        """What an entity may hold, for a job that is limited."""
        but = "" if self.many_to_one is None else f" but {self.many_to_one}"
        return f"at most one record of each source{but}"

    def singles(self, records: Records) -> Bools:
        """For each source, whether its records are rivals for a partner."""
        names = list(records.spans)
        if self.many_to_one is None:
            return np.full(len(names), self.one_to_one)
        if len(names) < 2:
            raise InputError("A many-to-one job needs two files or more.")
        if self.many_to_one not in names:
            raise InputError(
                f"The job is many to one from “{self.many_to_one}”, which is not a source. "
                f"Name one of these as the many side: {', '.join(names)}."
            )
        return np.array([name != self.many_to_one for name in names])

    def binds(self, records: Records) -> bool:
        """Whether two records of one source can be barred from sharing an entity."""
        return self.limited and len(records.sources) > 1

    def allows(self, records: Records, group: Ints) -> bool:
        """Whether these records may form one entity."""
        counts = np.bincount(records.source_of(group), minlength=len(records.sources))
        return not (self.binds(records) and (counts[self.singles(records)] > 1).any())
