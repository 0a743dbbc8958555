"""The people of a project, their keys and their roles."""

from dataclasses import dataclass, replace

from cutline.errors import InputError, Refused
from cutline.governance.events import ROLES
from cutline.governance.identity import PUBLIC_KEY
from cutline.governance.rights_events import KeyReplaced, OwnerNamed, RoleGranted, RolesRevoked
from cutline.store.events import Event, Role


@dataclass(frozen=True)
class Person:
    """Somebody who holds a role, or once did. `id` is their first key, and never changes."""

    id: str
    key: str
    name: str
    roles: frozenset[Role] = frozenset()
    made_approver: Event[RoleGranted] | None = None
    removed: Event[RolesRevoked] | None = None
    """When they last lost the approver role."""
    replaced: Event[KeyReplaced] | None = None

    @property
    def role_list(self) -> tuple[Role, ...]:
        return tuple(role for role in ROLES if role in self.roles)


class People:
    """The roster. Each change checks first, so that a refusal leaves it as it was."""

    def __init__(self) -> None:
        self._by_key: dict[str, Person] = {}

    def everyone(self) -> list[Person]:
        return [person for key, person in list(self._by_key.items()) if key == person.key]

    def holding(self, role: Role) -> list[Person]:
        return [person for person in self.everyone() if role in person.roles]

    def owners(self) -> str:
        """Whom to ask."""
        return " or ".join(person.name for person in self.holding("owner"))

    def get(self, key: str) -> Person | None:
        """Whose key this is or was."""
        return self._by_key.get(key)

    def __getitem__(self, key: str) -> Person:
        return self._by_key[key]

    def name_of(self, key: str) -> str:
        person = self.get(key)
        return person.name if person else "A visitor"

    def roles_of(self, key: str) -> frozenset[Role]:
        person = self.get(key)
        return person.roles if person and person.key == key else frozenset()

    def find(self, text: str) -> Person:
        """The one person with this name, or whose key starts so."""
        text = text.strip()
        found = [p for p in self.everyone() if p.name == text] or [
            p for p in self.everyone() if len(text) >= 8 and text in (p.id, p.key[: len(text)])
        ]
        if len(found) != 1:
            many = "More than one person" if found else "Nobody"
            raise InputError(f"{many} in this project is called {text!r}. Give their public key.")
        return found[0]

    def require(self, key: str, roles: tuple[Role, ...]) -> None:
        """Refuse unless `key` is the present key of somebody with one of `roles`."""
        if not self.roles_of(key).isdisjoint(roles):
            return
        person = self.get(key)
        if person and person.key != key:
            raise Refused(f"This key of {person.name} was replaced, and can sign nothing more.")
        who = self.name_of(key)
        either = " or ".join(filter(None, (", ".join(roles[:-1]), roles[-1])))
        remedy = f"{'' if person else 'Ask to join. '}{self.owners()} can grant it."
        raise Refused(f"{who} does not hold the {either} role. {remedy}")

    def found(self, key: str, name: str) -> None:
        self._check_new(key)
        self._put(Person(key, key, name, frozenset(ROLES)))

    def rename(self, event: Event[OwnerNamed]) -> None:
        person, name = self._present(event.actor, event.action.before), event.action.name
        if any(
            other.name.casefold() == name.casefold() for other in self.everyone() if other != person
        ):
            raise Refused(f"Somebody in this project is called {name} already.")
        self._put(replace(person, name=name))

    def grant(self, event: Event[RoleGranted]) -> None:
        grant = event.action
        if self.get(grant.key) is None:
            self._check_new(grant.key)
            person = Person(grant.key, grant.key, grant.name)
        else:
            person = self._present(grant.key, grant.name)
        if grant.role == "approver" and "approver" not in person.roles:
            person = replace(person, made_approver=event)
        self._put(replace(person, roles=person.roles | {grant.role}))

    def revoke(self, event: Event[RolesRevoked]) -> None:
        person = self._present(event.action.key, event.action.name)
        revoked = set(event.action.revoked)
        if missing := revoked - person.roles:
            raise Refused(f"{person.name} does not hold the {' or '.join(sorted(missing))} role.")
        if "owner" in revoked and len(self.holding("owner")) == 1:
            raise Refused("A project needs an owner. Grant the role to somebody else first.")
        removed = event if "approver" in revoked else person.removed
        self._put(replace(person, roles=person.roles - revoked, removed=removed))

    def replace_key(self, event: Event[KeyReplaced]) -> None:
        person = self._present(event.action.key, event.action.name)
        self._check_new(event.action.new_key)
        self._put(replace(person, key=event.action.new_key, replaced=event))

    def _present(self, key: str, name: str) -> Person:
        person = self.get(key)
        if person is None or person.key != key:
            raise Refused(f"The key {key[:12]} is nobody's present key in this project.")
        if person.name != name:
            raise Refused(f"That key belongs to {person.name}. Give that name, not {name}.")
        return person

    def _check_new(self, key: str) -> None:
        if not PUBLIC_KEY.fullmatch(key):
            raise Refused("That is not a public key. `cutline whoami` shows a person's key.")
        for known, person in self._by_key.items():
            if {key[:64], key[64:]} & {known[:64], known[64:]}:
                raise Refused(f"That key is, or was, the key of {person.name}. Use a new one.")

    def _put(self, person: Person) -> None:
        keys = [key for key, known in self._by_key.items() if known.id == person.id]
        self._by_key.update(dict.fromkeys([*keys, person.key], person))
