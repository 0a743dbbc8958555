"""A real name for somebody who created a project under their computer account's, such as `root`."""

from cutline.governance.events import user_input
from cutline.governance.governance import Governance
from cutline.governance.identity import login
from cutline.governance.rights_events import OwnerNamed


def lacks_name(governance: Governance) -> bool:
    """Whether the project knows this user by their account, and they may still change that."""
    state, key = governance.state, governance.key
    may = "owner" in governance.roles and not governance.store.read_only and not state.is_signed
    return may and state.people.name_of(key) == login()


def give_name(governance: Governance, name: str) -> None:
    before = governance.state.people.name_of(governance.key)
    if name.strip() != before:
        with user_input():
            governance.store.record(OwnerNamed(before=before, name=name))
