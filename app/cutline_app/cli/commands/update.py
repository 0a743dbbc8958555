"""`cutline update`: this month's new, changed and removed rows."""

from typing import Annotated

import typer

from cutline.records.reading import ReadOptions
from cutline_app.cli.arguments import (
    AsJson,
    IdColumn,
    ProjectDir,
    Threads,
    note_if_stale,
    open_project,
)
from cutline_app.cli.output import note, print_json, say, show_progress
from cutline_app.cli.reading import reads_files
from cutline_app.cli.startup import import_ahead

app = typer.Typer()


@app.command()
@reads_files
def update(
    folder: ProjectDir,
    options: ReadOptions,
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="The new and changed rows.")
    ] = None,
    source: Annotated[
        str | None, typer.Option(metavar="NAME", help="Their source, if there are several.")
    ] = None,
    remove: Annotated[
        str | None, typer.Option(metavar="FILE", help="A table of the ids to remove.")
    ] = None,
    id_column: IdColumn = None,
    ids_reused: Annotated[
        bool, typer.Option("--ids-reused", help="The ids now stand for other people.")
    ] = False,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Add, replace and remove rows, and score what they touch with the current model."""
    from cutline.runs.update import UpdateJob

    job = UpdateJob(file, source, remove, id_column, options, ids_reused, threads)
    with open_project(folder) as project:
        project.access.require("records")
        import_ahead("numba", "scipy.special")
        with show_progress() as progress:
            linked = project.runs.apply(job, progress)
        note(*linked.notes)
        note_if_stale(project)

    scored, done = linked.run.scored, linked.update
    assert done is not None
    if as_json:
        counts = {"records": scored.size, "candidates": done.scored, "kept": scored.kept}
        seconds = {step: round(s, 3) for step, s in linked.seconds.items()}
        print_json(counts | done.model_dump(exclude={"base", "scored"}) | {"seconds": seconds})
    elif done.base == scored.records:
        say("The project already has these rows, so nothing was stored.")
    else:
        say(f"Records: {done.text()}. The project now has {scored.data}.")
        say(f"Scored {done.scored:,} candidates. The run has {scored.kept:,} kept pairs.")
