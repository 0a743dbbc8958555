"""`cutline link`: from files of records to a stored run."""

from pathlib import Path
from typing import Annotated

import typer

from cutline.errors import InputError
from cutline.records.reading import ReadOptions
from cutline_app.cli.arguments import AsJson, IdColumn, Threads, note_if_stale
from cutline_app.cli.output import note, print_json, say, show_progress
from cutline_app.cli.reading import reads_files
from cutline_app.cli.startup import import_ahead
from cutline_app.compiling import FirstRun

app = typer.Typer()


@app.command()
@reads_files
def link(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE", help="One file or several, or DATABASE_URL#TABLE."),
    ],
    folder: Annotated[
        Path, typer.Option("--project", metavar="DIR", help="The project, created if missing.")
    ],
    options: ReadOptions,
    id_column: IdColumn = None,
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
    many_to_many: Annotated[
        bool,
        typer.Option(
            "--many-to-many", help="No limit on partners. Two files may otherwise get one."
        ),
    ] = False,
    matchkey: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN+COLUMN", help="Link records that agree on all. Repeat it, in order."
        ),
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
    threads: Threads = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Share the work with a Dask cluster."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Deduplicate one file or link several, and store the scored pairs."""
    first_run = FirstRun(threads)
    from cutline.engine.scoring.matchkeys import linked_by_key
    from cutline.project import Destination
    from cutline.records.headers import counted
    from cutline.runs.job import LinkJob
    from cutline.spec.spec import Spec

    if spec and splink_model:
        raise InputError("Give --spec or --splink-model, not both.")
    if threads and scheduler:
        raise InputError("Give --threads or --scheduler, not both.")
    job = LinkJob(
        files,
        id_column,
        options,
        spec=Spec.read(spec) if spec else None,
        re_estimate=re_estimate,
        ignore=ignore or (),
        one_to_one=one_to_one,
        many_to_one=many_to_one,
        many_to_many=many_to_many,
        matchkeys=matchkey or (),
        threads=threads,
        scheduler=scheduler,
    )
    if splink_model:
        from cutline.interop.splink.model import SplinkModel

        job = SplinkModel.read(splink_model).applied_to(job)
    import_ahead("numba", "sqlalchemy")
    with Destination(folder) as destination, show_progress() as progress:
        linked = destination.link(job, first_run.after_reading(progress))
    with destination.project as project:
        note_if_stale(project)

    scored, failures = linked.run.scored, linked.run.failures
    for failure in failures:
        note(f"Check this first: {failure}")
    note(*linked.notes)
    for doubt in linked.run.model.doubts:
        if doubt not in failures:
            note(f"Doubt: {doubt}")
    model = linked.run.model
    keyed = linked_by_key(model, linked.run.pairs.weight) if model.spec.matchkeys else {}
    if as_json:
        counts = {"records": scored.size, "candidates": scored.candidates, "kept": scored.kept}
        seconds = {step: round(s, 3) for step, s in linked.seconds.items()}
        found = {"seconds": seconds, "failures": [each.code for each in failures]}
        print_json(counts | found | ({"matchkeys": keyed} if keyed else {}))
    else:
        say(f"Scored {scored.candidates:,} candidates in {scored.data} and kept {scored.kept:,}.")
        for number, (key, pairs) in enumerate(keyed.items(), 1):
            say(f"Matchkey {number}, {key}, linked {counted(pairs, 'pair')}.")
        advice = "" if failures else f"The suggested threshold is {scored.suggested:g} bits. "
        say(f"{advice}Next: cutline open {folder}")
