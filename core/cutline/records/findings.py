"""What cleaning did that a person should hear about, for a run with no profile on show."""

from collections.abc import Iterable

import numpy as np

from cutline.records.fields import Field, Key
from cutline.records.headers import counted, listed
from cutline.records.values import Values

UNREADABLE = {"date": "impossible date", "number": "non-number", "point": "unreadable point"}


def findings(values: Values, fields: Iterable[Field]) -> list[str]:
    """Sentences on placeholders and unreadable values. Raises if a column is still ambiguous."""
    sentences = []
    for field in fields:
        if field.missing:
            sentences.append(f"In “{field.name}”, these count as missing: {listed(field.missing)}.")
        if field.keep_blanks and not field.clean and field.inputs[0] in values.records.with_blanks:
            sentences.append(
                f"“{field.name}” has blank text, which counts as a value, as in Splink."
            )
        if field.kind not in ("date", "number"):
            continue
        column = values.column(Key(field=field.name))
        assert column.numbers is not None
        unread = np.flatnonzero(np.isnan(column.numbers))
        if len(unread):
            amount = counted(int(column.counts[unread].sum()), UNREADABLE[field.kind])
            example = column.text[int(unread[0])].as_py()
            sentences.append(f"“{field.name}” has {amount}, such as “{example}”, compared as text.")
    return sentences
