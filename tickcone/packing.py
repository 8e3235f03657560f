"""Arrays as bytes, in NumPy's own format and never as pickles."""

from io import BytesIO

import numpy as np

from tickcone.arrays import NamedArrays


def pack(arrays: NamedArrays) -> bytes:
    buffer = BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def unpack(data: bytes) -> NamedArrays:
    with np.load(BytesIO(data), allow_pickle=False) as archive:
        return dict(archive)
