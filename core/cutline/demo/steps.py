"""The guide's steps. Each is ticked off by what the ledger holds, never by a click on the guide."""

from collections.abc import Callable
from dataclasses import dataclass

from cutline.demo.registers import score_release, simulate_review
from cutline.demo.roles import APPROVER, METHODOLOGIST
from cutline.progress import Progress
from cutline.project import Project
from cutline.register.events import Released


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


def _has_new_release(project: Project) -> bool:
    return len({run.action.records for run in project.governance.state.runs}) > 1


def _has_owner(project: Project) -> bool:
    return bool(project.governance.state.policy.thresholds.team.strip())


def _is_re_estimated(project: Project) -> bool:
    version, run = project.governance.state.version, project.governance.state.run
    if version is None or run is None:
        return False
    return version.verified and version.event.action.records == run.action.records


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
        "You inherit a threshold that nobody owns, on old estimates. Now a new release arrives.",
        "overview",
        _has_new_release,
        shortcut=Shortcut(
            "Score it",
            lambda project, progress: score_release(project, progress=progress),
            is_the_step=True,
        ),
    ),
    GuideStep(
        "Name an owner",
        "The register has drifted, and Export refuses to release it. First, say who decides.",
        "signoff",
        _has_owner,
        request=lambda _: "rights",
    ),
    GuideStep(
        "Re-estimate m and u",
        "The weights describe a register that no longer exists. Estimate them on this one.",
        "model",
        _is_re_estimated,
    ),
    GuideStep(
        "Draw a sample",
        "So far, precision and recall are only the model’s claim. A clerical sample measures them.",
        "thresholds",
        _has_sample,
        request=lambda _: "Sample",
    ),
    GuideStep(
        "Review the sample",
        "Decide a few pairs with M, N and U. A simulated reviewer can do the rest.",
        "review",
        _is_reviewed,
        request=lambda project: project.quality.sample_queue(),
        shortcut=Shortcut("Simulate the rest", simulate_review),
    ),
    GuideStep(
        "Propose thresholds",
        "The old threshold misses many matches. Drag both lines left, then Propose for sign-off.",
        "thresholds",
        _is_proposed,
        request=lambda _: "Curves",
    ),
    _SIGN,
    _RELEASE,
)

PILOT = (
    GuideStep(
        "Choose a threshold",
        "Try accepting from 0, 4 and 8 bits: precision rises as recall falls. Then propose one.",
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
    return [(step, bool(runs) and step.is_done(project)) for step in steps]
