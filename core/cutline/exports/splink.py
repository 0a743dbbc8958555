"""The model, its records and the reviewers' labels, as Splink reads them."""

import json

import numpy as np
import pyarrow as pa

from cutline.records.write import FORMATS
from cutline.releases.export import Export, ExportJob, Written
from cutline.review.review import binding
from cutline.runs.tables import pair_columns


def _model(job: ExportJob) -> Written:
    from cutline.interop.splink.writing import to_splink

    translation = to_splink(job.run)
    job.path.write_text(json.dumps(translation.settings, indent=2) + "\n", encoding="utf-8")
    return Written(notes=translation.notes)


def _records(job: ExportJob) -> Written:
    from cutline.interop.splink.writing import prepared_records

    job.governance.access.require("records", job.run.records.columns)
    return job.write(prepared_records(job.run))


def _label_table(job: ExportJob) -> pa.Table:
    records, verdicts = job.run.records, binding(job.run, job.review.visible(job.run))
    columns = pair_columns(records, verdicts.left, verdicts.right).values()
    names = ["source_dataset_l", "unique_id_l", "source_dataset_r", "unique_id_r"]
    table = pa.table(list(columns), names)
    return table.append_column("clerical_match_score", [verdicts.is_match.astype(np.float64)])


def _naming(job: ExportJob) -> tuple[str, ...]:
    name = job.run.records.id_column or "unique_id"
    if name == "unique_id":
        return ()
    return (
        f"Splink looks for labels under its model's id column. If that is “{name}”, rename "
        f"unique_id_l and unique_id_r to {name}_l and {name}_r.",
    )


def _labels(job: ExportJob) -> Written:
    note = "Unsure and disputed pairs are left out, because Splink counts 0.5 as a match."
    return job.write(_label_table(job), note, *_naming(job))


def _matches(job: ExportJob) -> Written:
    table = _label_table(job)
    return job.write(table.filter(np.asarray(table["clerical_match_score"]) == 1), *_naming(job))


MODEL = Export(
    "splink-model",
    "Splink model",
    "The model as Splink’s settings. The export says which terms Splink cannot express.",
    (".json",),
    _model,
    scope="results",
)
RECORDS = Export(
    "splink-records",
    "Records for Splink",
    "The records as Cutline cleans them, with the derived columns that the Splink model reads.",
    (".parquet",),
    _records,
)
LABELS = Export(
    "splink-labels",
    "Splink labels",
    "The standing matches and non-matches, for Splink’s accuracy charts.",
    FORMATS,
    _labels,
    scope="questions",
)
MATCHES = Export(
    "splink-matches",
    "Splink labels, matches only",
    "For estimating m in Splink, which takes every row of labels to be a match.",
    FORMATS,
    _matches,
    scope="questions",
)
