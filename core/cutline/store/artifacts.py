"""Immutable files, each named by the SHA-256 of its bytes and checked whenever it is read."""

from __future__ import annotations

import hashlib
import re
import weakref
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pydantic import ValidationError

from cutline.document import STORED, Document
from cutline.errors import InputError, Refused
from cutline.store.access import file_mode
from cutline.store.atomic import commit, create, unwritable
from cutline.store.events import Erased
from cutline.store.scratch import discard, reserve
from cutline.threads import in_order, slices

if TYPE_CHECKING:
    import builtins

    import pyarrow as pa

D = TypeVar("D", bound=Document)

ROW_GROUP = 1 << 17
SUFFIXES = (".parquet", ".json", ".bin")
DIGEST = re.compile("[0-9a-f]{64}")
FILE_NAME = re.compile(rf"{DIGEST.pattern}({'|'.join(map(re.escape, SUFFIXES))})")


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Artifacts:
    """The artifacts of one project.

    A new one waits as scratch, readable here, until an event cites it. So work that is refused,
    cancelled or killed leaves no records behind. One that was erased reads as what the erasure put
    in its place, and its name is never given to a file again.
    """

    def __init__(self, project: Path, erasures: Callable[[], Sequence[Erased]] = tuple) -> None:
        self.folder, self._erasures = project / "artifacts", erasures
        self._waiting: dict[str, Path] = {}
        weakref.finalize(self, _discard_all, self._waiting)

    def put_table(self, table: pa.Table, *, compact: bool = False) -> str:
        """`compact` suits small tables that come in numbers, whose footers would outweigh them.

        A dictionary is stored as its values, so that a table has one hash however it was held.
        """
        import pyarrow as pa
        import pyarrow.parquet as pq

        # Chunk boundaries would move page boundaries, and so the hash. Dictionaries and
        # statistics cost more time than they save on a file that is always read whole.
        options = {"compression": "lz4", "use_dictionary": False, "write_statistics": False}
        options |= {"compression": "zstd", "store_schema": False} if compact else {}

        schema = pa.schema(
            [
                f.with_type(f.type.value_type) if pa.types.is_dictionary(f.type) else f
                for f in table.schema
            ],
            table.schema.metadata,
        )

        def group(rows: slice) -> pa.Table:
            return table[rows].cast(schema).combine_chunks()

        def write(path: Path) -> None:
            with pq.ParquetWriter(path, schema, **options) as writer:
                if compact and table.schema.metadata:
                    writer.add_key_value_metadata(table.schema.metadata)
                for part in in_order(group, slices(len(table), ROW_GROUP), 2, ahead=1):
                    writer.write_table(part)

        digest = self._put(write, ".parquet")
        return digest if digest not in self._erased() else self.put_in_place_of(digest, table)

    def put_in_place_of(self, digest: str, content: pa.Table | builtins.bytes) -> str:
        """A table, or JSON, under a name that is neither `digest` nor erased."""
        if scratch := self._waiting.pop(digest, None):
            discard(scratch)
        if isinstance(content, bytes):
            again = self._put(lambda path: path.write_bytes(content + b"\n"), ".json")
            return (
                self.put_in_place_of(again, content + b"\n") if again in self._erased() else again
            )
        notes = (content.schema.metadata or {}) | {b"in place of": digest.encode()}
        return self.put_table(content.replace_schema_metadata(notes))

    def put_document(self, document: Document, known: Iterable[str] = ()) -> str:
        """One of `known` that means the same keeps its name, though another format wrote it."""
        for digest in dict.fromkeys(known):
            if self.document(digest, type(document)) == document:
                return digest
        data = document.model_dump_json().encode()
        digest = self._put(lambda path: path.write_bytes(data), ".json")
        return digest if digest not in self._erased() else self.put_in_place_of(digest, data)

    def put_bytes(self, data: builtins.bytes) -> str:
        return self._put(lambda path: path.write_bytes(data), ".bin")

    def table(self, digest: str) -> pa.Table:
        import pyarrow as pa
        import pyarrow.parquet as pq

        return pq.ParquetFile(pa.BufferReader(self.bytes(digest))).read()

    def document(self, digest: str, kind: type[D]) -> D:
        try:
            return kind.model_validate_json(self.bytes(digest), context=STORED)
        except ValidationError:
            raise InputError(
                f"This version of Cutline cannot read the artifact {digest}. "
                "If a newer one wrote it, upgrade."
            ) from None

    def bytes(self, digest: str) -> builtins.bytes:
        digest = self._stand_in(digest)
        data = self._file(digest).read_bytes()
        _require(hashlib.sha256(data).hexdigest(), digest)
        return data

    def check(self, digest: str) -> None:
        """Refuse an artifact that is missing or altered, without holding it in memory."""
        _require(file_hash(self.path(digest)), self._stand_in(digest))

    def path(self, digest: str) -> Path:
        return self._file(self._stand_in(digest))

    def remove_erased(self) -> None:
        for name in (digest + suffix for digest in self._erased() for suffix in SUFFIXES):
            try:
                (self.folder / name).unlink(missing_ok=True)
            except OSError as error:
                raise InputError(
                    f"The erased file {name} could not be deleted ({error.strerror}). It goes when "
                    "the project is next opened."
                ) from error

    def _erased(self) -> set[str]:
        return {digest for erasure in self._erasures() for digest in erasure.removed}

    def _stand_in(self, digest: str) -> str:
        later_first = reversed(self._erasures())
        return next((e.replaced[digest] for e in later_first if digest in e.replaced), digest)

    def _file(self, digest: str) -> Path:
        if scratch := self._waiting.get(digest):
            return scratch
        if DIGEST.fullmatch(digest):
            for suffix in SUFFIXES:
                if (path := self.folder / f"{digest}{suffix}").is_file():
                    return path
        raise Refused(f"The artifact {digest} is missing. Restore the project from a backup.")

    def missing(self, digests: set[str]) -> tuple[str, ...]:
        return tuple(sorted(digests - {path.stem for path in self.folder.iterdir()}))

    def keep(self, text: str) -> None:
        """Make permanent each waiting artifact whose digest is in `text`."""
        for digest, scratch in list(self._waiting.items()):
            if digest in text:
                path = self.folder / f"{digest}{scratch.suffix}"
                try:
                    if not (path.exists() and file_hash(path) == digest):
                        scratch.chmod(file_mode(self.folder))
                        commit(scratch, path)
                except OSError as error:
                    raise unwritable(path, error) from error
                discard(self._waiting.pop(digest, scratch))

    def close(self) -> None:
        _discard_all(self._waiting)

    def _put(self, write: Callable[[Path], object], suffix: str) -> str:
        """Written to disk first and named afterwards, so that no copy is held in memory."""
        scratch, digest = reserve(self.folder, suffix), ""
        try:
            create(scratch, 0o600)
            write(scratch)
            digest = file_hash(scratch)
            self._waiting.setdefault(digest, scratch)
        except OSError as error:
            raise unwritable(self.folder, error) from error
        finally:
            if self._waiting.get(digest) != scratch:
                discard(scratch)
        return digest


def _discard_all(waiting: dict[str, Path]) -> None:
    while waiting:
        discard(waiting.popitem()[1])


def _require(found: str, digest: str) -> None:
    if found != digest:
        raise Refused(f"The artifact {digest} was altered. Restore the project from a backup.")
