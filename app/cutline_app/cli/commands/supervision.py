"""Leading a team: guidance, known answers, assignments and progress."""

from pathlib import Path
from typing import Annotated

import typer

from cutline.errors import InputError
from cutline_app import formatting
from cutline_app.cli.arguments import ProjectDir, open_project
from cutline_app.cli.output import print_table, say

app = typer.Typer()


@app.command()
def guidance(
    folder: ProjectDir,
    text: Annotated[
        Path | None, typer.Option(metavar="FILE", help="New guidance, as UTF-8 text.")
    ] = None,
    code: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="A reason code. Repeat it for each.")
    ] = None,
) -> None:
    """Show the guidance for reviewers and its reason codes, or write a new version."""
    with open_project(folder) as project:
        supervision = project.supervision
        if text or code:
            before = "".join(event.action.text for event in supervision.guidance()[-1:])
            try:
                written = text.read_text(encoding="utf-8-sig") if text else before
            except UnicodeError as error:
                raise InputError(f"{text} is not UTF-8 text. Save it as that.") from error
            supervision.set_guidance(written, code or supervision.reasons())
        if not (versions := supervision.guidance()):
            say("There is no guidance yet.")
            return
        latest = versions[-1]
        author = project.store.name_of(latest.actor)
        say(f"Version {len(versions)}, by {author} on {formatting.date(latest.time)}")
        say(*latest.action.text.splitlines())
        for number, reason in enumerate(latest.action.reasons, 1):
            say(f"Key {number}: {reason}")


@app.command("known-answers")
def known_answers(
    folder: ProjectDir,
    practice: Annotated[int, typer.Option(metavar="N", help="Pairs with feedback.")] = 10,
    checks: Annotated[int, typer.Option(metavar="N", help="Pairs mixed into the queues.")] = 20,
    every: Annotated[int, typer.Option(metavar="N", help="Answers between two checks.")] = 20,
) -> None:
    """Make a practice set and known-answer questions from your own verdicts."""
    with open_project(folder) as project:
        project.supervision.set_known_answers(practice, checks, every)
    say(f"Reviewers now have {practice} pairs of practice, and meet {checks} known answers.")


@app.command()
def assign(
    folder: ProjectDir,
    queue: Annotated[str, typer.Argument(metavar="QUEUE", help="Such as sample or borderline.")],
    to: Annotated[
        list[str] | None, typer.Option(metavar="NAME[=SHARE]", help="An analyst. May be repeated.")
    ] = None,
    outside: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME[=SHARE]", help="Somebody who gets a sheet. May be repeated."),
    ] = None,
) -> None:
    """Divide a queue among people. With nobody named, it is open to all again."""
    with open_project(folder) as project:
        project.supervision.assign(queue, _shares(to), _shares(outside))
    say("Assigned." if to or outside else "The queue is open to all.")
    if outside:
        say(f"Write each sheet with: cutline export DIR queue --queue {queue} --reviewer NAME")


def _shares(given: list[str] | None) -> dict[str, int]:
    parts = [(text, *text.rpartition("=")[::2]) for text in given or ()]
    return dict((name, int(n)) if name and n.isdecimal() else (text, 1) for text, name, n in parts)


@app.command()
def progress(folder: ProjectDir) -> None:
    """Show each reviewer's progress, pace, agreement and score, and the forecast finish."""
    from cutline_app.team_text import forecast_text, progress_cells

    with open_project(folder) as project:
        rows = project.queues.progress()
    shown = ("Reviewer", "Assigned", "Finish", "Decisions", "An hour", "Agreed", "Known answers")
    print_table(shown, [[cells[name] for name in shown] for cells in map(progress_cells, rows)])
    say("Forecast finish: {} ({})".format(*forecast_text(rows)))
