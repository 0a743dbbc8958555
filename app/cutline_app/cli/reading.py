"""The options that say how to read a file, declared once for every command that reads one."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from cutline.errors import InputError
from cutline.records.reading import Mark, ReadOptions

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "bar": "|"}
_MARKS: dict[str, Mark] = {".": ".", "point": ".", ",": ",", "comma": ","}


def _read_options(
    encoding: Annotated[
        list[str] | None,
        typer.Option(metavar="[SOURCE:]NAME", help="A text file's encoding, if not UTF-8."),
    ] = None,
    sheet: Annotated[
        list[str] | None,
        typer.Option(metavar="[SOURCE:]NAME", help="The sheet to read in a workbook."),
    ] = None,
    delimiter: Annotated[
        str | None, typer.Option(metavar="CHARACTER", help="What separates cells, or 'tab'.")
    ] = None,
    header_row: Annotated[
        list[str] | None,
        typer.Option(metavar="[SOURCE:]N", help="The row of column names; 0 if there is none."),
    ] = None,
    layout: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Read fixed-width text by a CSV of name,start,width."),
    ] = None,
    mapping: Annotated[
        list[str] | None,
        typer.Option(
            "--map",
            metavar="[SOURCE:]OLD=NEW",
            help="Read a column under another name. May be repeated.",
        ),
    ] = None,
    day_first: Annotated[
        bool | None,
        typer.Option("--day-first/--month-first", help="How to read a date such as 04/03/1980."),
    ] = None,
    decimal: Annotated[
        str | None, typer.Option(metavar="MARK", help="The decimal mark: '.' or ','.")
    ] = None,
) -> ReadOptions:
    if decimal is not None and decimal not in _MARKS:
        raise InputError(f"“{decimal}” is not a decimal mark. Give --decimal . or --decimal ,.")
    by_source: dict[str, dict[str, Any]] = {"": {}}
    for name, given in (("encoding", encoding), ("sheet", sheet), ("header_row", header_row)):
        for source, _, value in (each.rpartition(":") for each in given or ()):
            by_source.setdefault(source, {})[name] = _row(value) if name == "header_row" else value
    return ReadOptions(
        **by_source.pop(""),
        by_source=by_source,
        delimiter=delimiter and _DELIMITER_NAMES.get(delimiter, delimiter),
        layout=layout,
        mapping=dict(map(_renaming, mapping or ())),
        day_first=day_first,
        decimal=_MARKS[decimal] if decimal else None,
    )


def _row(given: str) -> int:
    if not given.isdecimal():
        raise InputError(f"“{given}” is not a row. Give --header-row a number, or 0 for no header.")
    return int(given)


def _renaming(given: str) -> tuple[str, str]:
    old, _, new = (part.strip() for part in given.rpartition("="))
    if not old or not new:
        raise InputError(f"“{given}” is not a mapping. Write it as --map OLD=NEW.")
    return old, new


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the reading options. They reach it as its parameter `options`."""
    own = inspect.signature(command, eval_str=True).parameters
    shared = inspect.signature(_read_options).parameters

    @functools.wraps(command)
    def with_options(**arguments: Any) -> None:
        options = _read_options(**{name: arguments.pop(name) for name in shared})
        command(**arguments, options=options)

    parameters = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for parameter in (*own.values(), *shared.values())
        if parameter.name != "options"
    ]
    # Typer builds a command's options from its signature and annotations.
    vars(with_options)["__signature__"] = inspect.Signature(parameters)
    with_options.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_options
