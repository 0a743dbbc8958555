import shutil
from contextlib import closing
from zipfile import ZipFile

import pytest

from cutline.errors import InputError, Refused
from cutline.governance import restoring
from cutline.governance.rules import Rules
from cutline.governance.waiting import waiting_for_me
from cutline.project import Project
from cutline.store.backup import back_up, restore
from cutline.store.faults import faults
from cutline.store.memory import Unfamiliar
from cutline.store.store import Store
from cutline.store.verify import verify_folder
from tests.store.support import Admitted, Members, Noted, entries


@pytest.fixture
def backup(store, tmp_path):
    store.record(Admitted(key="x", cites=(store.artifacts.put_bytes(b"evidence"),)))
    back_up(store, tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def repacked(path, change):
    with ZipFile(path) as old, ZipFile(path.with_name("changed.zip"), "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return path.with_name("changed.zip")


def test_a_backup_restored_over_a_later_state_is_whole_and_raises_no_alarm(store, backup):
    before = entries(store)
    store.record(Noted(text="after the backup"))
    store.close()
    shutil.rmtree(store.folder)
    restore(backup, store.folder, Members)
    with closing(Store.open(store.folder, store.signer, Members)) as restored:
        assert entries(restored) == before
        assert restored.artifacts.bytes(restored.latest(Admitted).action.cites[0]) == b"evidence"
        assert restored.record(Noted(text="on")).sequence == 4


@pytest.mark.parametrize(
    "change",
    [
        lambda name, data: data.replace(b"evidence", b"invented"),
        lambda name, data: data.replace(b'\\"x\\"', b'\\"y\\"'),
        lambda name, data: b"".join(data.splitlines(True)[:2]) if "ledger" in name else data,
    ],
)
def test_a_changed_backup_restores_nothing(backup, tmp_path, change):
    with pytest.raises(Refused, match="event 3"):
        restore(repacked(backup, change), tmp_path / "restored", Members)
    assert not (tmp_path / "restored").exists()


def test_a_truncated_backup_is_refused(backup, tmp_path):
    backup.write_bytes(backup.read_bytes()[:-100])
    with pytest.raises(Refused, match="damaged"):
        restore(backup, tmp_path / "restored", Members)


@pytest.mark.parametrize("place", [0, 8, 10, 28, 42, 45, 46])
def test_a_damaged_index_is_named_as_the_cause(backup, tmp_path, place):
    data = bytearray(backup.read_bytes())
    with ZipFile(backup) as archive:
        data[archive.start_dir + place] ^= 13
    backup.write_bytes(data)
    with pytest.raises(Refused, match="ZIP index"):
        restore(backup, tmp_path / "restored", Members)


def test_restore_writes_only_inside_its_folder(backup, tmp_path):
    with ZipFile(backup, "a") as archive:
        for name in ("../stray", "artifacts/../../stray", str(tmp_path / "deep" / "stray")):
            archive.writestr(name, "x")
    restore(backup, tmp_path / "deep" / "restored", Members)
    assert not list(tmp_path.rglob("stray"))


def test_a_damaged_project_does_not_replace_a_good_backup(store, backup):
    good = backup.read_bytes()
    with pytest.raises(InputError, match="already exists"):
        back_up(store, backup)
    next(store.artifacts.folder.iterdir()).write_bytes(b"rot")
    with pytest.raises(Refused, match="altered"):
        back_up(store, backup, overwrite=True)
    assert backup.read_bytes() == good


@pytest.mark.parametrize("place", ["project", "elsewhere"])
def test_a_backup_from_before_a_revocation_opens_only_once_trusted(team, tmp_path, place):
    team.sign_off()
    back_up(team.owner.store, str(tmp_path / "backup.zip"))
    team.approver.signoff.revoke(reason="The sample was wrong")
    team.close()
    shutil.rmtree(team.folder)
    folder = tmp_path / place
    restored = restore(str(tmp_path / "backup.zip"), str(folder), Rules)
    assert "The sample was wrong" in restored.sentence()
    with pytest.raises(Unfamiliar, match="The sample was wrong"):
        Project.open(folder)
    verify_folder(folder, Rules, trust=True)
    Project.open(folder).close()


def test_a_lost_file_stops_backups_until_an_owner_writes_it_off(store, backup, reopen):
    (digest,) = store.latest(Admitted).action.cites
    store.artifacts.path(digest).unlink()
    with pytest.raises(Refused, match="missing"):
        back_up(store, backup, overwrite=True)
    (fault,) = faults(store)
    with pytest.raises(InputError, match="reason"):
        fault.mend(" ")
    fault.mend("It was deleted with a copy")
    assert back_up(store, backup, overwrite=True).artifacts == 0 and not faults(reopen(store))


def restored_status(team, tmp_path, name):
    restoring.restore(tmp_path / "backup.zip", tmp_path / name)
    with Project.open(tmp_path / name, team.owner.governance.identity) as project:
        return project.governance.status()


def test_a_restored_approval_holds_while_the_original_shows_no_revocation(
    team, tmp_path, monkeypatch
):
    team.sign_off()
    back_up(team.owner.store, tmp_path / "backup.zip")
    assert restored_status(team, tmp_path, "before").state == "approved"
    team.approver.signoff.revoke(reason="The sample was wrong")
    monkeypatch.setenv("CUTLINE_HOME", str(tmp_path / "never saw it"))
    assert restored_status(team, tmp_path, "after").reasons == (restoring.UNCONFIRMED,)


def test_the_only_person_who_could_revoke_need_not_be_the_one_who_restores(team, tmp_path):
    team.sign_off()
    state = team.owner.governance.state
    for person in state.people.holding("approver"):
        team.owner.governance.revoke_roles(person.key, ["approver"], reason="Moved on")
    assert restoring.doubts(state, team.owner.store.head.sequence)


def test_with_the_original_gone_an_approver_confirms_before_any_release(team, tmp_path):
    team.sign_off()
    back_up(team.owner.store, tmp_path / "backup.zip")
    team.close()
    shutil.rmtree(team.folder)
    assert "must confirm" in restoring.restore(tmp_path / "backup.zip", team.folder).sentence()
    owner, approver = (team.open(each.governance.identity) for each in team.projects[:2])
    with pytest.raises(Refused, match="restored from a backup"):
        owner.exports.frame("links")
    back_up(owner.store, tmp_path / "backup.zip", overwrite=True)
    assert restored_status(team, tmp_path, "again").state == "stale"
    (awaited,) = waiting_for_me(approver.governance, approver.governance.status())
    assert awaited.detail == restoring.UNCONFIRMED
    with pytest.raises(Refused, match="must be acknowledged"):
        approver.signoff.approve_release(reason="It was never revoked")
    approver.signoff.approve_release(reason="It was never revoked", acknowledge=True)
    assert len(owner.exports.frame("links"))
