"""Database addresses and their logins. A password is kept only if its user chooses so."""

import hashlib
import json
from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from cutline.errors import InputError
from cutline.store.atomic import atomic
from cutline.store.home import home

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


def use(address: str, login: URL, *, remember: bool) -> None:
    """Take this as the user's way in to the database at a project's `address`.

    `remember` keeps it, unencrypted and for its owner alone, in the user's own folder.
    """
    path = _path(address)
    if remember:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        with atomic(path, mode=0o600) as scratch:
            scratch.write_text(json.dumps(login.render_as_string(hide_password=False)))
    else:
        forget(address)
    _held[path] = login


def forget(address: str) -> None:
    _held.pop(_path(address), None)
    _path(address).unlink(missing_ok=True)


def recall(address: str) -> URL:
    """The user's login, or else the address itself, for which libpq finds the password."""
    path = _path(address)
    return _held.get(path) or parse(json.loads(path.read_bytes()) if path.exists() else address)


def _path(address: str) -> Path:
    return home() / "logins" / f"{hashlib.sha256(address.encode()).hexdigest()}.json"
