"""Rewrites the reference in the manual's page of commands from the commands themselves.

python -m tests.manual.command_reference
"""

import re
from collections import Counter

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


def rows_of(name, command):
    """Each argument as it is typed, with its meaning."""
    context = command.context_class(command, info_name=name)
    records = filter(None, (parameter.get_help_record(context) for parameter in command.params))
    rows = []
    for key, meaning in ([" ".join(cell.split()) for cell in row] for row in records):
        if not key.startswith("-"):
            key = key.partition(" <")[0]
        elif not re.search("<.*[|%]", key):  # Only a list of choices, or a date's form, says more.
            key = re.sub("<.*>", "VALUE", key)
        if meaning not in ("", "[required]") and not key.startswith("DIR"):
            rows.append((key, meaning))
    return rows


def table(rows):
    cells = ([cell.replace("|", "\\|") for cell in row] for row in rows)
    lines = [f"| `{key}` | {meaning} |" for key, meaning in cells]
    return ["| Argument | Meaning |", "|---|---|", *lines, ""] if lines else []


def section(name, command, shared):
    context = command.context_class(command, info_name=name)
    usage = " ".join([name, *command.collect_usage_pieces(context)[1:]])
    usage = re.sub(r"[{}]", "", usage).replace("[[", "[").replace("]]", "]")
    about = "\n".join(line.strip() for line in command.help.replace("\b", "").splitlines())
    rows = rows_of(name, command)
    common = ", ".join(f"`{key.split()[0]}`" for key, meaning in rows if (key, meaning) in shared)
    about += f"\nIt takes {common}." if common else ""
    own = [row for row in rows if row not in shared]
    return "\n".join([f"### {name}", "", f"`{usage}`: {about}", "", *table(own)])


def main():
    preamble = PAGE.read_text(encoding="utf-8").partition(HEADING)[0]
    uses = Counter(row for name, command in commands() for row in rows_of(name, command))
    shared = [row for row, count in uses.items() if count > 2 and row[0].startswith("-")]
    sections = [section(name, command, shared) for name, command in commands()]
    parts = [
        preamble + HEADING,
        "Several commands share these options.\n",
        *table(shared),
        *sections,
    ]
    PAGE.write_text("\n".join(parts), encoding="utf-8")


if __name__ == "__main__":
    main()
