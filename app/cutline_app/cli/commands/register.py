"""The commands about entities over time, and their golden records."""

from typing import Annotated

import typer

from cutline_app.cli.arguments import AsJson, ProjectDir, open_project
from cutline_app.cli.output import note, print_json, print_table, say

app = typer.Typer()

SHOWN = 3


@app.command()
def entity(
    folder: ProjectDir,
    number: Annotated[int, typer.Argument(metavar="ENTITY", help="An id from any release.")],
    as_json: AsJson = False,
) -> None:
    """Show an entity's history over releases, and the id that it leads to now."""
    with open_project(folder) as project:
        register = project.register
        rows, successor = register.entity_history(number).to_pylist(), register.successor(number)
        fate = register.fate(number)
    if as_json:
        history = [row | {"time": row["time"].isoformat()} for row in rows]
        print_json({"entity": number, "successor": successor, "history": history})
        return
    print_table(
        ("Release", "Date", "Change", "Entity", "Previous entity"),
        (
            (row["release"], f"{row['time']:%Y-%m-%d}", row["change"], *map(str, ids))
            for row in rows
            for ids in [(row["entity"] or "", row["previous_entity"] or "")]
        ),
    )
    say(fate)


@app.command()
def golden(
    folder: ProjectDir,
    rule: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN=RULE",
            help="commonest, longest, latest:DATE_COLUMN or source:NAME. May be repeated.",
        ),
    ] = None,
    reason: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Adopt the rules, for this reason.")
    ] = None,
) -> None:
    """Preview the rules that pick each entity's best values, or adopt them into the spec."""
    from cutline.releases.golden import origin_of
    from cutline.spec.golden import GoldenRule

    with open_project(folder) as project:
        rules = [*project.golden.rules, *map(GoldenRule.parse, rule or ())]
        if reason is not None:
            project.golden.adopt(rules, reason=reason)
            say("The spec has the new rules. Have the thresholds approved again before a release.")
            return
        run, preview = project.quality.run, project.golden.preview(rules, project.next_release())
        columns = project.access.columns(run.records.columns)
        chosen = {each.column: str(each) for each in project.golden.tidied(rules)}
    for row in preview.slice(0, SHOWN).to_pylist():
        print_table(
            ("Column", "Rule", "Value", "From"),
            (
                (name, chosen.get(name, "commonest"), value or "", origin or "")
                for name, (value, origin) in origin_of(row, columns).items()
            ),
            f"Entity {row['entity']}, of {row['records']} records",
        )
    if rule:
        note("Nothing was changed. Give --reason to adopt these rules.")
