"""Records as plain text, for searching."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Ints


def fold(texts: pa.Array) -> pa.Array:
    """Lower case without accents, so that `José` finds `JOSE`."""
    foreign = pc.invert(pc.fill_null(pc.string_is_ascii(texts), True))
    decomposed = pc.utf8_normalize(texts.filter(foreign), "NFKD")
    plain = pc.utf8_lower(pc.replace_substring_regex(decomposed, r"\p{Mn}", ""))
    return pc.replace_with_mask(pc.ascii_lower(texts), foreign, plain)


def fold_text(text: str) -> str:
    return str(fold(pa.array([text]))[0].as_py())


def joined(columns: list[pa.Array]) -> pa.Array:
    """Each row's folded values. A trailing space keeps a word from running into the next row."""
    space = pa.scalar(" ", pa.large_string())
    texts = [column.cast(pa.large_string()) for column in columns]
    return fold(pc.binary_join_element_wise(*texts, space, space, null_handling="replace"))


def as_bytes(texts: pa.Array) -> tuple[Ints, Ints]:
    """The texts as one run of bytes, and where each starts."""
    _, offsets, data = texts.buffers()
    starts = np.frombuffer(offsets, np.int64, len(texts) + 1)
    return np.frombuffer(data, np.uint8, starts[-1]), starts
