import pytest

from cutline.errors import Refused
from cutline.governance.naming import give_name


def test_an_owner_takes_a_name_of_their_own_until_something_is_signed(team):
    owner = team.owner.governance
    with pytest.raises(Refused, match="already"):
        give_name(owner, "approver")
    with pytest.raises(Refused, match="owner role"):
        give_name(team.approver.governance, "Ben")
    give_name(owner, "Ann Lee")
    assert owner.state.people.owners() == "Ann Lee"
    team.sign_off()
    with pytest.raises(Refused, match="has been signed"):
        give_name(owner, "Somebody Else")


def test_whoami_records_the_name_in_a_project(linked, cli):
    assert cli("whoami", "--name", "Ann Lee", "--project", linked.folder).code == 0
    linked.store.refresh()
    assert linked.governance.state.people.owners() == "Ann Lee"
    assert linked.governance.state.version.estimated_by == "Ann Lee"
    assert cli("verify", linked.folder).code == 0
