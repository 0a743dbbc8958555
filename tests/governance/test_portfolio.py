"""Many projects at once."""

import threading

import pandas as pd
import pytest
from icalendar import Calendar

from cutline.governance import portfolio as module
from cutline.governance.portfolio import portfolio
from tests.support.office import office
from tests.support.signoff import pass_time


@pytest.fixture
def linkages(tmp_path):
    return office(tmp_path / "linkages")


def states(folders):
    return [(project.name, project.state) for project in portfolio(folders)]


def test_the_worst_come_first_and_a_broken_project_is_a_row(linkages, tmp_path, monkeypatch):
    assert states([linkages, linkages / "census", tmp_path / "unplugged"]) == [
        ("broken", "unreadable"),
        ("unplugged", "unreadable"),
        ("=deaths", "inherited"),
        ("census", "approved"),
    ]
    pass_time(monkeypatch, 350)
    assert states([linkages])[-1] == ("census", "due")
    pass_time(monkeypatch, 400)
    assert states([linkages])[1] == ("census", "stale")


def test_a_drive_that_hangs_holds_up_nothing(linkages, monkeypatch):
    answered, opening = threading.Event(), module.Governance.open

    def hang(folder, identity):
        if folder.name == "broken":
            answered.wait()
        return opening(folder, identity)

    monkeypatch.setattr(module.Governance, "open", hang)
    found = portfolio([linkages])
    answered.set()
    assert "did not answer" in found[0].problem and found[-1].state == "approved"


def test_status_takes_several_folders(linkages, cli):
    census, deaths = linkages / "census", linkages / "health" / "=deaths"
    assert cli("status", census, census).code == 0
    outcome = cli("status", census, deaths, linkages / "broken", "--json")
    projects = outcome.json["projects"]
    assert outcome.code == 1
    assert [project["state"] for project in projects] == ["approved", "unapproved", "unreadable"]
    assert projects[0] == cli("status", census, "--json").json | {"folder": str(census)}


def test_the_register_and_its_reminders(linkages, cli, tmp_path):
    for name in ("a.csv", "a.html", "a.pdf", "a.ics"):
        assert cli("portfolio", linkages, "--out", tmp_path / name).code == 0
    assert cli("portfolio", linkages, "--out", tmp_path / "a.ics").code == 2
    table = pd.read_csv(tmp_path / "a.csv")
    assert table.project.tolist() == ["broken", "'=deaths", "census"]
    assert (table.accept[2], table.approved_by[2]) == (3.0, "Approver")
    assert "&lt;b&gt;Methods" in (tmp_path / "a.html").read_text(encoding="utf-8")
    (event,) = Calendar.from_ical((tmp_path / "a.ics").read_bytes()).events
    assert str(event.start) == table.review_due[2] and "census" in event.summary
    assert event.alarms.times[0].trigger == event.start - module.flags.NOTICE
