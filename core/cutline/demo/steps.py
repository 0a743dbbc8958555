"""The guide's steps. Each is ticked off by what the ledger holds, never by a click on the guide."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from cutline.demo.registers import apply_month, score_extract, simulate_review, simulate_teaching
from cutline.demo.roles import APPROVER, METHODOLOGIST
from cutline.progress import Progress
from cutline.project import Project
from cutline.quality.suggest import Best
from cutline.register.events import Released

OWN_ANSWERS = 5
"""The user decides so many pairs before the guide offers to simulate the rest."""


@dataclass(frozen=True)
class Shortcut:
    """Something that the guide offers to do for the user."""

    title: str
    work: Callable[[Project, Progress], object]
    is_the_step: bool = False
    """The screen only shows the outcome."""


@dataclass(frozen=True)
class GuideStep:
    title: str
    text: str
    screen: str
    is_done: Callable[[Project], bool]
    role: str = METHODOLOGIST
    shortcut: Shortcut | None = None
    request: Callable[[Project], object] = lambda _: None
    """The part of the screen to show."""
    adapted: Callable[["GuideStep", Project], "GuideStep"] = lambda step, _: step
    """The step as it reads when its turn has come."""


def _has_new_extract(project: Project) -> bool:
    return len({run.action.records for run in project.governance.state.runs}) > 1


def _has_owner(project: Project) -> bool:
    return bool(project.governance.state.policy.thresholds.team.strip())


def _is_re_estimated(project: Project) -> bool:
    version, runs = project.governance.state.version, project.governance.state.runs
    if version is None or not version.verified:
        return False
    return version.event.action.records != runs[0].action.records


def _is_taught(project: Project) -> bool:
    """Drawing a sample passes over this step."""
    return any(e.action.taught_by for e in project.runs.models()) or _has_sample(project)


def _has_sample(project: Project) -> bool:
    return project.quality.sample() is not None


def _is_reviewed(project: Project) -> bool:
    sample = project.quality.sample()
    return sample is not None and not sample.left


def _is_approved(project: Project) -> bool:
    return project.governance.status().state == "approved"


def _is_proposed(project: Project) -> bool:
    return bool(project.governance.state.open_proposals) or _is_approved(project)


def _is_released(project: Project) -> bool:
    return project.store.latest(Released) is not None


def _is_updated(project: Project) -> bool:
    return any(run.action.update for run in project.governance.state.runs)


def _has_released_changes(project: Project) -> bool:
    update = next((run for run in project.governance.state.runs if run.action.update), None)
    return update is not None and bool(project.store.events(Released, update.sequence))


def _after_own_answers(step: GuideStep, project: Project) -> GuideStep:
    sample = project.quality.sample()
    if (due := OWN_ANSWERS - (sample.size - sample.left if sample else 0)) > 0:
        return replace(step, text=f"{step.text} {due} to go.", shortcut=None)
    return replace(step, text="That is an analyst’s job. A simulated reviewer can do the rest.")


def _after_own_teaching(step: GuideStep, project: Project) -> GuideStep:
    if (due := OWN_ANSWERS - len(project.review.state(project.quality.run).outcomes.key)) > 0:
        return replace(step, text=f"{step.text} {due} to go.", shortcut=None)
    text = "The line above the pair shows the effect. Press A to adopt it, or simulate 50 more."
    return replace(step, text=text)


def _with_distance(step: GuideStep, project: Project) -> GuideStep:
    best = round(Best("f1").suggest(project.quality.figures()).thresholds.accept)
    where = f"{best} bit{'s' * (abs(best) != 1)}".replace("-", "−")
    text = (
        f"The sample finds the fewest errors near {where}. Drag both lines there, or type it "
        "in both boxes. Then Propose for sign-off."
    )
    return replace(step, text=text)


_SIGN = GuideStep(
    "Get a second signature",
    "Nobody approves their own proposal. Read the evidence as the approver, and sign.",
    "signoff",
    _is_approved,
    APPROVER,
    request=lambda _: "proposal",
)
_RELEASE = GuideStep(
    "Release the links",
    "With a valid approval in force, a final export is allowed. Choose Release.",
    "export",
    _is_released,
)

GUIDED = (
    GuideStep(
        "Score the new register",
        "Pairs of records are linked if they score above a threshold. Nobody owns yours, and "
        "now a new extract arrives.",
        "overview",
        _has_new_extract,
        shortcut=Shortcut(
            "Score it",
            lambda project, progress: score_extract(project, progress=progress),
            is_the_step=True,
        ),
    ),
    GuideStep(
        "Name an owner",
        "The register has changed so much that Export refuses to release it. First, say who "
        "decides.",
        "signoff",
        _has_owner,
        request=lambda _: "rights",
    ),
    GuideStep(
        "Re-estimate m and u",
        "m and u say how often fields agree in matches and by chance. They are out of date: "
        "click Re-estimate.",
        "model",
        _is_re_estimated,
    ),
    GuideStep(
        "Teach the model",
        "It asks what it is least sure of. One person? Press M if so, or N if not.",
        "review",
        _is_taught,
        request=lambda _: "teach",
        shortcut=Shortcut("Simulate and adopt", simulate_teaching),
        adapted=_after_own_teaching,
    ),
    GuideStep(
        "Draw a sample",
        "How many links are right (precision), and how many matches are found (recall)? Only "
        "a checked sample can tell.",
        "thresholds",
        _has_sample,
        request=lambda _: "Sample",
    ),
    GuideStep(
        "Review the sample",
        "Are the two records one person? Press M if so, N if not, or U if unsure.",
        "review",
        _is_reviewed,
        request=lambda project: project.quality.sample_queue(),
        shortcut=Shortcut("Simulate the rest", simulate_review),
        adapted=_after_own_answers,
    ),
    GuideStep(
        "Propose thresholds",
        "Drag both lines to where the sample finds the fewest errors, then Propose for sign-off.",
        "thresholds",
        _is_proposed,
        request=lambda _: "Curves",
        adapted=_with_distance,
    ),
    _SIGN,
    _RELEASE,
    GuideStep(
        "Take in next month",
        "A month later, some people have come, changed or gone. Only their rows are scored.",
        "signoff",
        _is_updated,
        shortcut=Shortcut("Update", apply_month, is_the_step=True),
        request=lambda _: "entities",
    ),
    GuideStep(
        "Release the changes",
        "Entities keep their ids, and the approval stands. Tell downstream users what changed.",
        "export",
        _has_released_changes,
        request=lambda _: "changes",
    ),
)

PILOT = (
    GuideStep(
        "Choose a threshold",
        "Try accepting from 0, 4 and 8 bits: fewer links are wrong, but more matches are "
        "missed. Then propose one.",
        "thresholds",
        _is_proposed,
        request=lambda _: "Curves",
    ),
    _SIGN,
    _RELEASE,
)


def steps_of(project: Project) -> list[tuple[GuideStep, bool]]:
    """The steps of this demo, and whether each is done."""
    runs = project.governance.state.runs
    steps = PILOT if runs and runs[0].action.imported else GUIDED
    found = [(step, bool(runs) and step.is_done(project)) for step in steps]
    turn = next((step for step, done in found if not done), None)
    return [(step.adapted(step, project) if step is turn else step, done) for step, done in found]
