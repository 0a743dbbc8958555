from PySide6.QtCore import Qt

from tests.support.office import office


def choose(ui, button, title):
    menu = ui.button(button).menu()
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text().startswith(title)).trigger()
    ui.wait()


def test_the_welcome_page_lists_exports_and_opens_an_offices_projects(ui, tmp_path):
    card = ui.window.welcome.portfolio
    ui.will_choose(office(tmp_path / "linkages"))
    choose(ui, "Folders", "Add a folder")
    statuses = [card.table.cell(row, "Status") for row in range(3)]
    assert statuses == ["Cannot be read", "Never approved", "Approved"]
    assert card.table.cell(2, "Thresholds") == "−2.0 to 3.0 bits"
    ui.will_choose(tmp_path / "reviews.ics")
    choose(ui, "Export", "Calendar")
    assert "census" in (tmp_path / "reviews.ics").read_text()
    card.table.setFocus()
    card.table.select_row(1)
    assert "nobody has approved them" in ui.text()
    ui.press(Qt.Key.Key_Down)
    ui.press(Qt.Key.Key_Return)
    assert ui.session.project.folder.name == "census"
