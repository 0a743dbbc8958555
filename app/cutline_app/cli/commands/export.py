"""`cutline export`, and the commands about past releases."""

import csv
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from cutline.errors import InputError
from cutline_app.cli.arguments import Overwrite, ProjectDir, open_project
from cutline_app.cli.audit_filter import ByPerson, Containing, OfKind, Since, Until, event_filter
from cutline_app.cli.output import note, print_table, say, show_progress

app = typer.Typer()

_WHAT = (
    "links, entities, records, changes, golden, joined, report, certificate, audit, pairs, queue, "
    "decisions, spec, model, or a format of Splink or CROW. An unknown name lists them all."
)


@app.command()
def export(
    folder: ProjectDir,
    what: Annotated[str, typer.Argument(metavar="WHAT", help=_WHAT)],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Its extension picks the format.")],
    draft: Annotated[bool, typer.Option("--draft", help="Export with no approval.")] = False,
    accept: Annotated[
        float | None, typer.Option(metavar="BITS", help="For a draft or the borderline queue.")
    ] = None,
    reject: Annotated[
        float | None, typer.Option(metavar="BITS", help="For the borderline queue.")
    ] = None,
    queue: Annotated[
        str | None, typer.Option(help="Such as sample or borderline. An unknown name lists them.")
    ] = None,
    reviewer: Annotated[
        str | None, typer.Option(metavar="NAME", help="For an assigned queue: this person’s share.")
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN[:WIDTH]", help="Break the report down by this.")
    ] = None,
    approval: Annotated[
        str | None, typer.Option(metavar="ID", help="Certify an earlier approval.")
    ] = None,
    columns: Annotated[
        str | None,
        typer.Option(metavar="NAME,...", help="For golden and joined: which to include."),
    ] = None,
    origins: Annotated[
        bool, typer.Option("--origins", help="For golden: name the record behind each value.")
    ] = False,
    study: Annotated[
        str | None, typer.Option(metavar="NAME", help="For joined: this study’s own pseudonyms.")
    ] = None,
    person: ByPerson = None,
    kind: OfKind = None,
    since: Since = None,
    until: Until = None,
    text: Containing = "",
    overwrite: Overwrite = False,
) -> None:
    """Write results, reports or the audit log. Final results need a valid approval."""
    from cutline.releases.export import Options
    from cutline.thresholds import Thresholds

    events = event_filter(person, kind, since, until, text)
    if accept is None and reject is not None:
        raise InputError("--reject needs --accept.")
    thresholds = None if accept is None else Thresholds.of(accept, reject)
    options = Options(draft, thresholds, queue, by, approval, events, overwrite)
    names = None if columns is None else next(csv.reader([columns], skipinitialspace=True), [])
    options = replace(options, columns=names, origins=origins, study=study, reviewer=reviewer)
    with open_project(folder) as project, show_progress() as progress:
        receipt = project.exports.write(what, out, options, progress)
    say(receipt.sentence())
    note(*receipt.notes)


@app.command()
def releases(folder: ProjectDir) -> None:
    """List the final exports."""
    with open_project(folder) as project:
        rows = [
            (e.sequence, f"{e.time:%Y-%m-%d %H:%M}", project.store.name_of(e.actor), *details)
            for e in project.exports.releases.history()
            for details in [(e.action.what, e.action.file, e.action.rows, e.action.approval)]
        ]
    print_table(("Release", "Time (UTC)", "By", "What", "File", "Rows", "Approval"), rows)


@app.command("check-file")
def check_file(
    folder: ProjectDir,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A file that is said to be released.")
    ],
    release: Annotated[
        int | None, typer.Option(metavar="N", help="It must be this release. By default, any.")
    ] = None,
) -> None:
    """Say whether a file is what was released, from the stored record alone. Exits 1 if not."""
    with open_project(folder) as project, show_progress() as progress:
        answer = project.exports.releases.check_file(file, release, progress)
    say(answer)


@app.command()
def rederive(
    folder: ProjectDir,
    release: Annotated[
        int | None, typer.Argument(metavar="[RELEASE]", help="Its number. By default, the latest.")
    ] = None,
    file: Annotated[
        Path | None, typer.Option(help="Also confirm that this is the released file.")
    ] = None,
) -> None:
    """Compute a past release again with this version, and confirm that it is identical."""
    with open_project(folder) as project, show_progress() as progress:
        answer = project.exports.releases.rederive(release, file, progress)
    say(answer)
