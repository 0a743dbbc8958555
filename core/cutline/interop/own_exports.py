"""A project's own result is no truth: it would find itself without fault."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from cutline.errors import InputError
from cutline.governance.events import Exported
from cutline.governance.governance import Governance
from cutline.interop.readers.cells import tidied
from cutline.records.read import Input, place_of
from cutline.records.reading import Reading
from cutline.register.events import Released
from cutline.register.numbering import NumberedResult
from cutline.register.register import Register
from cutline.releases.export import ReleaseJob
from cutline.releases.forms import ENTITIES, LINKS
from cutline.review.result import Result
from cutline.review.review import Review
from cutline.runs.runs import Runs
from cutline.store.artifacts import file_hash
from cutline.store.events import Event

_FEWEST_ROWS = 20
"""Fewer may be numbered alike by chance."""
_COPIED = 0.9
_LAST = 3


def refuse_own_export(
    source: Input, reading: Reading, governance: Governance, runs: Runs, review: Review
) -> None:
    """Refuse an exported file, or a table that was cut, sorted or saved again from one."""
    event = next(_copied(source, reading, governance, runs, review), None)
    if event is not None:
        raise InputError(
            f"{reading.name} is this project's own export ({event.action.file}, event "
            f"{event.sequence}), so it cannot test the project. Truth has to come from elsewhere. "
            "Import corrections as decisions."
        )


def _copied(
    source: Input, reading: Reading, governance: Governance, runs: Runs, review: Review
) -> Iterator[Event[Exported] | Event[Released]]:
    exports, releases = governance.store.events(Exported), governance.store.events(Released)
    if isinstance(path := place_of(source), Path) and path.is_file() and (exports or releases):
        digest = file_hash(path)
        yield from (e for e in exports if e.action.sha256 == digest)
        yield from (e for e in releases if e.action.sha256 == digest)
    drafts = [event for event in exports if event.action.draft]
    if "draft" in reading.table.column_names:
        yield from reversed(drafts)
    if len(reading.table) < _FEWEST_ROWS:
        return
    register = Register(governance.store, runs)
    for release in releases[-_LAST:]:
        if not register.erasure_of(release) and _holds(register.result(release), reading.table):
            yield release
    for draft in drafts[-_LAST:]:
        run = runs.run([e for e in runs.history() if e.sequence < draft.sequence][-1])
        if run.scored.records in governance.state.erased_extracts:
            continue
        result = Result(run, draft.action.accept or 0.0, review.verdicts(run, draft.sequence), None)
        if _holds(register.number(result, draft.sequence).numbered, reading.table):
            yield draft


def _holds(result: NumberedResult, table: pa.Table) -> bool:
    """Truth that merely agrees with a result would not have its numbering, or its links' order."""
    job = ReleaseJob(result)
    if "entity" in table.column_names and "id" in table.column_names:
        given, own = (_text(t, ["id", "entity"]) for t in (table, ENTITIES.derive(job)))
        return len(given.join(own, ["id", "entity"], join_type="left semi")) >= _COPIED * len(given)
    if "id_l" in table.column_names and "id_r" in table.column_names:
        given, own = (_text(t, ["id_l", "id_r"]) for t in (table, LINKS.derive(job)))
        return bool(given.equals(own.slice(0, len(given))))
    return False


def _text(table: pa.Table, names: list[str]) -> pa.Table:
    return pa.table({name: tidied(table[name]) for name in names})
