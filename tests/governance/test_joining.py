import json

import pytest

from cutline.errors import InputError, Refused
from cutline.governance.identity import Identity
from cutline.governance.joining import Joining
from cutline.governance.waiting import waiting_for_me
from cutline.project import Project


def waiting(project):
    project.store.refresh()
    return [each.kind for each in waiting_for_me(project.governance, project.governance.status())]


def ask(team, name):
    newcomer = team.open(Identity.generate(name))
    return newcomer, Joining(newcomer.governance).ask()


def test_only_an_owner_sees_and_answers_a_request(team):
    newcomer, request = ask(team, "Ben")
    assert (waiting(team.owner), waiting(team.approver)) == (["request"], [])
    for answer in (lambda j: j.admit(request, "analyst"), lambda j: j.decline(request)):
        for project in (newcomer, team.approver):
            with pytest.raises(Refused, match="Owner can grant it"):
                answer(Joining(project.governance))
    joining = Joining(team.owner.governance)
    joining.admit(joining.find(request.code.lower().replace("-", " ")), "analyst")
    assert not waiting(team.owner) and newcomer.store.refresh()
    assert newcomer.governance.roles == ("analyst",)


def test_a_borrowed_name_gets_another_code_and_is_not_admitted_as_it_is(team):
    first, second = (ask(team, "Approver")[1] for _ in range(2))
    assert first.code != second.code
    joining = Joining(team.owner.governance)
    with pytest.raises(InputError, match="already called Approver"):
        joining.admit(first, "approver")
    assert joining.admit(first, "approver", name="Approver  B") == "Approver B"


def test_an_edited_or_damaged_request_is_not_listed(team):
    ask(team, "Ben")
    (path,) = (team.folder / "requests").iterdir()
    for text in (json.dumps(json.loads(path.read_text()) | {"name": "Cy"}), "{", ""):
        path.write_text(text)
        assert not waiting(team.owner)


def test_a_signature_is_awaited_only_from_those_who_could_give_it(team):
    second = team.join("Second", "approver")
    team.owner.governance.set_right(["thresholds"], approvals=2, reason="Two heads")
    team.owner.governance.set_right(["release"], approvals=1, reason="And one more")
    team.owner.signoff.propose(3.0, reason="It suits")
    everyone = (team.owner, team.approver, second)
    assert list(map(waiting, everyone)) == [[], ["proposal"], ["proposal"]]
    team.approver.signoff.approve(reason="Checked", acknowledge=True)
    assert list(map(waiting, everyone)) == [[], [], ["proposal"]]
    second.signoff.approve(reason="Checked", acknowledge=True)
    assert waiting(team.approver) == ["result"]
    team.approver.signoff.approve_release(reason="Seen", acknowledge=True)
    assert list(map(waiting, everyone)) == [[], [], []]
    team.owner.governance.set_right(["thresholds"], approvals=1, reason="One will do")
    assert list(map(waiting, everyone)) == [[], ["policy"], ["policy"]]


def test_sharing_and_joining_by_command(cli, tmp_path, monkeypatch):
    Project.create(folder := tmp_path / "project").close()
    assert cli("share", folder).code == 0 and cli("mend", folder).code == 0
    codes = []
    for name in ("Ben", "Cy"):
        with monkeypatch.context() as patch:
            patch.setenv("CUTLINE_HOME", str(tmp_path / name))
            codes.append(cli("join", folder, "--name", name, "--json").json["code"])
    assert f"Ben asks to join. Their code should be {codes[0]}" in cli("waiting", folder).out
    assert cli("admit", folder, "AAAA-AAAA-AAAA", "--role", "analyst").code == 2
    assert cli("admit", folder, codes[0], "--role", "analyst").code == 0
    assert cli("decline", folder, codes[1]).code == 0
    assert cli("waiting", folder, "--json").json == {"waiting": []}
    assert [p["name"] for p in cli("people", folder, "--json").json["people"]][1:] == ["Ben"]
