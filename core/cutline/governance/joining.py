"""Asking to join a project, and letting somebody in.

A newcomer can record no event, so their request is a file in the project's folder. Anybody who can
write there could leave one under any name. The code shows whose it is: it follows from the key, and
the owner compares it with the one on the newcomer's own screen.
"""

import base64
import hashlib
from contextlib import suppress
from pathlib import Path

import pydantic

from cutline.document import Document
from cutline.errors import InputError, Refused
from cutline.governance.governance import Governance
from cutline.governance.identity import PUBLIC_KEY
from cutline.store.access import file_mode, make_inside
from cutline.store.atomic import atomic, unwritable
from cutline.store.chain import signature_holds
from cutline.store.events import Role

REQUESTS = "requests"
LONGEST_NAME = 100
_READ_ALOUD = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", "ABCDEFGH8JKLMN9PQRSTUVWXYZ234567")
"""Base 32 without I and O, which look like digits."""


class JoinRequest(Document):
    project: str
    key: str = pydantic.Field(pattern=f"^{PUBLIC_KEY.pattern}$")
    name: str = pydantic.Field(min_length=1, max_length=LONGEST_NAME)
    signature: str = ""

    @property
    def code(self) -> str:
        """Sixty bits, which is too many to find another key with the same code."""
        digest = hashlib.sha256(f"{self.project}\n{self.key}".encode()).digest()
        letters = base64.b32encode(digest).decode().translate(_READ_ALOUD)
        return "-".join(letters[start : start + 4] for start in (0, 4, 8))

    def message(self) -> bytes:
        return f"cutline join\n{self.project}\n{self.key}\n{self.name}".encode()


class Joining:
    def __init__(self, governance: Governance) -> None:
        self._governance = governance
        self._folder = governance.store.folder / REQUESTS

    def ask(self, name: str | None = None) -> JoinRequest:
        """Leave the current user's request, in place of any earlier one."""
        governance, identity = self._governance, self._governance.identity
        if governance.roles:
            raise Refused("You are already in this project. An owner can grant you more roles.")
        name = _tidy(identity.name if name is None else name)
        request = JoinRequest(project=governance.state.project, key=identity.public_key, name=name)
        if not self._is_newcomer(request):
            raise Refused("Your key was replaced in this project. Use the new one.")
        request = request.model_copy(update={"signature": identity.sign(request.message()).hex()})
        try:
            make_inside(self._folder)
        except OSError as error:
            raise unwritable(self._folder, error) from error
        with atomic(self._path(request), mode=file_mode(self._folder)) as scratch:
            scratch.write_bytes(request.model_dump_json().encode())
        return request

    def requests(self) -> list[JoinRequest]:
        """Those that wait for an owner, by name."""
        found = []
        for path in self._folder.glob("[!.]*.json"):
            with suppress(OSError, ValueError):
                request = JoinRequest.model_validate_json(path.read_bytes())
                signed = signature_holds(request.key[:64], request.signature, request.message())
                if signed and path == self._path(request) and self._is_newcomer(request):
                    found.append(request)
        return sorted(found, key=lambda request: (request.name, request.key))

    def find(self, code: str) -> JoinRequest:
        typed = "".join(filter(str.isalnum, code.upper()))
        for request in self.requests():
            if request.code.replace("-", "") == typed:
                return request
        raise InputError(f"No request has the code {code}. Ask the person to read theirs again.")

    def admit(self, request: JoinRequest, *roles: Role, name: str | None = None) -> str:
        """Grant roles to whoever asked, and return the name that they have here."""
        people = self._governance.state.people
        known = people.get(request.key)
        name = known.name if known else _tidy(request.name if name is None else name)
        if not known and any(p.name.casefold() == name.casefold() for p in people.everyone()):
            raise InputError(
                f"Somebody here is already called {name}. Give a name that tells them apart, or "
                "replace their key if this is the same person."
            )
        self._governance.grant(request.key, name, *roles)
        self._path(request).unlink(missing_ok=True)
        return name

    def decline(self, request: JoinRequest) -> None:
        self._governance.require_role("owner")
        self._path(request).unlink(missing_ok=True)

    def _is_newcomer(self, request: JoinRequest) -> bool:
        state = self._governance.state
        person = state.people.get(request.key)
        free = person is None or (person.key == request.key and not person.roles)
        return free and request.project == state.project

    def _path(self, request: JoinRequest) -> Path:
        return self._folder / f"{request.code}.json"


def _tidy(name: str) -> str:
    name = " ".join(name.split())
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
        raise InputError(f"Give a name of up to {LONGEST_NAME} printable characters.")
    return name
