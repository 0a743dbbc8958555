"""A release's manifest: the hash of all that went into it, and of what came out."""

import hashlib
import json
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.document import Document
from cutline.records.text import raw_bytes


class Choices(Document):
    """What the releaser chose, for the forms that leave any choice."""

    columns: tuple[str, ...] = ()
    origins: bool = False
    study: str | None = None
    withheld: tuple[str, ...] = ()
    """Restricted columns, left out of a form that would have every column."""


class Manifest(Document):
    what: str
    file: str
    sha256: str
    """Of the file as written."""
    content: str
    """Of the table, whatever the file's format."""
    rows: int
    project: str
    """The hash of the ledger's first event."""
    head: str
    """The ledger's last event when the release was made, as `sequence:hash`."""
    approval: str
    accept: float
    reject: float
    run: int
    records: str
    model: str
    pairs: str
    decisions: int
    version: str
    """Of Cutline."""
    entities: str | None = None
    """The artifact with each record's entity. Format 1 had neither this nor what follows."""
    choices: Choices = Choices()
    quality: dict[str, Any] | None = None
    """The basis, precision and recall of this result, as far as they were known."""


def content_hash(table: pa.Table) -> str:
    """A hash of names and values that does not depend on how a library lays out a file."""
    digest = hashlib.sha256(json.dumps([table.column_names, len(table)]).encode())
    for column in table.columns:
        digest.update(np.asarray(pc.is_null(column)).tobytes())
        if pa.types.is_floating(column.type):
            digest.update(np.asarray(pc.fill_null(column, 0), "<f8").tobytes())
        elif len(column):
            text = pc.fill_null(column.cast(pa.string()), "").combine_chunks()
            digest.update(np.asarray(pc.binary_length(text), "<i8").tobytes())
            digest.update(raw_bytes(text))
    return digest.hexdigest()
