"""Some records as a table, a column to a field."""

import pyarrow as pa

from cutline.arrays import Ints
from cutline.review.differences import one_line
from cutline.review.sheet import identifying, values
from cutline.review.shown import Shown
from cutline_app.screens.review.preferences import Place
from cutline_app.widgets.record_text import field_title, record_name


def record_table(shown: Shown, numbers: Ints, place: Place, front: dict[str, object]) -> pa.Table:
    """Some records' names and values, after the columns in `front`."""
    wanted = place.arranged(identifying(shown))
    columns = [
        [text and one_line(text) for text in each] for each in values(shown, numbers, wanted)
    ]
    names = [record_name(shown.run, number) for number in numbers.tolist()]
    own = [*front, "Record"]
    # A table formats a column by its title, and the records may have a field called Weight.
    titles = (field_title(subject.name) for subject in wanted)
    return pa.table(
        [*front.values(), *(pa.array(column, pa.string()) for column in (names, *columns))],
        names=[
            *own,
            *(f"{title} (field)" if title in {"Weight", *own} else title for title in titles),
        ],
    )
