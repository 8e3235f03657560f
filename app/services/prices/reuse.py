"""Refuses a download that is another security's, as when a symbol has been given to a new one."""

from app.providers.interface import Download
from app.services.series import Series
from tickcone.advice import Advice
from tickcone.errors import ProviderError
from tickcone.prices.bars import Bars
from tickcone.prices.identity import (
    describe_seam,
    has_lapsed,
    is_unrelated,
    resumes_elsewhere,
    would_splice_another,
)
from tickcone.prices.reconcile import Overlap, split_in_seam
from tickcone.prices.remedies import replacing


def check_same_security(
    title: str, stored: Series, old: Bars, download: Download, *, overruled: bool
) -> None:
    """`old` is the stored bars, adjusted for new splits. The user may overrule a mere doubt."""
    symbol, overlap = stored.symbol, Overlap.of(old, download.bars)
    is_new = download.bars.date > old.date[-1]
    earlier, later = download.bars[~is_new] if len(overlap) else old, download.bars[is_new]
    names = {name.casefold() for name in (stored.name, download.name) if name}
    renamed = len(names) > 1
    leaps = resumes_elsewhere(earlier, later)
    leaps = leaps and split_in_seam(earlier, later, download.actions) == 1

    if is_unrelated(overlap):
        sign = f"{title}'s prices for the stored dates stand elsewhere and move otherwise"
        # Overwriting all of them mixes nothing, and mending some of them unmixes.
        is_certain = would_splice_another(old, download.bars)
    elif (leaps and (renamed or not len(overlap))) or (
        renamed and not len(overlap) and has_lapsed(old, later)
    ):
        sign = f"its prices {describe_seam(earlier, later)}"
        is_certain = renamed and leaps
    else:
        return
    if overruled and not is_certain:
        return
    named = f"it was {stored.name} and is now {download.name}, and " if renamed else ""
    then = f", then remove its prices up to {old.date[-1]}" if len(overlap) and leaps else ""
    cause = (
        f"{symbol} seems to be another security now: {named}{sign}. The stored bars were kept. To "
        f"start afresh, remove {symbol} and add it again{then}."
    )
    remedies = [] if is_certain else [replacing("take it for the same security")]
    raise ProviderError(Advice("another_security", cause, *remedies))
