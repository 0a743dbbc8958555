"""What commands print. Results go to standard output; notes and progress to standard error.

Text is never read as markup, and cannot send control codes to the terminal.
"""

import json
import math
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from cutline.progress import Progress

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_FIGURE = re.compile(r"[-+−–<>]?[\d,.]*(e[-+]?\d+)?%?")


def _plain(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def say(*lines: object) -> None:
    """Print a result."""
    for line in lines:
        print(_plain(str(line)))


def note(*lines: str) -> None:
    """Print a warning or an aside, which `--json` output must not contain."""
    for line in lines:
        print(_plain(line), file=sys.stderr)


def print_json(result: object) -> None:
    """Print one JSON object. Documents, dataclasses, times and NumPy numbers may be inside it."""
    from pydantic_core import to_jsonable_python

    plain = to_jsonable_python(result, fallback=lambda value: value.tolist())
    print(json.dumps(_finite(plain), indent=2))


def _finite(value: object) -> object:
    """JSON has no NaN or infinity, so they become null."""
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """Print aligned columns, with figures to the right. No cell is cut short."""
    from rich.cells import cell_len

    body = [[_plain(str(cell)).replace("\n", " ") for cell in row] for row in rows]
    columns = []
    for position, name in enumerate(header):
        cells = [row[position] for row in body]
        width = max(map(cell_len, [name, *cells]))
        figures = all(_FIGURE.fullmatch(cell) for cell in cells)
        pads = ((cell, " " * (width - cell_len(cell))) for cell in [name, "-" * width, *cells])
        columns.append([pad + cell if figures else cell + pad for cell, pad in pads])
    if title:
        say(title)
    for line in zip(*columns, strict=True):
        say("  ".join(line).rstrip())


def print_columns(columns: Mapping[str, Sequence[object]], title: str = "") -> None:
    print_table(list(columns), zip(*columns.values(), strict=True), title)


@contextmanager
def show_progress() -> Iterator[Progress]:
    """A progress bar on a terminal, and one line for each step in a log."""
    # A program that Windows starts without a console has no streams at all.
    if not (sys.stderr and sys.stderr.isatty()):
        seen: set[str] = set()

        def log_step(step: str, share: float) -> None:
            if step not in seen:
                seen.add(step)
                note(f"{step}…")

        yield log_step
        return

    from rich import console, progress

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("", total=1)
        yield lambda step, share: bar.update(task, description=_plain(step), completed=share)
