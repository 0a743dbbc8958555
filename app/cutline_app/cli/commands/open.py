"""`cutline open`."""

import typer

from cutline_app.cli.arguments import ProjectDir, open_project

app = typer.Typer()


@app.command("open")
def open_window(folder: ProjectDir) -> None:
    """Open a project in the window."""
    from cutline_app.window.launch import launch

    launch(open_project(folder))
