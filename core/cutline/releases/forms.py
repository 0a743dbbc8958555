"""Links, entities, and the input with its entities: the three forms of the result."""

import pyarrow as pa

from cutline.records.write import FORMATS
from cutline.releases.export import ReleaseForm
from cutline.review.result import Result, input_names
from cutline.runs.tables import entities_table, links_table


def _links(result: Result) -> pa.Table:
    table = links_table(result.run.records, result.run.pairs, result.links)
    approval = pa.repeat(pa.scalar(result.approval, pa.string()), len(table))
    return table.append_column("approval", approval)


def _entities(result: Result) -> pa.Table:
    return entities_table(result.run.records, result.entities.labels + 1)


def _records(result: Result) -> pa.Table:
    table, records = _entities(result), result.run.records
    for column, name in input_names(records.columns, {*table.column_names, "draft"}).items():
        table = table.append_column(name, records.table[column])
    return table


LINKS = ReleaseForm(
    "links",
    "Links",
    "Each linked pair, with its weight, its basis (threshold or decision) and the approval.",
    FORMATS,
    _links,
)
ENTITIES = ReleaseForm(
    "entities",
    "Entities",
    "Every input record once, with the number of its entity.",
    FORMATS,
    _entities,
)
RECORDS = ReleaseForm(
    "records",
    "Records with entities",
    "The input records as typed, with the number of each one’s entity added.",
    FORMATS,
    _records,
)
RELEASE_FORMS = {form.name: form for form in (LINKS, ENTITIES, RECORDS)}
