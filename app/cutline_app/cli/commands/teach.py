"""`cutline teach` and `learn`."""

from typing import TYPE_CHECKING, Annotated

import typer

from cutline_app import formatting
from cutline_app.cli.arguments import ProjectDir, Reason, open_project
from cutline_app.cli.output import print_table, say, show_progress

if TYPE_CHECKING:
    from cutline.runs.run import Run
    from cutline.teaching.outlook import Outlook

app = typer.Typer()

DOUBTS_SHOWN = 20


@app.command()
def teach(
    folder: ProjectDir,
    size: Annotated[int, typer.Option(metavar="N", help="How many questions to choose.")] = 50,
) -> None:
    """Choose the questions whose answers would teach the model most."""
    with open_project(folder) as project:
        with show_progress() as progress:
            queue = project.teaching.ask(size, progress)
            outlook = project.teaching.outlook(progress)
        say(
            f"The Teach queue has {formatting.plural(len(queue), 'question')}. Answer them on the "
            "Review screen, or export the queue with --queue teach. Then run cutline learn."
        )
        if outlook.verdicts:
            say(outlook.change_text())
        _advise(outlook, queue.run)


@app.command()
def learn(
    folder: ProjectDir,
    reason: Reason,
) -> None:
    """Fit the model to the reviewers' verdicts, score again, and adopt it as a new version."""
    with open_project(folder) as project:
        with show_progress() as progress:
            outlook = project.teaching.outlook(progress)
            run = project.teaching.learn(reason, progress)
        if outlook.adopted:
            say(f"{outlook.change_text()} It stays as it is.")
        else:
            say(
                f"Adopted a model {run.model_event.action.method}. Links: about {outlook.gained:,} "
                f"gained and {outlook.lost:,} lost. It needs sign-off like any other."
            )
        _advise(outlook, run)


def _advise(outlook: "Outlook", run: "Run") -> None:
    if outlook.settled:
        say(outlook.settled_text())
    if text := outlook.doubt_text():
        say(f"{text} The Teach queue asks about such pairs once more.")
        pairs = zip(*(side[:DOUBTS_SHOWN].tolist() for side in outlook.doubted), strict=True)
        rows = [[*run.records.key(left), *run.records.key(right)] for left, right in pairs]
        print_table(["Source", "Id", "Other source", "Other id"], rows)
