"""Which fields tell apart the people, or the businesses, at one address."""

import re
from collections.abc import Mapping

import numpy as np

from cutline.blocking.blocks import combine
from cutline.estimation.kinds import Sample, is_event_date
from cutline.estimation.redundancy import FAMILY, GIVEN
from cutline.model.spec import Spec
from cutline.records.fields import Field
from cutline.records.records import Records
from cutline.records.values import intern

_NAME = re.compile(r"name|naam|navn|namn|nazw|nome?(?![a-z])|company|firm|имя|фио|назван|姓名|氏名")
_BIRTH = re.compile(r"^(?!.*(place|ort|lieu|lugar|name|country)).*(birth|dob|born|geb|nais|naci)")


def with_personal(spec: Spec) -> Spec:
    """The spec as estimation uses it: if it marks nothing personal, the fields' names decide."""
    marked = [comparison.name for comparison in spec.comparisons if comparison.personal]
    if not marked and len(spec.comparisons) >= 3:
        given, born = (
            [c.name for c in spec.comparisons if pattern.search(c.subject.lower())]
            for pattern in (GIVEN, _BIRTH)
        )
        marked = given and given[:1] + born[:1]
    comparisons = tuple(
        c.model_copy(update={"personal": spec.lookalikes and c.name in marked})
        for c in spec.comparisons
    )
    return spec.model_copy(update={"comparisons": comparisons})


def personal_fields(
    records: Records, fields: list[Field], samples: Mapping[str, Sample]
) -> list[str]:
    """The given or whole name, and the date of birth, as far as the records have them."""
    if len(fields) < 3:
        return []
    dates = [field for field in fields if field.kind == "date"]
    lasting = [field for field in dates if not is_event_date(field, samples[field.inputs[0]])]
    births = [field for field in lasting if _BIRTH.search(field.name.lower())]
    of_people = bool(lasting) or any(_is_address(f, samples[f.inputs[0]]) for f in fields)
    name = _own_name(records, fields, of_people)
    found = births[:1] if name is None else [name, *(births or lasting)[:1]]
    return [field.name for field in found]


def _is_address(field: Field, sample: Sample) -> bool:
    numbered = r"(?s)\d+\w?,? .*\w{3}.*|.*\w{3}.* \d+\w?"
    return field.kind == "postcode" or (field.kind == "text" and sample.share(numbered) > 0.5)


def _own_name(records: Records, fields: list[Field], of_people: bool) -> Field | None:
    worded = [field for field in fields if field.kind in ("name", "text") and not field.without]
    if given := [field for field in worded if GIVEN.search(field.name.lower())]:
        return given[0]
    worded = [field for field in worded if not FAMILY.search(field.name.lower())]
    named = [field for field in worded if _NAME.search(field.name.lower())]
    # With no telling header, a name is what the record of a person or a business starts with.
    leading = (named or [field for field in fields[:2] if field in worded and of_people])[:2]
    if len(leading) < 2 or leading[0].kind == "text":
        return next(iter(leading), None)
    others = [intern(records.table[f.inputs[0]]) for f in fields if f not in leading]
    places = [column.codes for column in others if len(column.text) > len(records) / 50]

    def shared(field: Field) -> float:
        codes = intern(records.table[field.name]).codes
        joints = (np.bincount(combine([codes, place], len(codes)) + 1)[1:] for place in places)
        return float(sum(counts @ (counts - 1) for counts in joints))

    # A family name goes with an address more often than a given name does.
    return min(leading, key=shared)
