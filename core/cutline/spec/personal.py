"""Which fields tell apart the people, or the businesses, at one address."""

from collections.abc import Mapping

from cutline.arrays import Ints
from cutline.records.codes import combine, equal_pairs
from cutline.records.fields import Field
from cutline.records.meanings import hinting_at, hints_at
from cutline.records.records import Records
from cutline.spec.kinds import MOST, ColumnSample, is_event_date
from cutline.spec.spec import Spec
from cutline.spec.texts import is_description

NEAR = 0.1
"""Of the names shared about as seldom as any, the first column is taken."""
LASTING = 0.25
SUPPORT = 5


def with_personal(spec: Spec) -> Spec:
    """The spec as estimation uses it: if it marks nothing personal, the fields' names decide."""
    marked = [comparison.name for comparison in spec.comparisons if comparison.personal]
    if not marked and len(spec.comparisons) >= 3:
        subjects = [c.subject for c in spec.comparisons]
        given, born = (hinting_at(subjects, what)[:1] for what in ("given", "birth"))
        marked = [spec.comparisons[subjects.index(each)].name for each in given and given + born]
    comparisons = tuple(
        c.model_copy(update={"personal": spec.lookalikes and c.name in marked})
        for c in spec.comparisons
    )
    return spec.model_copy(update={"comparisons": comparisons})


def personal_fields(
    records: Records, fields: list[Field], samples: Mapping[str, ColumnSample]
) -> list[str]:
    """The given or whole name, the date of birth and an official number, where there are any."""
    if len(fields) < 2:
        return []
    numbers = [f.name for f in fields if f.kind == "code" and hints_at(f.name, "official number")]
    return _name_and_birth(records, fields, samples) + numbers[:1]


def _name_and_birth(
    records: Records, fields: list[Field], samples: Mapping[str, ColumnSample]
) -> list[str]:
    """Headers decide where they can. Otherwise the pairs of records that share a value do."""
    sample = {field.name: samples[field.inputs[0]] for field in fields}
    dates = [f for f in fields if f.kind == "date" and not is_event_date(f, sample[f.name])]
    places = [field for field in fields if _is_address(field, sample[field.name])]
    births = _called(dates, "birth")
    worded = [
        f
        for f in fields
        if f.kind in ("name", "text", "firm") and not f.without and f not in places
    ]
    worded = [field for field in worded if not hints_at(field.name, "place")]
    worded = [field for field in worded if not is_description(sample[field.name])]
    names, family = _called(worded, "given")[:1], _called(worded, "family")
    names = names or [f for f in worded if hints_at(f.name, "name") and f not in family]
    if not (names or family) and (dates or places):
        names = [f for f in worded if sample[f.name].share(r"\D\S*( \S+){0,4}") >= MOST]
        # Nearly every record has a name, so a column that is mostly empty holds something else.
        names = [f for f in names if records.table[f.inputs[0]].null_count < 0.75 * len(records)]
        names = _without_labels(names, sample)
    if not names:
        return [field.name for field in births[:1]]

    sharing = _Sharing(records)
    name = names[0]
    if len(names) > 1 and places:
        # A family name or a town goes with an address more often than a given name does.
        rates = [sharing.rate(field, places[:1]) for field in names]
        name = next(f for f, rate in zip(names, rates, strict=True) if rate <= min(rates) + NEAR)
    if dates and not births:
        # A date of birth stays the same from one of a person's records to the next.
        others = [field for field in places or fields if field not in (name, *dates)]
        same = [name, *sorted(others, key=lambda field: len(sample[field.name].counts))[-1:]]
        births = [field for field in dates if sharing.rate(field, same) >= LASTING]
    return [field.name for field in (name, *births[:1])]


def _called(fields: list[Field], what: str) -> list[Field]:
    names = hinting_at([field.name for field in fields], what)
    return [field for field in fields if field.name in names]


def _without_labels(names: list[Field], sample: Mapping[str, ColumnSample]) -> list[Field]:
    """Beside whole names that seldom repeat, a column of few values is a type, not a name."""
    variety = {f.name: len(sample[f.name].counts) / len(sample[f.name].values) for f in names}
    whole = max((variety[f.name] for f in names if f.kind != "name"), default=0.0)
    return [f for f in names if whole < MOST or variety[f.name] >= whole / 5]


def _is_address(field: Field, sample: ColumnSample) -> bool:
    numbered = r"(?s)\d+\w?,? .*\w{3}.*|(?>.*?\w{3}).* \d+[\w/-]*(,.*)?"
    return field.kind in ("postcode", "address") or (
        field.kind == "text" and sample.share(numbered) > 0.5
    )


class _Sharing:
    """How often two records that agree on some fields, as typed, agree on another."""

    def __init__(self, records: Records) -> None:
        self._records, self._size = records, len(records)

    def rate(self, field: Field, given: list[Field]) -> float:
        """Drawn towards 1, so that a handful of pairs proves nothing."""
        codes, known = self._codes([field]), self._codes(given)
        both = combine([codes, known], self._size)
        return (equal_pairs(both) + SUPPORT) / (equal_pairs(known[codes >= 0]) + SUPPORT)

    def _codes(self, fields: list[Field]) -> Ints:
        return combine(
            [self._records.interned(name).codes for f in fields for name in f.inputs], self._size
        )
