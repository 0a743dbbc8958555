"""Which text a job rests on: the name of each record, where little else tells records apart."""

from cutline.records.fields import Field
from cutline.records.meanings import meaning
from cutline.records.records import Records
from cutline.spec.levels import Comparison
from cutline.spec.spec import Spec

TITLES = {"title", "name", "product", "item"}
"""The terms in the header of a text that says what each record is."""


def is_title(field: Field) -> bool:
    return field.kind == "text" and meaning(field.inputs[0]) <= TITLES


def is_usual(field: Field, records: Records) -> bool:
    """Whether most records have it."""
    return bool(2 * records.filled(field.all_inputs).sum() > len(records))


def possible_leads(spec: Spec, records: Records) -> list[Comparison]:
    """Any text where rivals can set a false start right. Otherwise only a record's own name."""
    if len(spec.comparisons) == 1:
        return list(spec.comparisons)
    fields = {c.name: spec.field(c.subject) for c in spec.comparisons}
    usual = [c for c in spec.comparisons if is_usual(fields[c.name], records)]
    kinds = {fields[c.name].kind for c in usual}
    if spec.classic_em or kinds & {"address", "email"}:
        return []
    texts = [c for c in usual if _states_shares(c)]
    if spec.has_rivals:
        return [] if "date" in kinds else texts
    # Beside a person a firm is only an employer, and beside a title a maker or a publisher.
    if any(_is_of_people(c, fields[c.name]) for c in usual):
        return []
    if titles := [c for c in texts if is_title(fields[c.name]) and not c.personal]:
        # Several texts, such as a title, its authors and its journal, bear each other out.
        return titles if len(texts) == 1 else []
    return [c for c in texts if c.personal] or [c for c in texts if fields[c.name].kind == "firm"]


def with_leads_by_square_root(spec: Spec, records: Records) -> Spec:
    """Where few names repeat, the full adjustment takes every one that does for a common one."""
    leads = possible_leads(spec.model_copy(update={"one_to_one": False}), records)
    comparisons = tuple(
        c.model_copy(update={"frequency": "sqrt"}) if c in leads and _states_shares(c) else c
        for c in spec.comparisons
    )
    return spec.model_copy(update={"comparisons": comparisons})


def _is_of_people(comparison: Comparison, field: Field) -> bool:
    return field.part in ("given", "family") or (field.kind == "date" and comparison.personal)


def _states_shares(comparison: Comparison) -> bool:
    return any(level.match_share for level in comparison.levels)
