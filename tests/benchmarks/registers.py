"""An invented register of people or of firms, with its truth and its next month."""

import pyarrow.compute as pc

from cutline.records.write import write_table
from cutline.synthetic.businesses import businesses
from cutline.synthetic.dataset import Dataset
from cutline.synthetic.months import months
from cutline.synthetic.people import people

KINDS = {"people": people, "firms": businesses}


def write_register(folder, kind, size):
    """Returns each id's true entity."""
    made = KINDS[kind](size)
    first, month = months(made.table, 1)
    truth = Dataset({"register": made.table}, made.entities).truth()
    for name, table in (
        ("register.parquet", first.whole),
        ("later/register.parquet", month.whole),
        ("month.csv", month.rows),
        ("gone.csv", month.removed),
        ("truth.parquet", truth.filter(pc.is_in(truth["id"], first.whole.column(0)))),
    ):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_table(table, folder / name)
    return dict(zip(truth["id"].to_pylist(), made.entities.tolist(), strict=True))
