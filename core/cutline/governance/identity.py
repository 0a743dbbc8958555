"""A person's keys, kept in their own configuration folder.

An identity is two Ed25519 keys. The first signs every event and is never locked, so routine work
asks for nothing. The second seals approvals, and is encrypted under a passphrase from its first
use. The public key names both, so whoever holds the file cannot swap in a seal of their own.
"""

from __future__ import annotations

import getpass
import hashlib
import re
import secrets
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from nacl.signing import SigningKey

from cutline.document import Document
from cutline.errors import InputError, Refused
from cutline.store.atomic import atomic
from cutline.store.chain import signature_holds
from cutline.store.home import home

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

PUBLIC_KEY = re.compile(r"[0-9a-f]{128}")

DEMO_NAMES = ("Demo methodologist", "Demo analyst", "Demo approver", "Demo auditor")


class KeyFile(Document):
    """An identity as stored. Every key is hexadecimal."""

    name: str
    public_key: str
    event_key: str
    seal_key: str
    salt: str | None = None
    """Present once `seal_key` is encrypted. Its first 12 bytes are also the nonce."""


class Identity:
    """Who is acting: a name, and the keys that sign events and seal approvals."""

    def __init__(self, keys: KeyFile, path: Path | None = None) -> None:
        self._keys = keys
        self._path = path
        self._event_key = SigningKey(bytes.fromhex(keys.event_key))

    @classmethod
    def load(cls, folder: Path | None = None) -> Identity:
        """The current user's identity, made on first use."""
        path = (folder or home()) / "identity.json"
        try:
            if not path.exists():
                _create(path)
            return cls(KeyFile.model_validate_json(path.read_bytes()), path)
        except (OSError, ValueError) as error:
            # A validation error would quote the file, which holds the keys.
            cause = error.strerror if isinstance(error, OSError) else "it is damaged"
            raise InputError(
                f"Cannot use the key file {path}: {cause}. Restore it from a copy, or set "
                "CUTLINE_HOME to another folder and ask a project owner to replace your key."
            ) from None

    @classmethod
    def generate(cls, name: str) -> Identity:
        """A new identity that lives in memory only, and so has no passphrase."""
        return cls(_keys(name, secrets.token_bytes(64)))

    @classmethod
    def demo(cls, name: str) -> Identity:
        """A demo role. Its keys follow from its name, so they protect nothing."""
        return cls(_keys(name, hashlib.sha512(f"cutline demo {name}".encode()).digest()))

    @property
    def name(self) -> str:
        return self._keys.name

    @property
    def goes_by_login(self) -> bool:
        """Whether the name is still the computer account's, such as `root`."""
        return self.name == login()

    @property
    def public_key(self) -> str:
        return self._keys.public_key

    @property
    def needs_passphrase(self) -> bool:
        """Whether sealing takes a passphrase, as it does for every key kept in a file."""
        return self._path is not None

    @property
    def has_passphrase(self) -> bool:
        """False until the first seal sets one."""
        return self._stored().salt is not None

    def sign(self, data: bytes) -> bytes:
        return self._event_key.sign(data).signature

    def seal(self, data: bytes, passphrase: str | None) -> str:
        """Sign with the approval key. The first passphrase given becomes the one that locks it."""
        secret = self._unlock(passphrase)
        if self.needs_passphrase and not self.has_passphrase:
            self._lock(secret, passphrase)
        return SigningKey(secret).sign(data).signature.hex()

    def change_passphrase(self, old: str | None, new: str) -> None:
        self._lock(self._unlock(old), new)

    def rename(self, name: str) -> None:
        """Change the name that new projects record. Existing projects keep theirs."""
        if not name.strip():
            raise InputError("A name cannot be empty.")
        self._save(self._stored().model_copy(update={"name": name.strip()}))

    def _stored(self) -> KeyFile:
        # Another process may have set the passphrase; writing an old copy back would undo that.
        return self._keys if self._path is None else Identity.load(self._path.parent)._keys

    def _unlock(self, passphrase: str | None) -> bytes:
        from cryptography.exceptions import InvalidTag

        keys = self._stored()
        secret = bytes.fromhex(keys.seal_key)
        if keys.salt is None:
            return secret
        salt = bytes.fromhex(keys.salt)
        try:
            return _cipher(passphrase or "", salt).decrypt(salt[:12], secret, None)
        except InvalidTag:
            raise Refused(
                "The passphrase is wrong, so nothing was signed. If it is lost, ask a project "
                "owner to replace your key."
            ) from None

    def _lock(self, secret: bytes, passphrase: str | None) -> None:
        if not passphrase:
            raise Refused("An approver's key needs a passphrase. Choose one that is not empty.")
        salt = secrets.token_bytes(16)
        locked = _cipher(passphrase, salt).encrypt(salt[:12], secret, None)
        self._save(self._stored().model_copy(update={"seal_key": locked.hex(), "salt": salt.hex()}))

    def _save(self, keys: KeyFile) -> None:
        if self._path is not None:
            _write(self._path, keys)
        self._keys = keys


@cache
def demo_keys() -> frozenset[str]:
    """Anybody can sign with these, so only a demo project admits them."""
    return frozenset(Identity.demo(name).public_key for name in DEMO_NAMES)


def parse_key(text: str) -> str:
    """A public key as somebody has typed or pasted it."""
    key = "".join(text.split()).lower()
    if not PUBLIC_KEY.fullmatch(key):
        raise InputError(
            "That is not a public key, which has 128 hexadecimal digits. The person can show "
            "theirs with `cutline whoami`, or on the People tab of the Sign-off screen."
        )
    return key


def seal_holds(public_key: str, seal: str, data: bytes) -> bool:
    """Whether the approval key within `public_key` made this seal."""
    return signature_holds(public_key[64:], seal, data)


def _keys(name: str, seed: bytes) -> KeyFile:
    halves = (seed[:32], seed[32:])
    return KeyFile(
        name=name,
        public_key="".join(bytes(SigningKey(half).verify_key).hex() for half in halves),
        event_key=halves[0].hex(),
        seal_key=halves[1].hex(),
    )


def _cipher(passphrase: str, salt: bytes) -> AESGCM:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM
    from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

    stretch = Scrypt(salt=salt, length=32, n=2**16, r=8, p=1)
    return AESGCM(stretch.derive(passphrase.encode(errors="surrogateescape")))


def _create(path: Path) -> None:
    from filelock import FileLock

    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Two first commands at once must end up with the same key.
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            _write(path, _keys(login(), secrets.token_bytes(64)))


def login() -> str:
    """The computer account's name."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user often has no name.
        return "unnamed"


def _write(path: Path, keys: KeyFile) -> None:
    with atomic(path, mode=0o600) as draft:
        draft.write_text(keys.model_dump_json(indent=2), encoding="utf-8")
