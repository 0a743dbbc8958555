"""`cutline import` and `cutline undo`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from cutline.errors import InputError
from cutline.records.reading import ReadOptions
from cutline_app.cli.arguments import AsJson, ProjectDir, Reason, note_if_stale, open_project
from cutline_app.cli.output import note, print_json, say, show_progress
from cutline_app.cli.reading import reads_files

if TYPE_CHECKING:
    from cutline.interop.imports import Imported
    from cutline.interop.readers.pairs import PairFiles

app = typer.Typer()


@app.command("import")
@reads_files
def import_file(
    folder: ProjectDir,
    kind: Annotated[
        Literal["pairs", "truth", "decisions"],
        typer.Argument(metavar="pairs|truth|decisions", help="What it holds."),
    ],
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A table, or a folder of Parquet parts.")
    ],
    options: ReadOptions,
    records: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Pairs: the records. Repeat it for each source."),
    ] = None,
    id_column: Annotated[
        str | None, typer.Option("--id", metavar="COLUMN", help="Pairs: the records' id column.")
    ] = None,
    spec: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="Pairs: weigh gammas by this spec.")
    ] = None,
    splink_model: Annotated[
        Path | None, typer.Option(metavar="FILE.json", help="Pairs: the model that scored them.")
    ] = None,
    scale: Annotated[
        Literal["weight", "probability"] | None, typer.Option(help="Pairs: what the score is.")
    ] = None,
    two_sources: Annotated[
        bool, typer.Option("--two-sources", help="Pairs: left and right ids are from two files.")
    ] = False,
    reviewer: Annotated[
        str, typer.Option(metavar="NAME", help="Decisions: who made those that name nobody.")
    ] = "",
    run: Annotated[
        int | None,
        typer.Option(metavar="EVENT", help="Decisions: the run that the reviewers saw, if asked."),
    ] = None,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="Truth and decisions: show the effect, record nothing."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Import pairs scored elsewhere, known answers, or decisions made outside the project.

    Importing pairs creates the project if it is missing.
    """
    from cutline.interop.readers.pairs import PairFiles

    if kind != "pairs" and any((records, id_column, spec, splink_model, scale, two_sources)):
        raise InputError(f"An option given is for pairs, not {kind}. See cutline import --help.")
    if kind != "decisions" and (reviewer or run is not None):
        raise InputError(f"--reviewer and --run are for decisions, not {kind}. Leave them out.")
    if kind == "pairs" and dry_run:
        raise InputError("--dry-run is for truth and decisions, not pairs. Leave it out.")
    if kind == "pairs":
        files = PairFiles(
            file, records or (), id_column, spec, splink_model, scale, two_sources, options=options
        )
        imported = _import_pairs(folder, files)
    else:
        with open_project(folder) as project:
            if kind == "truth":
                imported = project.imports.truth(file, options, dry_run=dry_run)
            else:
                imported = project.imports.decisions(
                    file, reviewer, options, run=run, dry_run=dry_run
                )
            if imported.event is not None:
                note_if_stale(project)
    note(*imported.notes)
    if as_json:
        told = {"imported": imported.count, "notes": imported.notes}
        print_json(told | {"event": imported.event, "effect": imported.effect})
        return
    say(imported.summary)
    say(*(imported.effect.lines() if imported.effect else ()))
    if imported.event is not None:
        say(f"This is event {imported.event}, which cutline undo takes back.")


@app.command()
def undo(
    folder: ProjectDir,
    event: Annotated[int, typer.Argument(metavar="EVENT", help="The number that the import gave.")],
    reason: Reason,
) -> None:
    """Take back a whole import of decisions or truth."""
    with open_project(folder) as project:
        say(f"Undid {project.imports.undo(event, reason).what}.")
        note_if_stale(project)


def _import_pairs(folder: Path, files: "PairFiles") -> "Imported":
    from cutline.project import Destination

    with Destination(folder) as destination, show_progress() as progress:
        imported = destination.import_pairs(files, progress)
    with destination.project as project:
        note_if_stale(project)
    return imported
