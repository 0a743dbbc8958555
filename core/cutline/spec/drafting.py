"""A spec while it is being drafted, which each drafting rule revises in turn."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from cutline.records.fields import Field, Part
from cutline.records.meanings import role
from cutline.records.records import Records
from cutline.spec.kinds import ColumnSample
from cutline.spec.levels import Comparison


@dataclass(eq=False)
class Drafting:
    """Each field has one comparison of its name, but for those that only others' levels read."""

    records: Records
    samples: dict[str, ColumnSample]
    """Of every column with values that is not ignored, even if only one source has it."""
    placeholders: dict[str, tuple[str, ...]]
    day_first: bool | None
    fields: dict[str, Field] = field(default_factory=dict)
    comparisons: dict[str, Comparison] = field(default_factory=dict)

    def columns(self, *roles: str) -> list[str]:
        """The columns whose headers have one of these roles."""
        return [name for name in self.samples if role(name) in roles]

    def field_of(self, *columns: str, **options: object) -> Field:
        """A field that reads these columns, without their placeholders."""
        missing = tuple(dict.fromkeys(p for name in columns for p in self.placeholders[name]))
        plain = Field(name="_".join(columns), columns=columns * (len(columns) > 1), missing=missing)
        return plain.model_copy(update=options)

    def by_source(self, sample: ColumnSample) -> list[ColumnSample]:
        """The sample's part in each source that has some of it."""
        cells: dict[int, dict[int, str | None]] = {}
        sources = self.records.source_of(np.array(list(sample.cells), np.int64)).tolist()
        for source, (row, cell) in zip(sources, sample.cells.items(), strict=True):
            if cell:
                cells.setdefault(source, {})[row] = cell
        return [ColumnSample(sample.name, cells[source]) for source in sorted(cells)]

    def is_shared(self, columns: Iterable[str]) -> bool:
        """Whether these columns have values in two sources, or in the only one."""
        parts = np.split(self.records.filled(columns), self.records.starts[1:-1])
        return sum(bool(part.any()) for part in parts) >= min(len(parts), 2)

    def distinct(self, column: str) -> pa.Array:
        return self.records.interned(column).text

    def with_part(self, part: Part) -> Field | None:
        return next((each for each in self.fields.values() if each.part == part), None)

    def is_personal(self, own: Field) -> bool:
        return own.name in self.comparisons and self.comparisons[own.name].personal

    def free_name(self, name: str) -> str:
        """For a field that is no column."""
        taken = name in self.records.columns or name in self.fields
        return self.free_name(f"{name}_") if taken else name

    def put(self, new: Field, comparison: Comparison | None, personal: bool = False) -> None:
        self.fields[new.name] = new
        if comparison is not None:
            personal = personal or self.is_personal(new)
            self.comparisons[new.name] = comparison.model_copy(update={"personal": personal})

    def drop(self, name: str) -> None:
        self.fields.pop(name, None)
        self.comparisons.pop(name, None)

    def first_of(self, readings: list[Field], name: str | None = None) -> Field:
        """One field that takes the first of these readings to give a value."""
        first, *others = readings
        named = {"name": name, "columns": first.inputs} if name not in (None, first.name) else {}
        return first.model_copy(update={"otherwise": tuple(others), **named})
