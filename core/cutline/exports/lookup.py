"""The answer to a look-up. It needs records to look up, so it is not among the named exports."""

from cutline.records.write import FORMATS
from cutline.register.lookup import Found
from cutline.releases.export import Export


def answer_of(found: Found) -> Export:
    description = "The best entities for each record that was looked up."
    return Export(
        "lookup",
        "Look-up",
        description,
        FORMATS,
        lambda job: job.write(found.table),
        scope="results",
    )
