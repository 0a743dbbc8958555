"""Small projects for the tests of the workshop."""

from cutline.governance.identity import Identity
from cutline.project import Project
from cutline.quality.truth import EntityTruth
from cutline.records.fields import Field
from cutline.spec.levels import Comparison, Level
from cutline.spec.spec import Spec
from cutline.synthetic.people import people


def _comparison(name, metric=None, *cuts):
    levels = (Level(metric="exact"), *(Level(metric=metric, cut=cut) for cut in cuts))
    return Comparison(
        name=name, levels=levels, frequency="full", personal=name in ("first_name", "dob")
    )


CLUMSY = Spec(
    fields=(Field(name="dob", kind="date"),),
    comparisons=(
        _comparison("first_name", "jaro_winkler", 0.9, 0.89, 0.88),
        _comparison("surname", "jaro_winkler", 0.99),
        _comparison("dob", "damerau", 1),
        _comparison("postcode", "damerau", 1),
        _comparison("city"),
    ),
)
"""Its first name has levels that nothing tells apart, and its surname a cut that nothing passes."""


def linked_project(folder, *, spec=CLUMSY, dataset=None, truth=False, identity=None):
    dataset = dataset or people(900, seed=3, duplicates=0.4)
    project = Project.create(folder, identity or Identity.generate("Methodologist"))
    project.runs.link(dataset.records(), spec=spec)
    if truth:
        project.quality.set_truth(EntityTruth(dataset.entities))
    return project


def review_a_sample(project, entities, size):
    """Draw a quality sample, with its review simulated from the true entities."""
    project.quality.draw_sample(size, seed=0, fresh=True)
    queue = project.quality.sample_queue()
    same = entities[queue.left] == entities[queue.right]
    verdicts = ["match" if each else "non-match" for each in same]
    project.review.decide(queue.run, queue.left, queue.right, verdicts, how="imported")
