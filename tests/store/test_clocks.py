"""One wrong clock neither locks colleagues out nor gets a release past its approval."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest

from cutline.errors import Refused
from cutline.store import clock
from cutline.store.clock import of_drive
from cutline.store.faults import faults
from cutline.store.verify import verify_folder
from tests.store.support import Members, Noted

HOUR, YEAR = timedelta(hours=1), timedelta(days=365)


@contextmanager
def clocks(own, drive=None):
    """Move this computer's clock, and that of the drive if it is given."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(clock, "now", lambda: datetime.now(UTC) + own)
        patch.setattr(clock, "of_drive", lambda folder: of_drive(folder) + (drive or timedelta()))
        yield


def is_now(time):
    return abs(time - datetime.now(UTC)) < timedelta(minutes=5)


@pytest.mark.parametrize("error", [HOUR, YEAR, -HOUR, -YEAR])
def test_an_event_from_a_wrong_clock_takes_the_drives_time(local, reopen, error):
    with clocks(error):
        wrong = reopen(local)
        assert is_now(wrong.record(Noted(text="x")).time)
        (fault,) = faults(wrong)
        assert ("ahead of" if error > timedelta() else "behind") in fault.text
    assert is_now(local.record(Noted(text="y")).time) and not faults(local)


def test_a_drive_whose_clock_is_before_the_log_dates_nothing(local, reopen):
    with clocks(2 * HOUR, drive=-YEAR):
        assert is_now(reopen(local).record(Noted(text="x")).time - 2 * HOUR)


def test_a_log_dated_ahead_still_works_and_an_owner_sets_it_back(store, reopen):
    with clocks(YEAR, drive=YEAR):
        ahead = reopen(store).record(Noted(text="x"))
    store = reopen(store)
    assert store.record(Noted(text="y")).time == ahead.time == store.now()
    (fault,) = faults(store)
    fault.mend("My clock was a year fast")
    assert is_now(store.record(Noted(text="z")).time) and is_now(store.now())
    assert verify_folder(store.folder, Members).head == store.head and not faults(reopen(store))


def test_a_slow_clock_releases_nothing_under_an_expired_approval(team, tmp_path):
    team.sign_off()
    with clocks(timedelta(days=30), drive=2 * YEAR), pytest.raises(Refused, match="has passed"):
        team.owner.exports.write("links", tmp_path / "links.csv")


def test_a_colleagues_fast_clock_stops_no_release(team, tmp_path):
    team.sign_off()
    with clocks(YEAR):
        team.approver.exports.write("audit", tmp_path / "log.jsonl")
    assert team.owner.exports.write("links", tmp_path / "links.csv").rows


def test_an_approval_from_a_fast_clock_gains_no_time(team):
    with clocks(YEAR / 2, drive=YEAR / 2):
        team.sign_off()
    team.owner.store.refresh()
    faults(team.owner.store)[0].mend("The clock was fast")
    assert "fast clock" in team.status().reasons[0]
