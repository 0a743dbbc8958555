"""Every export, in the order that the command and the Export screen offer them."""

from cutline.errors import InputError
from cutline.exports import audit, crow, model, pairs, reports, review, splink
from cutline.releases import forms
from cutline.releases.export import Export, ReleaseForm

GROUPS: dict[str, tuple[ReleaseForm | Export, ...]] = {
    "The result": tuple(forms.RELEASE_FORMS.values()),
    "Documents": (reports.REPORT, reports.CERTIFICATE, audit.AUDIT),
    "Working files": (pairs.PAIRS, review.QUEUE, review.DECISIONS, model.SPEC, model.MODEL),
    "For Splink": (splink.MODEL, splink.RECORDS, splink.LABELS, splink.MATCHES),
    "For CROW": (crow.PAIRS, crow.CLUSTERS, crow.VERSION_2),
}
EXPORTS = tuple(export for group in GROUPS.values() for export in group)


def find(name: str) -> ReleaseForm | Export:
    for export in EXPORTS:
        if export.name == name:
            return export
    names = ", ".join(export.name for export in EXPORTS)
    raise InputError(f"There is no export called {name!r}. Use one of {names}.")
