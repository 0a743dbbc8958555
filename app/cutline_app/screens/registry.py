"""The screens, in working order. A new screen is one package and one line here."""

import importlib
import sys
from dataclasses import dataclass

from cutline.access.access import Scope
from cutline_app.screens.base import Screen


@dataclass(frozen=True)
class ScreenEntry:
    """A line of the sidebar. Its screen is imported when it is first needed."""

    name: str
    title: str
    class_name: str
    purpose: str
    scope: Scope = "results"
    """It is shown only to those who may see this much."""

    @property
    def is_imported(self) -> bool:
        return hasattr(sys.modules.get(self._module), self.class_name)

    def screen_class(self) -> type[Screen]:
        found: type[Screen] = getattr(importlib.import_module(self._module), self.class_name)
        return found

    @property
    def _module(self) -> str:
        return f"cutline_app.screens.{self.name}.screen"


SCREENS = (
    ScreenEntry(
        "overview", "Overview", "OverviewScreen", "What is in force, and what needs doing", "ledger"
    ),
    ScreenEntry(
        "data", "Data", "DataScreen", "Choose the records and how to compare them", "records"
    ),
    ScreenEntry("model", "Model", "ModelScreen", "m, u and the weight of each level"),
    ScreenEntry("thresholds", "Thresholds", "ThresholdsScreen", "What each threshold costs"),
    ScreenEntry("review", "Review", "ReviewScreen", "Decide pairs by eye", "questions"),
    ScreenEntry(
        "search", "Search", "SearchScreen", "Find the matches that the linkage missed", "questions"
    ),
    ScreenEntry("entities", "Entities", "EntitiesScreen", "Browse entities, and look records up"),
    ScreenEntry("signoff", "Sign-off", "SignOffScreen", "Propose and approve thresholds"),
    ScreenEntry("audit", "Audit log", "AuditScreen", "Who did what, and when", "questions"),
    ScreenEntry(
        "export", "Export", "ExportScreen", "Release links, entities and reports", "questions"
    ),
)


def entry_of(name: str) -> ScreenEntry:
    return next(entry for entry in SCREENS if entry.name == name)
