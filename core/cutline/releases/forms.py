"""The forms in which the result is released."""

import pyarrow as pa

from cutline.records.write import FORMATS
from cutline.register.ids import all_new
from cutline.releases.export import ReleaseForm, ReleaseJob
from cutline.releases.golden import golden_table
from cutline.releases.joined import harmless_columns, id_name, joined_table
from cutline.review.result import input_names
from cutline.runs.tables import entities_table, links_table


def _links(job: ReleaseJob) -> pa.Table:
    result = job.result
    table = links_table(result.run.records, result.run.model, result.run.pairs, result.links)
    approval = pa.repeat(pa.scalar(result.approval, pa.string()), len(table))
    return table.append_column("approval", approval)


def _entities(job: ReleaseJob) -> pa.Table:
    return entities_table(job.result.run.records, job.result.ids)


def _records(job: ReleaseJob) -> pa.Table:
    table, records = _entities(job), job.result.run.records
    for column, name in input_names(records.columns, {*table.column_names, "draft"}).items():
        if column not in job.choices.withheld:
            table = table.append_column(name, records.table[column])
    return table


def _changes(job: ReleaseJob) -> pa.Table:
    return all_new(job.result.ids) if job.changes is None else job.changes


def _golden(job: ReleaseJob) -> pa.Table:
    run, choices = job.result.run, job.choices
    return golden_table(
        run.records, run.model.spec, job.result.ids, choices.columns, choices.origins
    )


LINKS = ReleaseForm(
    "links",
    "Links",
    "Each linked pair, with its weight, its basis (threshold or decision) and the approval.",
    FORMATS,
    _links,
    scope="results",
)
ENTITIES = ReleaseForm(
    "entities",
    "Entities",
    "Every input record once, with the lasting id of its entity.",
    FORMATS,
    _entities,
    scope="results",
)
RECORDS = ReleaseForm(
    "records",
    "Records with entities",
    "The input records as typed, with the lasting id of each one’s entity added.",
    FORMATS,
    _records,
)
CHANGES = ReleaseForm(
    "changes",
    "Changes to entities",
    "What is new, grown, shrunk, merged, split or retired since the previous extract.",
    FORMATS,
    _changes,
    scope="results",
)
GOLDEN = ReleaseForm(
    "golden",
    "Golden records",
    "One best record for each entity. A rule for each column picks its value.",
    FORMATS,
    _golden,
    ("columns", "origins"),
)
JOINED = ReleaseForm(
    "joined",
    "Joined file for research",
    "The chosen columns of linked records side by side, with each link’s weight and basis.",
    FORMATS,
    lambda job: joined_table(job.result, job.choices.columns, job.key),
    ("columns", "study"),
    offered=lambda run: [*run.records.columns, id_name(run.records)],
    usual=harmless_columns,
)
RELEASE_FORMS = {form.name: form for form in (LINKS, ENTITIES, RECORDS, CHANGES, GOLDEN, JOINED)}
