"""A study's own names for entities, which cannot be matched with another study's or with the ids.

Each id is one AES block under the study's secret key, so no two entities can share a pseudonym.
"""

import numpy as np
import pyarrow as pa
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from cutline.arrays import Ints

KEY_BYTES = 32


def pseudonyms(ids: Ints, key: bytes) -> pa.Array:
    """`P` and 32 hexadecimal digits. The letter keeps a spreadsheet from reading a number."""
    blocks = np.zeros((len(ids), 2), "<u8")
    blocks[:, 0] = ids
    sealed = Cipher(algorithms.AES(key), modes.ECB()).encryptor().update(blocks.tobytes())
    digits = np.frombuffer(sealed.hex().encode(), "S32")
    return pa.array(np.char.add(b"P", digits)).cast(pa.string())
