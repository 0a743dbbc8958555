"""Why two records are linked, as a document for whoever asked. It quotes their values."""

from collections.abc import Iterator, Sequence

from cutline.governance.in_force import moment
from cutline.releases.export import ExportJob
from cutline.releases.why import Answer, PathStep, Said
from cutline.reports import common
from cutline.reports.sheet import Block, Grid, Heading, Notice, Sheet, SheetColumn, Text, words


def explanation(job: ExportJob, answer: Answer) -> Sheet:
    blocks: list[Block] = [
        Notice(answer.verdict, [answer.authority], "good" if answer.linked else "warning"),
        Text("This document quotes records and reviewers’ comments. Handle it as you do the data."),
        *(block for step in answer.steps for block in _step(step)),
    ]
    if answer.dissent:
        blocks += [Heading("Other verdicts against this entity"), _verdicts(answer.dissent, True)]
    title = f"Why two records are {'' if answer.linked else 'not '}linked"
    return common.sheet(job, title, job.governance.store.head, blocks)


def _step(step: PathStep) -> Iterator[Block]:
    yield Heading(f"{step.left} and {step.right}")
    yield Text(step.basis)
    if step.lines:
        yield Grid([words("Field"), words(step.left, 3), words(step.right, 3)], step.values)
    if step.terms:
        rows = [[name, f"{bits:+z.2f}"] for name, bits in step.terms]
        yield Grid([words("Term of the weight", 5), SheetColumn("Bits")], rows)
    if step.verdicts:
        yield _verdicts(step.verdicts, False)


def _verdicts(verdicts: Sequence[Said], with_pair: bool) -> Grid:
    titles = ("Pair", "Verdict", "Reviewer", "When", "State", "Comment")
    rows = [
        [v.pair, v.decision, v.reviewer, f"{moment(v.time)}, event {v.event}", v.state, v.comment]
        for v in verdicts
    ]
    first = 0 if with_pair else 1
    return Grid([words(title) for title in titles[first:]], [row[first:] for row in rows])
