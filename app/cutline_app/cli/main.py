"""The `cutline` command: finds the commands and turns failures into exit codes.

Exit 0 is success, 1 a "no", 2 bad input or usage, 3 a bug, and 130 an interruption.
"""

import io
import logging
import os
import pkgutil
import shlex
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from cutline import __version__
from cutline.errors import Cancelled, CutlineError, Refused
from cutline_app import compiling, failures
from cutline_app.cli import commands, startup
from cutline_app.cli.display import open_window
from cutline_app.cli.output import note, say

_MAIN_JOB = (
    *("demo", "open", "link", "import", "sample", "quality", "tune"),
    *("propose", "approve", "status", "export", "verify", "update"),
)
"""Listed first in the help, in working order."""

_TOPICS = {
    "Models and thresholds": ("workshop", "quality", "sample", "teach"),
    "Review": ("imports", "context", "supervision"),
    "Registers": ("update", "lookup", "register"),
    "Sign-off": ("signoff", "status", "oversight", "policy"),
    "People": ("people", "joining"),
    "Confidential data": ("privacy",),
    "Audit": ("audit", "export"),
    "Backups and teams": ("keeping",),
}
"""The help's other headings, and the modules whose commands they list."""

_OPTION_NAMES = {"mapping": "map", "id_column": "id"}
"""Where an option is not named as the library's setting is."""


class _Commands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        topic_of = {module: topic for topic, modules in _TOPICS.items() for module in modules}
        rows: dict[str, list[tuple[str, str]]] = {each: [] for each in ("The main job", *_TOPICS)}
        for name, command in self.commands.items():
            module = command.callback.__module__.rpartition(".")[2]
            topic = "The main job" if name in _MAIN_JOB else topic_of.get(module, "Other")
            rows.setdefault(topic, []).append((name, (command.help or "").partition("\n\n")[0]))
        for topic, listed in rows.items():
            with formatter.section(topic):
                formatter.write_dl(listed)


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


def build(wanted: str = "") -> TyperGroup:
    """The application, with every command in `cutline_app.cli.commands`.

    If one has the `wanted` name, it alone is prepared, which is quicker.
    """
    app = typer.Typer(
        cls=_Commands,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback(invoke_without_command=True)(_start)
    modules = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    known = {}
    for module in sorted(modules, key=lambda name: name != wanted):
        for command in import_module(f"{commands.__name__}.{module}").app.registered_commands:
            known[command.name or typer.main.get_command_name(command.callback.__name__)] = command
        if wanted in known:
            break
    names = [wanted] if wanted in known else dict.fromkeys([*_MAIN_JOB, *known])
    app.registered_commands = [known[name] for name in names]
    return typer.main.get_group(app)


def run(arguments: Sequence[str]) -> int:
    """Run one command and return its exit code. Only a bug raises."""
    try:
        build(*arguments[:1])(list(arguments), prog_name="cutline")
    except SystemExit as stop:
        return int(stop.code or 0)
    except failures.EXPECTED as error:
        note(failures.describe(error) + _options_for(error))
        return 1 if isinstance(error, Refused) else 130 if isinstance(error, Cancelled) else 2
    return 0


def _options_for(error: BaseException) -> str:
    """The options that would settle a failure."""
    options = []
    for name, value in error.settings if isinstance(error, CutlineError) else ():
        flag = "--" + _OPTION_NAMES.get(name, name).replace("_", "-")
        options.append(f"{flag} {shlex.quote(value)}" if value else flag)
    return f" Options: {', '.join(options)}" if options else ""


def main() -> None:
    startup.trim()
    if os.environ.get(compiling.SECOND):
        return compiling.compile_from_the_back()
    # It would print a traceback for a lost scheduler, which is reported in words.
    logging.getLogger("distributed.client").disabled = True
    for stream in (sys.stdout, sys.stderr):
        # Windows would write a pipe in a code page that has no minus sign, and few names.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        sys.exit(run(sys.argv[1:]))
    except Exception as error:
        note(f"Cutline met an unexpected {type(error).__name__}. {failures.log(error)}")
        sys.exit(3)
