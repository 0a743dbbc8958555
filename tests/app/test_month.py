"""A month in the life of a register, by clicks."""

import pyarrow as pa
import pytest
from PySide6.QtCore import Qt

from cutline.governance.identity import Identity
from cutline.project import Project
from cutline.records.write import write_table
from cutline.synthetic.months import months
from cutline.synthetic.people import people
from tests.app.test_whole_job import visit
from tests.support.releasing import rows_of


def choose(ui, what, table, path):
    write_table(table, path)
    ui.will_choose(path)
    ui.click(ui.field(f"Choose the {what}"))
    ui.wait()


@pytest.fixture
def approved(linked):
    identity = Identity.generate("Approver")
    linked.governance.grant(identity.public_key, "Approver", "approver")
    linked.signoff.propose(3, -3, reason="It suits the purpose")
    with Project.open(linked.folder, identity) as approver:
        approver.signoff.approve(reason="Checked", acknowledge=True)
    linked.store.refresh()
    return linked


def test_a_month_is_taken_in_reviewed_and_released(ui, approved, cli, tmp_path):
    before = approved.exports.frame("entities").set_index("id")["entity"]
    table = people().table
    newcomers = people(10, seed=5).table.set_column(0, "id", [[f"N{n}" for n in range(10)]])
    _, month = months(pa.concat_tables([table, newcomers]), 1, 0.02)
    ui.open(approved)
    visit(ui, "data")
    ui.click("Update…")
    assert not ui.button("Update").isEnabled()
    choose(ui, "new and changed rows", month.rows, tmp_path / "may.csv")
    choose(ui, "ids to remove", month.removed, tmp_path / "gone.csv")
    assert "10 added" in ui.text() and "4 removed" in ui.text()
    ui.click("Update")
    ui.wait_until(lambda: "The approval stands" in ui.text())
    ui.click("See what changed")
    ui.wait_until(lambda: "Churn is" in ui.text())

    visit(ui, "review")
    ui.press(Qt.Key.Key_M)
    for what in ("changes", "entities"):
        ui.go("export", what)
        ui.will_choose(tmp_path / f"{what}.csv")
        ui.click("Release…")
    assert len(approved.review.log()) == 1
    changes = rows_of(tmp_path / "changes.csv")
    moved = {row[side] for row in changes for side in ("entity", "previous_entity")}
    steady = [row for row in rows_of(tmp_path / "entities.csv") if row["entity"] not in moved]
    assert "new" in {row["change"] for row in changes} and len(steady) > 950
    assert all(int(row["entity"]) == before[row["id"]] for row in steady)
    assert cli("status", approved.folder).code == cli("verify", approved.folder).code == 0
    assert not ui.session.last_error


def test_shifted_ids_and_unknown_columns_hold_an_update_back(ui, linked, tmp_path):
    table = people().table
    shifted = table[1:21].set_column(0, "id", table["id"][:20])
    ui.open(linked, "data")
    ui.click("Update…")
    choose(ui, "new and changed rows", shifted.rename_columns({"id": "x"}), tmp_path / "may.csv")
    assert "no column “id”" in ui.text()
    ui.click("Map columns…")
    ui.type(ui.field("Read x as").lineEdit(), "id")
    ui.click("Apply")
    assert "bear no likeness" in ui.text() and not ui.button("Update").isEnabled()
    ui.click("These ids now stand for other people")
    ui.click("Update")
    assert ui.session.run.scored.update.changed == 20


def test_an_update_takes_its_ids_from_the_chosen_column(ui, linked, tmp_path):
    rows = people().table[:5].rename_columns({"id": "x"})
    ui.open(linked, "data")
    ui.click("Update…")
    choose(ui, "new and changed rows", rows, tmp_path / "may.csv")
    assert "no column “id”" in ui.text()
    ui.qtbot.keyClick(ui.field("Id column"), Qt.Key.Key_Down)
    ui.wait()
    assert "already has these rows" in ui.text()
