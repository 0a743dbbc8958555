"""The least that a store needs around it: a key, two kinds of action and a rule."""

from typing import ClassVar

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from sqlalchemy import text

from cutline.errors import Refused
from cutline.store.chain import Chain
from cutline.store.commits import Commits
from cutline.store.events import Action
from cutline.store.folder import as_lines
from cutline.store.log_files import LogFiles


class Key:
    def __init__(self):
        self._key = Ed25519PrivateKey.generate()
        self.public_key = self._key.public_key().public_bytes_raw().hex()

    def sign(self, data):
        return self._key.sign(data)


class Admitted(Action):
    kind: ClassVar[str] = "test.admitted"
    roles: ClassVar = ("owner",)

    key: str
    member: bool = True
    cites: tuple[str, ...] = ()

    def sentence(self):
        return "changed the members"

    def artifacts(self):
        return self.cites


class Expelled(Admitted):
    kind: ClassVar[str] = "test.expelled"
    withdraws = True

    member: bool = False

    def sentence(self):
        return f"expelled {self.key}"


class Noted(Action):
    kind: ClassVar[str] = "test.noted"
    roles: ClassVar = ("analyst",)
    routine: ClassVar[bool] = True
    after_fork = "repeated"

    text: str

    def sentence(self):
        return f"noted {self.text}"


class Members:
    """Rules under which only members act."""

    def __init__(self):
        self.keys = set()

    def admit(self, event):
        if event.sequence > 1 and event.actor not in self.keys:
            raise Refused("Not a member.")
        if isinstance(event.action, Admitted):
            (self.keys.add if event.action.member else self.keys.discard)(event.action.key)

    def name_of(self, public_key):
        return f"Member {public_key[:4]}"

    def require_custody(self, public_key):
        pass


class Anything:
    def admit(self, event):
        pass


def sql(store, statement, **values):
    """Change an SQL ledger behind the store's back."""
    with store.ledger.writing() as ledger:
        ledger.connection.execute(text(statement.format(events=store.settings.table)), values)


def entries(store):
    return [entry for page in store.ledger.pages() for entry in page]


def rewrite(store, new_entries):
    """Replace the ledger behind the store's back."""
    if store.settings.in_folder:
        files, commits = LogFiles(store.folder), Commits()
        files.remove(files.names())
        for entry in new_entries:
            files.publish(commits.next.name, as_lines([entry]))
            commits.add([entry])
        return
    sql(store, "DELETE FROM {events}")
    with store.ledger.writing() as ledger:
        ledger.append(new_entries)


def forge(store, action, signer):
    """Append a well-formed, well-signed event without asking the rules."""
    chain = Chain(Anything())
    with store.ledger.reading():
        pass
    for entry in entries(store):
        chain.follow(entry, entry.event())
    entry, _ = chain.sign(action, signer)
    with store.ledger.writing() as ledger:
        ledger.append([entry])
    return entry
