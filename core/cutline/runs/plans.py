"""Which spec to estimate, or which model to use as it is."""

from collections.abc import Iterable
from typing import Literal

from cutline.engine.model.model import Model
from cutline.errors import InputError
from cutline.records.headers import require_column
from cutline.records.records import Records
from cutline.runs.run import Run
from cutline.spec.cardinality import Cardinality
from cutline.spec.draft import draft_spec
from cutline.spec.spec import Spec


def choose_plan(
    records: Records,
    given: Spec | Model | None,
    current: Run | None,
    re_estimate: bool = False,
    ignore: Iterable[str] = (),
    one_to_one: bool = False,
    day_first: bool | None = None,
    decimal: Literal[".", ","] | None = None,
    many_to_one: str | None = None,
) -> Spec | Model:
    """What was given, or else the current run's model, or else a draft."""
    if one_to_one and many_to_one is not None:
        raise InputError("A job is one to one or many to one, not both.")
    plan, cardinality = given, Cardinality(one_to_one, many_to_one)
    if plan is None and current is not None and current.model.levels:
        plan = current.spec if re_estimate else current.model
    elif isinstance(plan, Model) and re_estimate:
        plan = plan.spec
    if plan is None:
        draft = draft_spec(records, ignore, one_to_one, day_first=day_first, decimal=decimal)
        return draft.model_copy(update=cardinality.keys)

    spec = plan if isinstance(plan, Spec) else plan.spec
    for name in ignore:
        if require_column(records.columns, name, "the records") in spec.columns:
            raise InputError(f"The spec compares {name}, so it cannot be ignored. Change the spec.")
    if cardinality.limited:
        spec = spec.model_copy(update=cardinality.keys)
    conventions: dict[str, dict[str, object]] = {
        "date": {"day_first": day_first},
        "number": {"decimal": decimal},
    }
    fields = tuple(
        field.model_copy(
            update={k: v for k, v in conventions.get(field.kind, {}).items() if v is not None}
        )
        for field in spec.fields
    )
    spec = spec.model_copy(update={"fields": fields})
    return spec if isinstance(plan, Spec) else plan.model_copy(update={"spec": spec})


def expected_columns(given: Spec | Model | None, current: Run | None) -> tuple[str, ...]:
    """The columns that the plan will read, so that a file's headers can be matched to them."""
    plan = given or (current.model if current else Spec())
    return (plan if isinstance(plan, Spec) else plan.spec).columns
