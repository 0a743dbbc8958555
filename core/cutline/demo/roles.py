"""Demo roles, which let one person try two-person sign-off."""

from cutline.errors import Refused
from cutline.governance.identity import DEMO_NAMES, Identity
from cutline.project import Project
from cutline.store.events import Role

METHODOLOGIST, ANALYST, APPROVER, AUDITOR = DEMO_NAMES
COLLEAGUES: dict[str, Role] = {ANALYST: "analyst", APPROVER: "approver", AUDITOR: "auditor"}
"""The methodologist creates the project, and so holds every role."""


def act_as(project: Project, name: str | None) -> Project:
    """The same project, opened again as a demo role, or as the real user when `name` is None."""
    if not project.governance.is_demo:
        raise Refused("Roles can be switched only inside a demo project.")
    return Project.open(project.folder, None if name is None else Identity.demo(name))
