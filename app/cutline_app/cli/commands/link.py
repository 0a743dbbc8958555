"""`cutline link`: from files of records to a stored run."""

import time
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from cutline.errors import InputError
from cutline.records.reading import ReadOptions
from cutline_app.cli.arguments import AsJson, note_if_stale
from cutline_app.cli.output import note, print_json, say, show_progress
from cutline_app.cli.reading import reads_files
from cutline_app.cli.startup import import_numba

app = typer.Typer()


@app.command()
@reads_files
def link(
    files: Annotated[list[Path], typer.Argument(metavar="FILE", help="One file, or several.")],
    folder: Annotated[
        Path, typer.Option("--project", metavar="DIR", help="The project, created if missing.")
    ],
    options: ReadOptions,
    id_column: Annotated[
        str | None, typer.Option("--id", metavar="COLUMN", help="The column of record ids.")
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Do not compare it. May be repeated.")
    ] = None,
    one_to_one: Annotated[
        bool, typer.Option("--one-to-one", help="A record has at most one partner in each file.")
    ] = False,
    many_to_one: Annotated[
        str | None,
        typer.Option(metavar="SOURCE", help="Each record of this source has at most one partner."),
    ] = None,
    spec: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="Estimate this spec, not a draft.")
    ] = None,
    splink_model: Annotated[
        Path | None, typer.Option(metavar="FILE.json", help="Use a Splink model as it is.")
    ] = None,
    re_estimate: Annotated[
        bool, typer.Option("--re-estimate", help="Estimate m and u again on these records.")
    ] = False,
    threads: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Cores to use; all by default.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Score on this Dask cluster.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Deduplicate one file or link several, and store the scored pairs."""
    import_numba()
    from cutline.engine.model.model import Model
    from cutline.project import Project
    from cutline.records.findings import findings
    from cutline.records.read import load_records
    from cutline.runs.linking import link_records
    from cutline.runs.plans import choose_plan, expected_columns
    from cutline.spec.spec import Spec
    from cutline.store.settings import is_project

    if spec and splink_model:
        raise InputError("Give --spec or --splink-model, not both.")
    if threads and scheduler:
        raise InputError("Give --threads or --scheduler, not both.")
    with ExitStack() as stack, show_progress() as progress:
        project = stack.enter_context(Project.open(folder)) if is_project(folder) else None
        current = project.runs.current if project else None
        given: Spec | Model | None = Spec.read(spec) if spec else None
        if splink_model:
            from cutline.interop.splink.model import SplinkModel

            splink = SplinkModel.read(splink_model)
            given, id_column = splink.model, id_column or splink.id_column

        progress("Reading", 0.0)
        started = time.perf_counter()
        loaded = load_records(
            files,
            id_column,
            options,
            expected_columns(given, current),
            known_id=current.records.id_column if current else None,
        )
        records = loaded.records
        read = time.perf_counter()
        for sentence in loaded.notes:
            note(sentence)
        conventions = options.day_first, options.decimal
        plan = choose_plan(
            records,
            given,
            current,
            re_estimate,
            ignore or (),
            one_to_one,
            *conventions,
            many_to_one,
        )
        drafting = time.perf_counter() - read
        outcome = link_records(
            records, plan, threads=threads, scheduler=scheduler, progress=progress
        )
        # Only now, so that bad input leaves no project behind.
        project = project or stack.enter_context(Project.create(folder))
        method = f"imported from {splink_model.name}" if splink_model and not re_estimate else ""
        linked = project.runs.keep(outcome, method, progress=progress)
        note_if_stale(project)

    scored = linked.run.scored
    for sentence in findings(outcome.scorer.values, linked.run.model.spec.fields):
        note(sentence)
    for doubt in linked.run.model.doubts:
        note(f"Doubt: {doubt}")
    if as_json:
        seconds = {"read": read - started} | linked.seconds
        seconds["estimate"] += drafting
        counts = {"records": scored.size, "candidates": scored.candidates, "kept": scored.kept}
        print_json(counts | {"seconds": {step: round(s, 3) for step, s in seconds.items()}})
    else:
        say(f"Scored {scored.candidates:,} candidates in {scored.data} and kept {scored.kept:,}.")
        say(f"The suggested threshold is {scored.suggested:g} bits. Next: cutline open {folder}")
