"""Commands for keys, people and roles."""

import getpass
from pathlib import Path
from typing import Annotated

import typer

from cutline.errors import InputError
from cutline.store.events import Role
from cutline_app.cli.arguments import (
    AsJson,
    ProjectDir,
    Reason,
    ask_twice,
    has_terminal,
    open_project,
)
from cutline_app.cli.output import note, print_json, print_table, say

app = typer.Typer()


Roles = Annotated[list[Role], typer.Option("--role", help="May be given more than once.")]
PublicKey = Annotated[
    str, typer.Argument(metavar="PUBLIC_KEY", help="As `cutline whoami` shows it.")
]
Who = Annotated[str, typer.Argument(metavar="PERSON", help="Their name or public key.")]


@app.command()
def whoami(
    name: Annotated[str | None, typer.Option(help="Set the name that new projects record.")] = None,
    project: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Record it in this project of yours too, before sign-off."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show your name and the public key that a project owner needs to grant you a role."""
    from cutline.governance.identity import Identity

    identity = Identity.load()
    if name is not None:
        identity.rename(name)
    if project is not None:
        from cutline.governance.naming import give_name

        with open_project(project) as opened:
            give_name(opened.governance, identity.name)
    if as_json:
        print_json({"name": identity.name, "public_key": identity.public_key})
    else:
        say(f"Name: {identity.name}\nPublic key: {identity.public_key}")


@app.command()
def passphrase() -> None:
    """Set or change the passphrase that locks your approval key."""
    from cutline.governance.identity import Identity

    if not has_terminal():
        raise InputError("Changing a passphrase needs a terminal to ask on.")
    identity = Identity.load()
    old = getpass.getpass("Present passphrase: ") if identity.has_passphrase else None
    identity.change_passphrase(old, ask_twice("New passphrase: "))
    say("The passphrase is set.")


@app.command()
def people(folder: ProjectDir, as_json: AsJson = False) -> None:
    """List who holds which roles."""
    with open_project(folder) as project:
        everyone = project.governance.state.people.everyone()
    if as_json:
        listed = [{"name": p.name, "roles": p.role_list, "public_key": p.key} for p in everyone]
        print_json({"people": listed})
    else:
        rows = [(p.name, ", ".join(p.role_list) or "none", p.key[:16]) for p in everyone]
        print_table(("Name", "Roles", "Key starts"), rows)


@app.command()
def grant(
    folder: ProjectDir,
    key: PublicKey,
    name: Annotated[str, typer.Option(help="The person's name in this project.")],
    roles: Roles,
) -> None:
    """Give somebody a role. Only an owner can."""
    with open_project(folder) as project:
        alone = project.governance.state.self_approval
        project.governance.grant(key, name, *roles)
        if alone and not project.governance.state.self_approval:
            note("Self-approval has ended, because somebody else now holds a role.")
    say(f"Granted {name}: {', '.join(roles)}.")


@app.command()
def revoke_role(
    folder: ProjectDir,
    who: Who,
    reason: Reason,
    roles: Annotated[list[Role] | None, typer.Option("--role", help="Default: all.")] = None,
) -> None:
    """Take roles away. What the person has signed stays valid."""
    with open_project(folder) as project:
        project.governance.revoke_roles(who, roles or (), reason=reason)
    say("Revoked.")


@app.command()
def replace_key(folder: ProjectDir, who: Who, key: PublicKey, reason: Reason) -> None:
    """Replace somebody's lost key. What the old key signed stays valid."""
    with open_project(folder) as project:
        project.governance.replace_key(who, key, reason=reason)
    say("The key is replaced.")


@app.command()
def self_approval(
    folder: ProjectDir,
    reason: Reason,
    allow: Annotated[bool, typer.Option("--allow/--end", help="Allow it, or end it.")] = True,
) -> None:
    """Let yourself approve your own proposals, while nobody else holds a role."""
    with open_project(folder) as project:
        project.governance.allow_self_approval(allow, reason=reason)
    say("Self-approval is allowed. Certificates will say so." if allow else "Self-approval ended.")
