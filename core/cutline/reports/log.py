"""The audit log as a document."""

import pyarrow as pa

from cutline.releases.export import ExportJob
from cutline.reports import common
from cutline.reports.sheet import Block, Grid, Sheet, SheetColumn, Text, words


def log_sheet(job: ExportJob, events: pa.Table) -> Sheet:
    head, chosen = job.governance.store.head, job.options.events.describe()
    rows = [
        [str(e["sequence"]), f"{e['time']:%Y-%m-%d %H:%M:%S}", f"{e['person']} {e['action']}"]
        for e in events.select(["sequence", "time", "person", "action"]).to_pylist()
    ]
    blocks: list[Block] = [
        Text(
            f"{len(rows):,} of {head.sequence:,} events{f': those {chosen}' if chosen else ''}. "
            "This copy is for reading. The JSON Lines export is the one that can be verified."
        ),
        Grid(
            [SheetColumn("Event", 0.9), words("Time (UTC)", 2.1), words("What happened", 7)], rows
        ),
    ]
    return common.sheet(job, "Audit log", head, blocks)
