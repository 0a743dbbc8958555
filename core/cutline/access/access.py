"""The one answer to what a user may see. Screens and exports ask `Access.of(store)`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, get_args

from cutline.access.events import Restricted
from cutline.errors import InputError, Refused, require_reason
from cutline.store.events import Role
from cutline.store.store import Store

if TYPE_CHECKING:
    from cutline.records.fields import Field
    from cutline.records.records import Records

Scope = Literal["ledger", "questions", "results", "records"]
"""Each takes in those before it.

`ledger` is the log and the status. `questions` is the shown columns of the records under review.
`results` is weights, drafts and figures by group. `records` is whole extracts.
"""

RESTRICTED = "(restricted)"
"""Stands in for a value."""

_ROLES: dict[Scope, tuple[Role, ...]] = {
    "questions": get_args(Role),
    "results": ("proposer", "approver", "auditor", "owner"),
    "records": ("proposer", "approver", "owner"),
}
_NEEDS = {
    "questions": "Only people with a role here see its records. Ask to join.",
    "results": "Results, reports and models need the proposer, approver, auditor or owner role.",
    "records": "Whole extracts, and further columns, need the proposer, approver or owner role.",
}


@dataclass(frozen=True)
class Access:
    """One user's rights at one moment. By default, those over one's own files."""

    roles: frozenset[Role] = frozenset(get_args(Role))
    restricted: tuple[str, ...] = ()

    @classmethod
    def of(cls, store: Store) -> Access:
        event = store.latest(Restricted)
        roles = store.rules.roles_of(store.signer.public_key)
        return cls(roles, event.action.columns if event else ())

    @property
    def hidden(self) -> tuple[str, ...]:
        """The restricted columns, unless this is an owner."""
        return () if "owner" in self.roles else self.restricted

    def may(self, scope: Scope) -> bool:
        return scope == "ledger" or not self.roles.isdisjoint(_ROLES[scope])

    def require(self, scope: Scope, columns: Iterable[str] = ()) -> None:
        """Refuse what is beyond this user's roles, or would show a hidden one of `columns`."""
        if not self.may(scope):
            raise Refused(f"{_NEEDS[scope if self.roles else 'questions']} An owner grants roles.")
        if hidden := [name for name in columns if self.hides(name)]:
            raise Refused(f"The column “{hidden[0]}” is restricted. Only owners see its values.")

    def hides(self, *columns: str) -> bool:
        """Whether any is hidden. A later extract may spell its header in another case."""
        hidden = {name.casefold() for name in self.hidden}
        return not self.may("questions") or any(name.casefold() in hidden for name in columns)

    def hides_field(self, field: Field) -> bool:
        return self.hides(*field.needed)

    def columns(self, names: Iterable[str]) -> list[str]:
        """Those whose values may be shown."""
        return [name for name in names if not self.hides(name)]

    def told(self, notes: Iterable[str], fields: Iterable[Field] = ()) -> tuple[str, ...]:
        """The notes that are about no hidden column, as those may quote its values."""
        names = (*self.hidden, *(field.name for field in fields if self.hides_field(field)))
        return tuple(note for note in notes if not any(f"“{name}”" in note for name in names))

    def records(self, records: Records) -> Records:
        """The records, less the hidden columns."""
        self.require("questions")
        names = self.columns(records.columns)
        blanks = {name: typed for name, typed in records.with_blanks.items() if name in names}
        return replace(records, table=records.table.select(names), with_blanks=blanks)


def restrict(
    store: Store, records: Records, columns: Sequence[str], reason: str, lift: Sequence[str] = ()
) -> tuple[str, ...]:
    """Restrict `columns`, free those in `lift`, and give all that are then restricted."""
    from cutline.records.headers import find_column, stored_column

    reason = require_reason(reason)
    if records.id_column and any(find_column([records.id_column], name) for name in columns):
        raise InputError(
            f"“{records.id_column}” holds the ids, by which the log and every export name records. "
            "To hide it, link again with another id column."
        )
    added = [stored_column(records.columns, name) for name in columns]

    def compose() -> list[Restricted]:
        now = Access.of(store).restricted
        freed = {stored_column([*now, *records.columns], name) for name in lift}
        then = tuple(name for name in dict.fromkeys([*now, *added]) if name not in freed)
        return [Restricted(columns=then, reason=reason)]

    return store.record_composed(compose)[0].action.columns
