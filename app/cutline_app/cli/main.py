"""The `cutline` command: finds the commands and turns failures into exit codes.

Exit 0 is success, 1 a "no", 2 bad input or usage, 3 a bug, and 130 an interruption.
"""

import importlib
import io
import pkgutil
import sys
from collections.abc import Sequence
from typing import Annotated

import typer
from typer.core import TyperGroup

from cutline import __version__
from cutline.errors import Cancelled, Refused
from cutline_app import failures
from cutline_app.cli import commands, startup
from cutline_app.cli.display import open_window
from cutline_app.cli.output import note, say

_MAIN_JOB = [
    "demo",
    "open",
    "link",
    "import",
    "sample",
    "quality",
    "tune",
    "propose",
    "approve",
    "status",
    "export",
    "verify",
]
"""Listed first in the help, in working order."""


def _start(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Link records, review the doubtful pairs and sign off the threshold.

    With no command, Cutline opens its window.
    """
    if version:
        say(f"Cutline {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        open_window()


def build() -> TyperGroup:
    """The application, with every command in `cutline_app.cli.commands`."""
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback(invoke_without_command=True)(_start)
    for module in pkgutil.iter_modules(commands.__path__):
        app.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").app)
    group = typer.main.get_group(app)
    names = sorted(group.commands, key=lambda name: [*_MAIN_JOB, name].index(name))
    group.commands = {name: group.commands[name] for name in names}
    for command in group.commands.values():
        # Otherwise the list of commands cuts each summary short.
        command.short_help = (command.help or "").partition("\n\n")[0]
    return group


def run(arguments: Sequence[str]) -> int:
    """Run one command and return its exit code. Only a bug raises."""
    try:
        build()(list(arguments), prog_name="cutline")
    except SystemExit as stop:
        return int(stop.code or 0)
    except failures.EXPECTED as error:
        note(failures.describe(error))
        return 1 if isinstance(error, Refused) else 130 if isinstance(error, Cancelled) else 2
    return 0


def main() -> None:
    startup.trim()
    for stream in (sys.stdout, sys.stderr):
        # A name that the console's code page lacks must not fail a finished command.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        sys.exit(run(sys.argv[1:]))
    except Exception as error:
        note(f"Cutline met an unexpected {type(error).__name__}. {failures.log(error)}")
        sys.exit(3)
