"""Checking many entries' signatures in one call.

It is libsodium's check, as for one entry. Threads that make a call for each signature lose a fifth
of their time in handing over the interpreter's lock, so a kernel makes the calls.
"""

import ctypes
from collections.abc import Callable, Sequence

import numpy as np
from nacl._sodium import ffi, lib

from cutline.arrays import Ints
from cutline.jit import kernel
from cutline.store.chain import KEY_BYTES, Entry, proof_bytes

_ADDRESS = ctypes.c_ssize_t
_OPEN = ctypes.CFUNCTYPE(ctypes.c_int, _ADDRESS, _ADDRESS, _ADDRESS, ctypes.c_int64, _ADDRESS)(
    int(ffi.cast("uintptr_t", ffi.addressof(lib, "crypto_sign_open")))
)


def all_signed(entries: Sequence[Entry]) -> bool:
    """Whether every one of them `is_signed`."""
    parts = []
    for entry in entries:
        if (proof := proof_bytes(entry.actor[:64], entry.signature)) is None:
            return False
        parts.append(b"".join((*proof, entry.message())))
    text = np.frombuffer(b"".join(parts), np.uint8)
    return _all_open(_OPEN, text.ctypes.data, np.array(list(map(len, parts)), np.int64))


@kernel
def _all_open(sign_open: Callable[..., int], address: int, lengths: Ints) -> bool:
    """Each part is a key, a signature and a message. With no place for output, none is written."""
    for length in lengths:
        if sign_open(0, 0, address + KEY_BYTES, length - KEY_BYTES, address) != 0:
            return False
        address += length
    return True
