"""Following records into next month's extract: `python -m tests.benchmarks.record_map [SIZE]`.

Each month loses 2% of the records, gains as many, changes a tenth of the emails and is shuffled.
"""

import sys
import time
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.records.record_map import map_records
from cutline.records.records import Source
from cutline.synthetic.people import people


def main(size):
    data, random = people(size), np.random.default_rng(0)
    everyone, luck = data.records(), random.random(size)
    before = np.flatnonzero(luck >= 0.02)
    after = random.permutation(np.flatnonzero((luck < 0.02) | (luck >= 0.04)))
    old = everyone.rearranged(before, (Source("april", len(before)),))
    new = everyone.rearranged(after, (Source("may", len(after)),))
    emails = new.table["email"]
    changed = pc.binary_join_element_wise("new.", emails, "")
    emails = pc.if_else(random.random(len(after)) < 0.1, changed, emails)
    new = replace(new, table=new.table.set_column(new.columns.index("email"), "email", emails))
    renumbered = replace(new, ids=everyone.ids.slice(0, len(after)).cast(pa.string()))
    for title, records in (("ids kept", new), ("ids given afresh", renumbered)):
        started = time.perf_counter()
        forward = map_records(old, records).forward
        seconds, found = time.perf_counter() - started, forward >= 0
        was, became = before[found], after[forward[found]]
        print(
            f"{title}: {seconds:.2f} s; {(was == became).sum() / (luck >= 0.04).sum():.2%} of the "
            f"surviving records followed; {(data.entities[was] != data.entities[became]).sum():,} "
            "taken for another person"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2_000_000)
