"""The ledger's record of a release."""

from typing import ClassVar

from cutline.store.events import Action, Role


class Released(Action):
    """A final export of the result. It is admitted only under a valid approval."""

    kind: ClassVar[str] = "export.released"
    roles: ClassVar[tuple[Role, ...]] = ("proposer", "approver", "owner")

    what: str
    file: str
    rows: int
    approval: str
    run: int
    manifest: str
    sha256: str
    result: str = ""
    """The `Result.digest` of what the file was derived from. Format 1 had no field from here on."""
    entities: str = ""
    """The artifact with each record's entity id."""
    issued: int = 0
    """The highest entity id that this release or any before it used."""
    changes: str = ""
    """The artifact with the changes since the release before. A first release has none."""
    extract_changes: str = ""
    """The same, since the last release of the previous extract."""
    key: str = ""
    """The artifact that holds the secret of a study's pseudonyms."""

    def sentence(self) -> str:
        what = f"{self.rows:,} rows of {self.what}"
        return f"released {what} as {self.file} under approval {self.approval}"

    def artifacts(self) -> tuple[str, ...]:
        cited = (self.manifest, self.entities, self.changes, self.extract_changes, self.key)
        return tuple(filter(None, cited))
