"""`cutline open`."""

import typer

from cutline_app.cli.arguments import ProjectDir, open_project
from cutline_app.cli.display import open_window

app = typer.Typer()


@app.command("open")
def open_folder(folder: ProjectDir) -> None:
    """Open a project in the window."""
    with open_project(folder) as project:
        open_window(project)
