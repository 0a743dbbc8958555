"""The screens, in working order. A new screen is one package and one line here."""

import importlib
from dataclasses import dataclass

from cutline_app.screens.base import Screen


@dataclass(frozen=True)
class Entry:
    """A line of the sidebar. Its screen is imported when it is first needed."""

    name: str
    title: str
    class_name: str
    purpose: str

    def screen_class(self) -> type[Screen]:
        module = importlib.import_module(f"cutline_app.screens.{self.name}.screen")
        found: type[Screen] = vars(module)[self.class_name]
        return found


SCREENS = (
    Entry("overview", "Overview", "OverviewScreen", "What is in force, and what needs doing"),
    Entry("data", "Data", "DataScreen", "Choose the records and how to compare them"),
    Entry("model", "Model", "ModelScreen", "m, u and the weight of each level"),
    Entry("thresholds", "Thresholds", "ThresholdsScreen", "What each threshold costs"),
    Entry("review", "Review", "ReviewScreen", "Decide pairs by eye"),
    Entry("signoff", "Sign-off", "SignOffScreen", "Propose and approve thresholds"),
    Entry("audit", "Audit log", "AuditScreen", "Who did what, and when"),
    Entry("export", "Export", "ExportScreen", "Release links, entities and reports"),
)


def entry_of(name: str) -> Entry:
    return next(entry for entry in SCREENS if entry.name == name)
