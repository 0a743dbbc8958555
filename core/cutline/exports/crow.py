"""A queue's undecided pairs for each version of CROW, with its config file beside them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from cutline.arrays import Ints
from cutline.interop.crow import layouts
from cutline.releases.export import Export, ExportJob, Written
from cutline.review.shown import Shown

Layout = Callable[[Shown, Ints, Ints, Path], layouts.Batch]


def _write(layout: Layout, config: str, job: ExportJob) -> Written:
    batch = layout(job.shown, *job.questions, job.destination.resolve().parent)
    job.path.with_name(config).write_text(batch.config, encoding="utf-8")
    return job.write(
        batch.table, f"Put {config} beside CROW's script. Import the finished file as decisions."
    )


PAIRS = Export(
    "crow-pairs",
    "CROW 1, pairs",
    "A queue for the pairwise version of the ONS review tool, with its config.",
    (".csv",),
    partial(_write, layouts.pairwise, "Config_pairwise.ini"),
    options=("queue",),
    scope="questions",
)
CLUSTERS = Export(
    "crow-clusters",
    "CROW 1, clusters",
    "A queue for the cluster version of the ONS review tool, with its config.",
    (".csv",),
    partial(_write, layouts.clusters, "Config_clusters.ini"),
    options=("queue",),
    scope="questions",
)
VERSION_2 = Export(
    "crow2",
    "CROW 2",
    "A queue for the web version of the ONS review tool, with its config.",
    (".parquet",),
    partial(_write, layouts.flask, "config_flow.ini"),
    options=("queue",),
    scope="questions",
)
