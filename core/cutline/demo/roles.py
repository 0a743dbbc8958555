"""Demo roles, which let one person try two-person sign-off."""

from cutline.errors import Refused
from cutline.governance.identity import Identity
from cutline.project import Project
from cutline.store.events import Role

METHODOLOGIST, APPROVER = "Demo methodologist", "Demo approver"
COLLEAGUES: dict[str, Role] = {
    "Demo analyst": "analyst",
    APPROVER: "approver",
    "Demo auditor": "auditor",
}
NAMES = (METHODOLOGIST, *COLLEAGUES)
"""The methodologist creates the project, and so holds every role."""


def act_as(project: Project, name: str | None) -> Project:
    """The same project, opened again as a demo role, or as the real user when `name` is None."""
    if not project.governance.is_demo:
        raise Refused("Roles can be switched only inside a demo project.")
    return Project.open(project.folder, None if name is None else Identity.demo(name))
