"""Database addresses and their logins. A password is kept only in the keyring, by choice."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from cutline.errors import InputError
from cutline.store.home import home

_SERVICE = "Cutline"
_SECRETS = ("password", "sslpassword")
_held: dict[Path, URL] = {}
"""Logins that last until the program ends."""


def parse(address: str) -> URL:
    """A PostgreSQL address. The message never repeats it, because it may hold a password."""
    bad = InputError(
        "The database address must look like postgresql://user:password@host:5432/name. "
        "Write an @ in the password as %40."
    )
    try:
        url = make_url(address.strip())
    except (ArgumentError, ValueError):
        raise bad from None
    if url.get_backend_name() not in ("postgresql", "postgres") or not url.database:
        raise bad
    # An unescaped @ would put part of the password in the host or the name.
    if "@" in f"{url.host}{url.database}":
        raise bad
    return url.set(drivername="postgresql+psycopg")


def public(url: URL) -> str:
    """The address without its secrets."""
    bare = URL.create("postgresql", url.username, None, url.host, url.port, url.database, url.query)
    return bare.difference_update_query(_SECRETS).render_as_string()


def has_secret(url: URL) -> bool:
    return bool(url.password) or any(name in url.query for name in _SECRETS)


def use(address: str, login: URL, *, remember: bool) -> bool:
    """Take this as the user's way in to the database at a project's `address`.

    `remember` keeps it in the system's keyring. True if there was one to keep it in.
    """
    forget(address)
    _held[_path(address)] = login
    return remember and _keep(_path(address), login)


def forget(address: str) -> None:
    path = _path(address)
    _held.pop(path, None)
    if path.exists():
        with _keyring() as keyring:
            keyring.delete_password(_SERVICE, str(path))
        path.unlink()


def recall(address: str) -> URL:
    """The user's login, or else the address itself, for which libpq finds the password."""
    path = _path(address)
    if path not in _held and path.exists():
        if plain := path.read_bytes():
            # Format 1 kept it in the file itself.
            _held[path] = parse(json.loads(plain))
            _keep(path, _held[path])
        else:
            with _keyring() as keyring:
                _held[path] = parse(keyring.get_password(_SERVICE, str(path)) or address)
    return _held.get(path) or parse(address)


def _keep(path: Path, login: URL) -> bool:
    """An empty file says that the keyring holds it, so that no other project has to ask there."""
    secret = login.render_as_string(hide_password=False)
    with _keyring() as keyring:
        keyring.set_password(_SERVICE, str(path), secret)
        if keyring.get_password(_SERVICE, str(path)) == secret:
            path.parent.mkdir(mode=0o700, exist_ok=True)
            path.write_bytes(b"")
            return True
    return False


@contextmanager
def _keyring() -> Iterator[ModuleType]:
    """The block is given up if there is no keyring, or it is locked."""
    import keyring.errors

    with suppress(keyring.errors.KeyringError):
        yield keyring


def _path(address: str) -> Path:
    return home() / "logins" / f"{hashlib.sha256(address.encode()).hexdigest()}.json"
