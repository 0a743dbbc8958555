"""The command that finds the entities of new records."""

from pathlib import Path
from typing import Annotated

import typer

from cutline.records.reading import ReadOptions
from cutline_app.cli.arguments import IdColumn, Overwrite, ProjectDir, open_project
from cutline_app.cli.output import note, say
from cutline_app.cli.reading import reads_files

app = typer.Typer()


@app.command()
@reads_files
def lookup(
    folder: ProjectDir,
    file: Annotated[str, typer.Argument(metavar="FILE", help="The records to look up.")],
    options: ReadOptions,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The table to write.")],
    top: Annotated[int, typer.Option(metavar="N", help="How many entities for each record.")] = 5,
    source: Annotated[
        str | None, typer.Option(metavar="NAME", help="Weigh them as new records of this source.")
    ] = None,
    id_column: IdColumn = None,
    overwrite: Overwrite = False,
) -> None:
    """Find the best entities for each record of a file. No run or approval changes."""
    from cutline.records.write import check_destination

    check_destination(out, overwrite)
    with open_project(folder) as project:
        opened = project.lookup()
        found = opened.find(file, top, source=source, id_column=id_column, options=options)
        receipt = project.exports.save_lookup(found, out, overwrite=overwrite)
    note(*filter(None, (*found.notes, opened.caveat)))
    say(f"{found.sentence()} {receipt.sentence()}")
