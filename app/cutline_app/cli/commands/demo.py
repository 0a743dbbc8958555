"""`cutline demo`."""

from __future__ import annotations

import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cutline.errors import InputError
from cutline_app import formatting
from cutline_app.cli.arguments import open_project
from cutline_app.cli.display import has_display, open_window
from cutline_app.cli.output import note, print_table, say, show_progress
from cutline_app.compiling import FirstRun

if TYPE_CHECKING:
    from cutline.project import Project

app = typer.Typer()


@app.command()
def demo(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help="A new or empty folder. Default: one of your own."),
    ] = None,
    no_window: Annotated[bool, typer.Option("--no-window", help="Only build it.")] = False,
    pilot: Annotated[bool, typer.Option("--pilot", help="Build the pilot study instead.")] = False,
) -> None:
    """Build a demo project from invented records, and open it."""
    with _reopen(folder) or _build(folder, pilot) as project:
        _summarise(project)
        if has_display() and not no_window:
            open_window(project)
        else:
            say(f'\nOpen it on a desktop with: {_command()} open "{project.folder}"')


def _reopen(folder: Path | None) -> Project | None:
    from cutline.demo.roles import METHODOLOGIST, act_as
    from cutline.store.settings import is_project

    if folder is None or not is_project(folder):
        return None
    with open_project(folder) as project:
        if not project.governance.is_demo:
            raise InputError(f"{folder} holds a real project. Give the demo a new folder.")
        note("This folder already holds a demo, which is kept as it is.")
        return act_as(project, METHODOLOGIST)


def _build(folder: Path | None, pilot: bool) -> Project:
    first_run = FirstRun()
    from cutline.demo.build import build_demo

    with show_progress() as progress:
        return build_demo(folder, pilot=pilot, progress=first_run.after_reading(progress))


def _summarise(project: Project) -> None:
    from cutline.demo.steps import steps_of

    say(f"Demo project: {project.folder}")
    sentence = project.quality.run.scored.sentence()
    say(f"Cutline {sentence}.\n")
    assessments = {bits: project.quality.assess(bits) for bits in (0, 4, 8, 12)}
    print_table(
        ["accept from", "links", "precision", "recall", "rests on"],
        [
            [
                bits,
                formatting.count(found.accepted),
                formatting.percent(found.precision.estimate),
                formatting.percent(found.recall.estimate),
                found.basis,
            ]
            for bits, found in assessments.items()
        ],
    )
    say(f"\nStatus: {project.governance.status().state}")
    for flag in project.governance.flags():
        say(f"  {flag}")
    say("\nThe window guides you through these steps:")
    for step, done in steps_of(project):
        say(f"  [{'x' if done else ' '}] {step.title}")


def _command() -> str:
    """How this user starts Cutline: inside a checkout's .venv, it is not on the path."""
    program = Path(sys.argv[0])
    return str(program) if program.stem == "cutline" and not shutil.which("cutline") else "cutline"
