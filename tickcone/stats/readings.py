"""What a principal component's loadings say, in words."""

from collections.abc import Sequence

import numpy as np

from tickcone.arrays import Vector

_NAMES_IN_A_READING = 4


def reading_of(loadings: Vector, names: Sequence[str]) -> str:
    """Names the variables whose loading is at least a third of the largest, which is positive."""
    order = np.argsort(-np.abs(loadings), kind="stable")
    strong = order[np.abs(loadings[order]) >= loadings.max() / 3]
    along, against = ([names[i] for i in strong if sign * loadings[i] > 0] for sign in (1, -1))
    if against:
        return f"{_listed(along)} against {_listed(against)}."
    if len(along) == 1:
        return f"Mostly {along[0]} on its own."
    if len(along) == len(names):
        return f"All move together, led by {along[0]}."
    if 2 * len(along) > len(names):
        apart = [names[i] for i in order[len(along) :][::-1]]
        return f"Most move together, led by {along[0]}, with little part for {_listed(apart)}."
    return f"{_listed(along)} move together, apart from the rest."


def _listed(names: Sequence[str]) -> str:
    if len(names) > _NAMES_IN_A_READING:
        shown = _NAMES_IN_A_READING - 1
        names = [*names[:shown], f"{len(names) - shown} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
