"""Changes to entities, golden records and the joined file, by clicks."""

from contextlib import closing

import pytest
from PySide6.QtCore import Qt

from tests.register.test_downstream import CHAIN, HEALTH, TAX, payroll
from tests.support.register import Keeper, load
from tests.support.releasing import rows_of


@pytest.fixture
def keeper(tmp_path):
    with closing(Keeper(tmp_path / "project")) as team:
        yield team


def cells(table, *names):
    return [[table.cell(row, name) for name in names] for row in range(table.table.num_rows)]


def pick(ui, name, keys):
    ui.qtbot.keyClicks(ui.field(name), keys)
    ui.wait()


def test_changes_are_browsed_and_a_merge_goes_to_review(ui, keeper):
    ui.open(keeper.owner)
    ui.go("signoff", "entities")
    assert "Nothing has been released" in ui.text()
    keeper.extract("ab cde f gh")
    keeper.release()
    keeper.extract("x hgab cd e")
    ui.session.sync()
    ui.go("signoff", "entities")
    ui.wait()
    assert "Churn is 2.9%" in ui.text()
    assert cells(ui.field("Changes"), "Change", "Entity", "Previous")[0] == ["merged", "1", "4"]
    assert cells(ui.field("Records"), "Was", "Now", "name")[::2] == [
        ["1", "1", "name a"],
        ["4", "1", "name h"],
    ]
    pick(ui, "Kind of change", "R")
    assert cells(ui.field("Records"), "Was", "Now", "Record") == [["3", "", "people:f"]]
    ui.click("History of an id…")
    assert "Entity 3 is in the last release." in ui.text()
    ui.field("Entity").setValue(9_000_000_001)
    ui.wait()
    assert "No release has had an entity 9000000001" in ui.text()
    ui.click("Close")
    ui.click("Review the merges")
    ui.wait()
    ui.press(Qt.Key.Key_N)
    ui.go("signoff", "entities")
    assert "Churn is 1.9%" in ui.text()


def test_a_golden_rule_is_previewed_adopted_and_followed(ui, keeper, tmp_path):
    load(keeper.owner, {"tax": TAX, "health": HEALTH}, CHAIN)
    ui.open(keeper.owner)
    ui.go("export", "golden")
    ui.click("Rules and preview…")
    ui.wait()
    assert "tax:t1" in ui.text() and "Annabel Lee" not in ui.text()
    pick(ui, "Rule for name", "lo")
    assert "Annabel Lee" in ui.text()
    ui.click("Adopt the rules")
    assert "Give a reason" in ui.text()
    ui.type("Reason", "Full names")
    ui.click("Adopt the rules")
    keeper.sign_off()
    ui.session.sync()
    ui.wait()
    assert "name: longest" in ui.text()
    ui.click("Name the record")
    ui.will_choose(tmp_path / "golden.csv")
    ui.click("Release…")
    best = rows_of(tmp_path / "golden.csv")[0]
    assert (best["name"], best["name_from"]) == ("Annabel Lee", "tax:t3")


def test_a_study_gets_the_columns_that_are_ticked(ui, keeper, tmp_path):
    payroll(keeper.owner, many_to_one="forms")
    keeper.sign_off()
    ui.open(keeper.owner)
    ui.go("export", "joined")
    ui.click("Choose columns…")
    pick(ui, "Columns", "born")
    ui.press(Qt.Key.Key_Space)
    ui.click("OK")
    ui.qtbot.keyClicks(ui.field("Pseudonyms"), "Pay")
    ui.will_choose(tmp_path / "joined.csv")
    ui.click("Release…")
    first = rows_of(tmp_path / "joined.csv")[0]
    assert first["entity"].startswith("P") and "born" in first and "ssn" not in first
    ui.go("export", "entities")
    ui.will_choose(tmp_path / "entities.csv")
    ui.click("Release…")
    assert (tmp_path / "entities.csv").exists()
