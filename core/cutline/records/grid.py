"""Finding the table in rows of cells, as a text file or a sheet holds them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

import pyarrow as pa

from cutline.errors import InputError, Setting
from cutline.records import text
from cutline.records.headers import counted, listed
from cutline.records.reading import Reading, ReadOptions, check_width

Row = Sequence[str]

HEAD_ROWS = 100
"""The header is looked for among this many rows."""

_BATCH = 10_000
_TOTALS = (
    *("total", "totals", "grand total", "sum", "summe", "gesamt", "gesamtergebnis", "totaal"),
    *("total général", "total general", "totale", "razem", "suma", "итого"),
)
_VALUE = re.compile(r"[-+]?\d[\d.,/: -]*|\S+@\S+\.\w+")


def filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def find_header(name: str, rows: Sequence[Row], options: ReadOptions) -> int:
    """How many rows come before the data. The last of them, if any, is the header."""
    rows = rows[: max(HEAD_ROWS, options.header_row or 0)]
    used = [number for number, row in enumerate(rows) if filled(row)]
    if not used:
        raise InputError(f"{name} is empty. Choose a file with a header row and records.")
    if options.header_row is not None:
        if not 0 <= options.header_row <= len(rows):
            raise InputError(
                f"{name} has no row {options.header_row}. Name another.", Setting("header_row", "N")
            )
        return options.header_row
    fullest = max(filled(rows[number]) for number in used)
    usual = Counter(len(rows[number]) for number in reversed(used)).most_common(1)[0][0]
    header = next((n for n in used if not _is_title(rows, n, fullest, usual)), used[0])
    if _data_in(rows[header]) and used[1:2] == [header] and 2 * filled(rows[used[0]]) > fullest:
        # What looked like a title was a header with too few names.
        header = used[0]
    if values := _data_in(rows[header]):
        raise InputError(
            f"Row {header + 1} of {name} should name the columns but holds values such as "
            f"{listed(values, 3)}. Say which row is the header, or that there is "
            "none by giving 0.",
            Setting("header_row", "N"),
            Setting("header_row", "0"),
        )
    return header + 1


def _data_in(row: Row) -> list[str]:
    """The row's numbers, dates and addresses, if they are too many for a header."""
    cells = [cell.strip() for cell in row if cell.strip()]
    values = [cell for cell in cells if _VALUE.fullmatch(cell)]
    is_data = 3 * len(values) >= len(cells) or (len(values) > 1 and values[0] == cells[0])
    return values if is_data else []


def _is_title(rows: Sequence[Row], number: int, fullest: int, usual: int) -> bool:
    row = rows[number]
    if row[0].startswith("#") and len(row) != usual:
        return True
    if filled(row) >= fullest:
        return False
    set_apart = number + 1 < len(rows) and not filled(rows[number + 1])
    names_all_but_an_index = not row[0].strip() and filled(row) == fullest - 1
    sparse = 2 * filled(row) <= fullest and not names_all_but_an_index
    # A title's commas may split it, but seldom into as many cells as there are columns.
    split = len(row) < usual and any(" " in cell for cell in row)
    return set_apart or sparse or split or row[0].rstrip().endswith(":")


def title_notes(rows: Sequence[Row], above: int) -> tuple[str, ...]:
    if above <= 1:
        return ()
    titles = [" ".join(row).strip() for row in rows[: above - 1] if filled(row)]
    shown = f": {listed(titles, 2)}" if titles else ""
    return (f"Skipped {counted(above - 1, 'row')} above the header{shown}.",)


def from_rows(name: str, rows: Iterable[Row], options: ReadOptions, form: str) -> Reading:
    """The table in these rows. A row of the wrong length is an error."""
    rest = iter(rows)
    head = list(islice(rest, HEAD_ROWS + (options.header_row or 0)))
    above = find_header(name, head, options)
    header = head[above - 1] if above else [""] * max(map(len, head))
    check_width(name, len(header))
    parts, done = [], above
    for body, is_last in _batches(chain(head[above:], rest)):
        footer = footer_length(body[-HEAD_ROWS:]) if is_last else 0
        _check_lengths(name, body[: len(body) - footer], header, done)
        columns = [text.empty_to_missing(pa.array(c, pa.string())) for c in zip_longest(*body)]
        del columns[len(header) :]
        columns += [pa.nulls(len(body), pa.string())] * (len(header) - len(columns))
        parts.append(pa.Table.from_arrays(columns, names=list(header)))
        done += len(body)
    return Reading(name, pa.concat_tables(parts), title_notes(head, above), form, above + 1)


def _batches(rows: Iterator[Row]) -> Iterator[tuple[list[Row], bool]]:
    """Rows, a few at a time to spare memory. The last batch is long enough to hold any footer."""
    batch = list(islice(rows, _BATCH))
    while len(following := list(islice(rows, _BATCH))) == _BATCH:
        yield batch, False
        batch = following
    yield batch + following, True


def _check_lengths(name: str, body: Sequence[Row], header: Row, above: int) -> None:
    named = max((n + 1 for n, cell in enumerate(header) if cell.strip()), default=len(header))
    for number, row in enumerate(body):
        if named <= len(row) <= len(header):
            continue
        if filled(row[len(header) :]) or (len(row) < named and filled(row)):
            raise InputError(
                f"Row {above + number + 1} of {name} has {counted(len(row), 'cell')} but the "
                f"header has {len(header)}. Mend the row, putting quotation marks around any value "
                "that holds the delimiter, or name the right delimiter.",
                Setting("delimiter", "CHARACTER"),
            )


def footer_length(rows: Sequence[Row]) -> int:
    """How many of the last rows are not records: a row of totals, or phrases below an empty row."""
    length = 0
    for count, row in enumerate(reversed(rows), 1):
        if not filled(row) or _is_total(row):
            length = count
        elif filled(row) > 1 or " " not in row[0].strip():
            break
    return length


def _is_total(row: Row) -> bool:
    cells = [cell.strip() for cell in row if cell.strip()]
    named = cells[0].casefold().rstrip(":") in _TOTALS
    return named and len(cells) < len(row) and all(map(_VALUE.fullmatch, cells[1:]))
