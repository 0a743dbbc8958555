"""A linked team project with planted values, and ways to search for them."""

import pyarrow as pa
import pyarrow.parquet as pq

from cutline.governance.identity import Identity
from cutline.project import Project
from cutline.synthetic.people import people
from tests.support.signoff import Team


def extract(size=300):
    """Invented people, with `id` and their columns as text."""
    records = people(size).records()
    return records.table.append_column("id", records.ids).to_pandas()


class LinkedTeam(Team):
    def __init__(self, folder, frame):
        self.folder = folder
        self.owner = Project.create(folder, Identity.generate("Owner"))
        self.projects = [self.owner]
        self.owner.runs.link({"people": frame})
        self.approver = self.join("Approver", "approver")


def files_holding(folder, word):
    """Every byte is searched, and every cell of a table, which may be compressed."""
    found = []
    for path in (path for path in folder.rglob("*") if path.is_file()):
        data = path.read_bytes()
        if data.startswith(b"PAR1"):
            table = pq.read_table(pa.BufferReader(data))
            data += repr([column.to_pylist() for column in table.columns]).encode()
        if word.lower().encode() in data.lower():
            found.append(path.name)
    return found
