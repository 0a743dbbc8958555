"""`cutline verify`, and the questions that an auditor asks."""

from datetime import UTC, datetime, time
from pathlib import Path
from typing import Annotated

import typer

from cutline_app.cli.arguments import DAY, Overwrite, ProjectDir, open_project
from cutline_app.cli.audit_filter import ByPerson, Containing, OfKind, Since, Until, event_filter
from cutline_app.cli.output import print_table, say, show_progress

app = typer.Typer()

Record = Annotated[
    str, typer.Argument(metavar="RECORD", help="An id, SOURCE:ID, or several words of it.")
]


@app.command()
def verify(
    target: Annotated[
        Path, typer.Argument(metavar="DIR|AUDIT.jsonl", help="A project, a log or a backup.")
    ],
    against: Annotated[
        Path | None, typer.Option(metavar="EARLIER.jsonl", help="A log that this one must extend.")
    ] = None,
    head: Annotated[
        str | None, typer.Option(metavar="N:HASH", help="The head on a certificate or manifest.")
    ] = None,
    trust: Annotated[
        bool, typer.Option("--trust", help="Accept this ledger in place of the one last seen here.")
    ] = False,
) -> None:
    """Check every hash, signature, rule and artifact, and name the first bad event."""
    from cutline.governance import verification
    from cutline.store.chain import Head

    heads = [Head.parse(head)] if head else []
    with show_progress() as progress:
        verified = verification.verify(target, against, heads, trust=trust, progress=progress)
    say(verified.sentence(), verification.origin(verified), f"Head: {verified.head}")


@app.command()
def log(
    folder: ProjectDir,
    person: ByPerson = None,
    kind: OfKind = None,
    since: Since = None,
    until: Until = None,
    text: Containing = "",
    last: Annotated[int, typer.Option(min=1, metavar="N", help="Show the last N.")] = 50,
) -> None:
    """Show the audit log in plain sentences."""
    with open_project(folder) as project:
        events = event_filter(person, kind, since, until, text).apply(project.exports.log.table())
    rows = (
        (e["sequence"], f"{e['time']:%Y-%m-%d %H:%M}", f"{e['person']} {e['action']}")
        for e in events.slice(max(len(events) - last, 0)).to_pylist()
    )
    print_table(("Event", "Time (UTC)", "What happened"), rows)


@app.command("in-force")
def in_force(
    folder: ProjectDir,
    day: Annotated[datetime, typer.Argument(formats=DAY, metavar="YYYY-MM-DD")],
) -> None:
    """Say what was in force at the end of a day (UTC)."""
    from cutline.governance.in_force import in_force_at

    with open_project(folder) as project:
        facts = in_force_at(project.governance, datetime.combine(day, time.max, UTC))
    for label, value in facts:
        say(f"{label}: {value}".replace("\n", "\n  "))


@app.command()
def why(
    folder: ProjectDir,
    first: Record,
    second: Record,
    release: Annotated[
        int | None, typer.Option(metavar="N", help="Ask about a past release, not the present.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the answer as .pdf or .html.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Say why two records are linked, or why they are not."""
    with open_project(folder) as project:
        if out is not None:
            receipt = project.exports.save_why(first, second, out, release, overwrite=overwrite)
            say(receipt.sentence())
            return
        answer = project.exports.why(first, second, release)
    say(answer.verdict, answer.authority)
    for step in answer.steps:
        say(f"\n{step.left} and {step.right}: {step.basis}")
        say(*step.verdicts)
        if step.lines:
            print_table(("Field", step.left, step.right), step.values)
        if step.terms:
            print_table(("Term", "Bits"), ((name, f"{bits:+z.2f}") for name, bits in step.terms))
    for said in answer.dissent:
        say(f"Against this entity, on {said.pair}: {said}")
