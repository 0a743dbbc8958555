"""Commands for joining a project, and for what waits for you in it."""

from typing import Annotated

import typer

from cutline_app.cli.arguments import AsJson, ProjectDir, open_project
from cutline_app.cli.commands.people import Roles
from cutline_app.cli.output import print_json, say

app = typer.Typer()

Code = Annotated[str, typer.Argument(metavar="CODE", help="As the person reads it to you.")]


@app.command()
def join(
    folder: ProjectDir,
    name: Annotated[str | None, typer.Option(help="Your name in the project.")] = None,
    as_json: AsJson = False,
) -> None:
    """Ask to join a project, and get the code to read to its owner."""
    from cutline.governance.joining import Joining

    with open_project(folder) as project:
        request = Joining(project.governance).ask(name)
        owners = project.governance.state.people.owners()
    if as_json:
        print_json({"name": request.name, "code": request.code})
    else:
        say(f"You have asked to join as {request.name}. Give {owners} your code: {request.code}")


@app.command()
def admit(
    folder: ProjectDir,
    code: Code,
    roles: Roles,
    name: Annotated[str | None, typer.Option(help="In place of the name that they gave.")] = None,
) -> None:
    """Give a role to somebody who has asked to join. Only an owner can."""
    from cutline.governance.joining import Joining

    with open_project(folder) as project:
        joining = Joining(project.governance)
        name = joining.admit(joining.find(code), *roles, name=name)
    say(f"Granted {name}: {', '.join(roles)}.")


@app.command()
def decline(folder: ProjectDir, code: Code) -> None:
    """Remove a request to join. Only an owner can."""
    from cutline.governance.joining import Joining

    with open_project(folder) as project:
        joining = Joining(project.governance)
        joining.decline(request := joining.find(code))
    say(f"Declined the request of {request.name}.")


@app.command()
def waiting(folder: ProjectDir, as_json: AsJson = False) -> None:
    """List what waits for your signature, and who has asked you to let them join."""
    from dataclasses import asdict

    from cutline.governance.waiting import waiting_for_me

    with open_project(folder) as project:
        found = waiting_for_me(project.governance, project.governance.status())
    if as_json:
        print_json({"waiting": list(map(asdict, found))})
    else:
        say("\n".join(f"{each.title}. {each.detail}" for each in found) or "Nothing waits for you.")
