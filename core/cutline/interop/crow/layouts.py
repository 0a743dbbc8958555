"""Pairs to review, as the table and the config file that each version of CROW reads.

CROW runs its config's names as Python code and drops their spaces, so each name is reduced to
letters, digits and underscores. It tests ids by substring, so all have one width.
"""

import configparser
import io
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Ints
from cutline.interop.crow import keys
from cutline.records.records import Records
from cutline.review.shown import Shown

Sections = dict[str, dict[str, str]]

_SETTINGS = {
    "commentbox": "1",
    "comment_values": "twins,same household,too little data",
    "num_records_checkpoint": "5",
}


@dataclass(frozen=True)
class Batch:
    table: pa.Table
    config: str


def pairwise(shown: Shown, left: Ints, right: Ints, folder: Path) -> Batch:
    """Version 1, a pair to a row."""
    sides = {"l": (left, "Left"), "r": (right, "Right")}
    seen = {side: _values(shown, numbers) for side, (numbers, _) in sides.items()}
    columns = {
        f"{keys.KEY}_{s}": keys.encode(shown.records, numbers) for s, (numbers, _) in sides.items()
    }
    places = {}
    for order, name in enumerate(seen["l"], 1):
        for side, (_, dataset) in sides.items():
            columns[f"{name}_{side}"] = seen[side][name]
            places[f"column_{order}_{side}"] = f"{name}_{side}, {dataset}, {order}"
    config = _config(
        {
            "custom_settings": _SETTINGS,
            "matching_files_details": {"file_pathway": str(folder)},
            "dataset_names": {f"dataset_{side}": name for side, (_, name) in sides.items()},
            "column_headers_and_order": _headers(list(seen["l"])),
            "columnfile_info_and_order": places,
        }
    )
    return Batch(pa.table(columns), config)


def clusters(shown: Shown, left: Ints, right: Ints, folder: Path) -> Batch:
    """Version 1, a record to a row."""
    table, names = _record_rows(shown, left, right)
    config = _config(
        {
            "custom_settings": _SETTINGS,
            "matching_files_details": {"file_pathway": str(folder)},
            "column_headers_and_order": _headers(names),
            "columnfile_info_and_order": {f"column_{n}": name for n, name in enumerate(names, 1)},
            "cluster_id_number": {"cluster_id": "cluster_id"},
            "record_id_col": {"record_id": "record_id"},
        }
    )
    return Batch(table, config)


def flask(shown: Shown, left: Ints, right: Ints, folder: Path) -> Batch:
    """Version 2, a record to a row."""
    table, names = _record_rows(shown, left, right)
    titles = {f"column_{n}": name for n, name in enumerate(names, 1)}
    config = _config(
        {
            "custom_setting": {"backup_save": "5"},
            "id_variables": {"record_id": "record_id", "cluster_id": "cluster_id"},
            "display_columns": titles | {"record_id": "record_id"},
            "message_for_matchers": {"message_to_display": "Are these two records the same?"},
            "filespaces": {"hdfs_folder": folder.as_posix(), "local_space": "tmp/"},
        }
    )
    return Batch(table, config)


def _record_rows(shown: Shown, left: Ints, right: Ints) -> tuple[pa.Table, list[str]]:
    """Each pair is a cluster of its own, so that its answer is a verdict on that very pair."""
    numbers = np.column_stack([left, right]).ravel()
    rows = np.arange(len(numbers))
    ids = {
        "cluster_id": _serial("C", rows // 2),
        "record_id": _serial("R", rows),
        keys.KEY: keys.encode(shown.records, numbers),
    }
    seen = _values(shown, numbers)
    return pa.table(ids | seen), list(seen)


def _serial(letter: str, numbers: Ints) -> pa.Array:
    digits = pc.utf8_lpad(pa.array(numbers + 1).cast(pa.string()), 9, "0")
    return pc.binary_join_element_wise(letter, digits, "")


def shown_names(records: Records) -> dict[str, str]:
    """CROW's name for each column. The numbers keep them apart from each other and from its own."""
    first = 2 + (len(records.sources) > 1)
    return {name: f"{_identifier(name)}_{n}" for n, name in enumerate(records.columns, first)}


def _values(shown: Shown, numbers: Ints) -> dict[str, pa.Array]:
    """What the reviewer sees."""
    records, names = shown.records, shown_names(shown.run.records)
    seen = {"source_1": records.source_names(numbers)} if len(records.sources) > 1 else {}
    seen[f"id_{len(seen) + 1}"] = records.ids.take(numbers)
    seen |= {names[own]: records.table[own].take(numbers) for own in records.columns}
    return {name: pc.fill_null(values.cast(pa.string()), "") for name, values in seen.items()}


def _identifier(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return re.sub(r"\W+", "_", plain).lstrip("_0123456789").rstrip("_") or "field"


def _headers(names: list[str]) -> dict[str, str]:
    return {f"header_{n}": f"{name.rpartition('_')[0]}, {n}" for n, name in enumerate(names, 1)}


def _config(sections: Sections) -> str:
    parser, text = configparser.ConfigParser(), io.StringIO()
    parser.read_dict(
        {
            section: {key: value.replace("%", "%%") for key, value in values.items()}
            for section, values in sections.items()
        }
    )
    parser.write(text)
    return text.getvalue()
