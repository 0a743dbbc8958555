import json
import sys

import pytest

from cutline.errors import InputError, Refused
from cutline.governance.identity import Identity, KeyFile, seal_holds


def test_a_key_is_made_once_and_kept_private(home):
    assert Identity.load().public_key == Identity.load().public_key
    if sys.platform != "win32":
        assert (home / "identity.json").stat().st_mode & 0o077 == 0


def test_the_first_seal_sets_the_passphrase_and_keeps_the_public_key(home):
    identity = Identity.load()
    plain = json.loads((home / "identity.json").read_text())["seal_key"]
    assert seal_holds(identity.public_key, identity.seal(b"this", "secret"), b"this")
    again = Identity.load()
    assert again.has_passphrase and again.public_key == identity.public_key
    assert plain not in (home / "identity.json").read_text()
    for wrong in ("guess", "", None):
        with pytest.raises(Refused, match="passphrase is wrong"):
            again.seal(b"this", wrong)


def test_a_kept_key_never_seals_without_a_passphrase():
    with pytest.raises(Refused, match="needs a passphrase"):
        Identity.load().seal(b"this", None)


def test_the_key_file_alone_cannot_make_a_seal(home):
    Identity.load().seal(b"first", "secret")
    copied = json.loads((home / "identity.json").read_text())
    holder = Identity(KeyFile(**copied | {"seal_key": copied["event_key"], "salt": None}))
    assert not seal_holds(holder.public_key, holder.seal(b"this", None), b"this")


def test_renaming_from_an_older_copy_keeps_the_passphrase():
    older = Identity.load()
    Identity.load().change_passphrase(None, "secret")
    older.rename("Methods lead")
    assert Identity.load().has_passphrase and Identity.load().name == "Methods lead"


def test_a_damaged_key_file_is_named_but_not_quoted_or_replaced(home):
    (home / "identity.json").write_text('{"event_key": "hush"}')
    with pytest.raises(InputError, match="damaged") as caught:
        Identity.load()
    assert "hush" not in str(caught.value) and "hush" in (home / "identity.json").read_text()
