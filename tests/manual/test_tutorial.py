"""The tutorial, followed word by word: bold names are clicked, and quotations must be on screen."""

import re
import shlex
from pathlib import Path

import pyarrow as pa
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QTabBar

from cutline.records.read import read_table
from cutline.records.write import write_table
from cutline_app.screens.registry import SCREENS
from cutline_app.window.manual import read_pages
from tests.app.test_whole_job import open_tab, visit
from tests.support.releasing import rows_of

PAGE = read_pages()["tutorial"]
FILES = Path("demo", "files")
INSTRUCTION = re.compile(
    r"`(?P<typed>[^`]+)`,? in \*\*(?P<field>.+?)\*\*"
    r"|\*\*(?P<name>.+?)\*\*(?:(?: and)? (?P<verb>pick|save it as) `(?P<file>.+?)`)?"
    r"|“(?P<shown>.+?)”"
    r"|(?P<review>Answer every pair)"
)


def commands(block):
    lines = re.findall(r"```sh\n(.*?)```", PAGE, re.S)[block].splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines]


@pytest.fixture
def person(cli, tmp_path, monkeypatch):
    """Makes the practice files. Gives each id's true entity, to simulate the reader's answers."""
    monkeypatch.chdir(tmp_path)
    assert cli(*commands(0)[0]).code == 0
    return {row["id"]: row["entity"] for row in rows_of(FILES / "register-latest.truth.csv")}


def activate(ui, verb, name):
    """Click whichever screen, tab, line of a list or button has this name."""
    lines = [
        (listing, item)
        for listing in ui.visible(QListWidget)
        if listing is not ui.window.sidebar.screens
        for item in listing.findItems(name, Qt.MatchFlag.MatchExactly)
    ]
    if verb.startswith("go"):
        visit(ui, next(entry.name for entry in SCREENS if entry.title == name))
    elif any(bar.tabText(at) == name for bar in ui.visible(QTabBar) for at in range(bar.count())):
        open_tab(ui, name)
    elif lines:
        listing, item = lines[0]
        spot = listing.visualItemRect(item).center()
        ui.qtbot.mouseClick(listing.viewport(), Qt.MouseButton.LeftButton, pos=spot)
        ui.wait()
    elif verb == "beside":
        ui.click(ui.field(f"Choose the {name.lower()}"))
    else:
        assert ui.button(name).text() == name
        ui.click(name)


def answer_every_pair(ui, person):
    desk, ids = ui.window.pages.current.desk, ui.session.run.records.ids
    while desk.review_session.position is not None:
        left, right = (person[ids[record].as_py()] for record in desk.review_session.pair)
        ui.press(Qt.Key.Key_M if left == right else Qt.Key.Key_N)


def follow(ui, step, person):
    for said in INSTRUCTION.finditer(step):
        if said["field"]:
            ui.type(said["field"], said["typed"].replace("/home/you", str(Path.cwd())))
        elif said["name"]:
            if said["file"]:
                ui.will_choose(
                    (FILES if said["verb"] == "pick" else Path()).resolve() / said["file"]
                )
            verb = re.search(r"(go (back )?to|\w+) $", step[: said.start()].lower())[1]
            activate(ui, verb, said["name"])
        elif said["shown"]:
            assert said["shown"] in ui.text(), step
        else:
            answer_every_pair(ui, person)
        assert not ui.session.last_error, step


def assert_ids_last(cli):
    january, february = (
        {row["id"]: row["entity"] for row in rows_of(Path(f"{month}.csv"))}
        for month in ("january", "february")
    )
    changes = rows_of(Path("changes.csv"))
    moved = {row[side] for row in changes for side in ("entity", "previous_entity")}
    steady = [record for record, entity in february.items() if entity not in moved]
    assert len(january) == 4000 and len(steady) > 3800 and changes
    assert all(january[record] == february[record] for record in steady)
    assert cli("check-file", "register", "january.csv").code == cli("status", "register").code == 0


def test_the_steps_lead_to_a_second_release(ui, cli, person):
    ui.will_sign("a long passphrase")
    steps = re.findall(r"^\d+\. (.+(?:\n +.+)*)", PAGE, re.M)
    for step in steps:
        follow(ui, " ".join(step.split()), person)
    assert_ids_last(cli)


def test_the_commands_do_the_same(cli, person, monkeypatch):
    monkeypatch.setenv("CUTLINE_PASSPHRASE", "a long passphrase")
    for words in commands(1):
        if "decisions" in words:
            sheet = read_table(Path(words[-1])).table.drop_columns("decision")
            same = (person[row["id_l"]] == person[row["id_r"]] for row in sheet.to_pylist())
            answers = pa.array(["match" if each else "non-match" for each in same])
            write_table(sheet.append_column("decision", answers), Path(words[-1]), overwrite=True)
        outcome = cli(*words)
        assert outcome.code == 0, f"{words}\n{outcome.err}"
    assert_ids_last(cli)
