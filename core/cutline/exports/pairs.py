"""Every kept pair, the heaviest first."""

import pyarrow as pa

from cutline.records.write import FORMATS
from cutline.releases.export import Export, ExportJob, Written
from cutline.review.result import pair_columns


def _write(job: ExportJob) -> Written:
    run = job.run
    pairs = run.pairs.take(slice(None, None, -1))
    return job.write(
        pa.table(
            pair_columns(run.records, pairs.left, pairs.right)
            | {"match_weight": pairs.weight, "match_probability": run.probability[::-1]}
            | {f"gamma_{name}": gammas for name, gammas in pairs.gammas.items()}
        )
    )


PAIRS = Export(
    "pairs",
    "Scored pairs",
    "Every kept pair, with its weight, its probability and the level of each comparison.",
    FORMATS,
    _write,
)
