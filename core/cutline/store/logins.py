"""Database addresses and their logins. A password stays in the user's own folder."""

import hashlib
import json
from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from cutline.errors import InputError
from cutline.store.atomic import atomic
from cutline.store.home import home

_SECRETS = ("password", "sslpassword")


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


def remember(address: str, login: URL) -> None:
    """Keep this user's own way in to the database at a project's `address`."""
    path = _path(address)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with atomic(path, mode=0o600) as scratch:
        scratch.write_text(json.dumps(login.render_as_string(hide_password=False)))


def recall(address: str) -> URL:
    """The remembered login, or else the address itself, for which libpq finds the password."""
    path = _path(address)
    return parse(json.loads(path.read_bytes()) if path.exists() else address)


def _path(address: str) -> Path:
    return home() / "logins" / f"{hashlib.sha256(address.encode()).hexdigest()}.json"
