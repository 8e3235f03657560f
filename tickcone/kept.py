"""Tables that another package works out, and that take longer to import and build than to read.

The library writes nothing by itself. A program that starts often can name a folder for them.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from importlib.metadata import version
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from tickcone.arrays import Matrix, NamedArrays
from tickcone.packing import pack, unpack

MOST_FREEDOM = 100
folders: list[Path] = []  # none, or the one named


def keep_in(folder: Path) -> None:
    folders[:] = [folder]


def kept(make: Callable[..., NamedArrays], *arguments: object, uses: list[str]) -> NamedArrays:
    """`make(*arguments)`, made anew when its source or a package that it `uses` has changed."""
    if not folders:
        return make(*arguments)
    recipe = Path(make.__code__.co_filename).read_bytes(), arguments, list(map(version, uses))
    file = folders[0] / f"{blake2b(repr(recipe).encode(), digest_size=12).hexdigest()}.npz"
    with suppress(OSError, EOFError, ValueError, BadZipFile):
        return unpack(file.read_bytes())
    arrays = make(*arguments)
    with suppress(OSError):  # Without the file, the next start is only slower.
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        partial = file.with_suffix(f".{os.getpid()}")
        partial.write_bytes(pack(arrays))
        partial.replace(file)
    return arrays


@cache
def student_quantiles(*levels: float) -> Matrix:
    """Shaped (degrees of freedom up to MOST_FREEDOM, level)."""
    return kept(_student_quantiles, levels, uses=["scipy"])["quantiles"]


def _student_quantiles(levels: tuple[float, ...]) -> NamedArrays:
    from scipy.special import stdtrit

    return {"quantiles": stdtrit(np.arange(MOST_FREEDOM + 1)[:, None], levels)}
