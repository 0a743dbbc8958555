"""Rewrites the reference in the manual's page of commands from the commands themselves.

python -m tests.manual.command_reference
"""

import re

from cutline_app.cli.main import build
from cutline_app.window.manual import FOLDER

PAGE = FOLDER / "commands.md"
HEADING = "## Reference\n"


def commands(group=None, prefix="cutline"):
    """Each command by its full name."""
    for name, command in (group or build()).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


def options_of(command):
    return [p for p in command.params if p.param_type_name == "option" and not p.hidden]


def section(name, command):
    context = command.context_class(command, info_name=name)
    usage = " ".join([name, *command.collect_usage_pieces(context)[1:]])
    usage = re.sub(r"[{}]", "", usage).replace("[[", "[").replace("]]", "]")
    about = "\n".join(line.strip() for line in command.help.replace("\b", "").splitlines())
    records = filter(None, (parameter.get_help_record(context) for parameter in command.params))
    cells = ([" ".join(cell.replace("|", "\\|").split()) for cell in row] for row in records)
    rows = [f"| `{key}` | {meaning} |" for key, meaning in cells if meaning and key[:3] != "DIR"]
    table = ["| Argument | Meaning |", "|---|---|", *rows, ""] if rows else []
    return "\n".join([f"### {name}", "", f"`{usage}`", "", about, "", *table])


def main():
    preamble = PAGE.read_text(encoding="utf-8").partition(HEADING)[0]
    sections = [section(name, command) for name, command in commands()]
    PAGE.write_text("\n".join([preamble + HEADING, *sections]), encoding="utf-8")


if __name__ == "__main__":
    main()
