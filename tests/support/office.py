"""A folder of projects: one approved, one on inherited thresholds, and one broken."""

from cutline.project import Project
from tests.support.signoff import Team, adopt_pairs


def office(folder):
    (folder / "health").mkdir(parents=True)
    team = Team(folder / "census")
    team.owner.governance.name_owner("<b>Methods", "The Act", reason="Named at the start")
    team.sign_off(3.0, -2.0)
    team.close()
    with Project.create(folder / "health" / "=deaths") as project:
        adopt_pairs(project)
        project.governance.inherit(8.0)
    (folder / "broken").mkdir()
    (folder / "broken" / "project.json").write_text("{")
    return folder
