"""Tells a file that corrects some closes from one that is on another scale, as after a split."""

from collections.abc import Sequence
from math import isclose, log

import numpy as np

from tickcone.arrays import Days, Vector
from tickcone.errors import Conflict
from tickcone.prices.bars import Action, Bars
from tickcone.prices.identity import ordinary_move, would_splice_another
from tickcone.prices.reconcile import Overlap, dates_of, rescaled_actions
from tickcone.prices.scaling import rescaled
from tickcone.prices.screening.moves import HUGE

# So many closes in a row that are off by one factor are no correction.
_RUN = 5


def on_the_files_scale(
    symbol: str, old: Bars, actions: Sequence[Action], incoming: Bars, notes: list[str]
) -> tuple[Bars, Sequence[Action]]:
    """Stored bars that the file lacks are kept, and must not meet its bars with a false jump."""
    overlap = Overlap.of(old, incoming)
    if would_splice_another(old, incoming):
        raise _not_its_own(symbol, overlap)
    first, last = overlap.stored.date[[0, -1]]
    before, after = old.close[old.date < first], old.close[old.date > last]
    is_run, noise = len(overlap) >= _RUN, ordinary_move(old)
    ending = overlap.ratio[-_RUN:][::-1]
    if is_run and len(after) and _opens_a_jump(ending, overlap.stored.close[-1], after[0], noise):
        raise Conflict(
            f"The file's prices of {symbol} are {ending[0]:.4g} times the stored ones, but it ends "
            f"before they do ({old.date[-1]}), which would leave a false jump. Upload the whole "
            "history, or remove the ticker first."
        )
    opening = overlap.ratio[:_RUN]
    edge, continues = overlap.stored.close[0], len(before) and not len(after)
    moves_the_past = (
        continues
        and (is_run or (len(incoming) > 1 and _is_like_a_split(overlap)))
        and _opens_a_jump(opening, edge, before[-1], noise)
    )
    is_a_correction = is_run or incoming.date[-1] == last or not continues
    if not (moves_the_past or is_a_correction) and _opens_a_jump(opening, edge, before[-1], HUGE):
        raise _not_its_own(symbol, overlap)

    def scale(days: Days) -> Vector:
        within = (first <= days) & (days <= last) & is_run
        return np.where(within | ((days <= last) & bool(moves_the_past)), overlap.scale_at(days), 1)

    factors = scale(old.date)
    if moved := int(((factors != 1) & ~np.isin(old.date, overlap.stored.date)).sum()):
        notes.append(f"{moved:,} stored bars that the file lacks were moved to its scale.")
    return (
        rescaled(old, factors, volume_too=overlap.follows_split()),
        rescaled_actions(actions, scale(dates_of(actions))),
    )


def _not_its_own(symbol: str, overlap: Overlap) -> Conflict:
    return Conflict(
        f"The file's prices are not {symbol}'s: it has {overlap.incoming.close[-1]:g} for "
        f"{overlap.stored.close[-1]:g} on {overlap.stored.date[-1]}, and no split or unit explains "
        "the shared dates. Import it under its own ticker. If the stored bars are the wrong ones, "
        "remove them first."
    )


def _opens_a_jump(ratios: Vector, edge: float, neighbour: float, noise: float) -> bool:
    """Whether the ratios are one factor, which takes the `edge` close away from its neighbour."""
    steps = np.log(ratios)
    if min(edge, neighbour) <= 0 or np.ptp(steps) > abs(steps[0]) / 10:
        return False
    seam = log(edge / neighbour)
    return bool(abs(seam + steps[0]) - abs(seam) > noise)


def _is_like_a_split(overlap: Overlap) -> bool:
    """One round factor, on the same days' trading: few dates leave little else to go by."""
    ratio, volumes = overlap.ratio[0], (overlap.stored.volume, overlap.incoming.volume)
    shares = max(ratio, 1 / ratio)
    step = 5 if shares > 20 else 1
    is_round = any(isclose(shares, one, rel_tol=2e-3) for one in (1.5, step * round(shares / step)))
    other_trades = (np.minimum(*volumes) > 0) & ~np.isclose(*volumes, rtol=0.05)
    return bool(
        shares > 1.4
        and is_round
        and np.allclose(overlap.ratio, ratio, rtol=2e-3, atol=0)
        and (overlap.follows_split() or not other_trades.any())
    )
