"""How the forecast did on the portfolio's last years, by a model that had not seen them."""

from dataclasses import dataclass

import numpy as np

from tickcone.evaluation.accuracy import accuracy_of
from tickcone.evaluation.folds import Fold
from tickcone.evaluation.scoring import Verdict
from tickcone.models.interface import Forecaster
from tickcone.models.market import Market
from tickcone.portfolio.backtest import VAR_LEVEL, Breaches, breaches_of, trial_of
from tickcone.portfolio.baselines import TITLES
from tickcone.portfolio.exposures import Exposures

MOST_ORIGINS = 750
LEAST_PRICED = 0.5  # of the gross value, so that a new listing leaves the others their record


@dataclass(frozen=True)
class Evidence:
    """`baseline` is the one that did better here. `windows` counts origins, which overlap."""

    horizon: int
    summary: str = (
        "There is too little unseen history to tell how good these figures are, so treat them as "
        "a rough guide."
    )
    verdict: Verdict = "too_little_data"
    baseline: str | None = None
    loss_vs_baseline: float | None = None
    cover80: float | None = None
    cover95: float | None = None
    windows: int = 0
    breaches: int | None = None
    breach_rate: float | None = None
    breaches_fit: bool | None = None


def evidence_of(
    exposures: Exposures | None,
    validator: Forecaster,
    market: Market,
    since: np.datetime64 | None,
    horizon: int,
) -> Evidence:
    """Over the origins from `since`, before which the validator was fitted."""
    if not exposures:
        return Evidence(horizon, "The portfolio holds nothing whose price moves.")
    start = exposures.days[-MOST_ORIGINS - horizon :][0]
    fits = [(Fold(start if since is None else max(start, since), exposures.days[-1]), validator)]
    # Against the gross value, so that cash has no say in it.
    trial = trial_of(exposures, exposures.gross, "ours", fits, market, [horizon], LEAST_PRICED)
    if not trial or len(rows := breaches_of(trial)) < 2:
        return Evidence(horizon)
    ours, best = rows[0], max(rows[1:], key=lambda row: row.model_loss_ratio or 0)
    known = np.isfinite(trial.outcome[:, 0])
    accuracy = accuracy_of(trial.outcome[known, 0], trial.forecasts["ours"][known, 0])
    judged = best.model_verdict not in (None, "too_little_data")
    return Evidence(
        horizon,
        " ".join([_summary(ours, best), *trial.notes]) if judged else Evidence.summary,
        best.model_verdict or "too_little_data",
        best.forecaster,
        best.model_loss_ratio,
        accuracy.cover80,
        accuracy.cover95,
        ours.windows,
        ours.breaches,
        ours.rate,
        ours.fits if judged else None,
    )


def _summary(ours: Breaches, rival: Breaches) -> str:
    fit = "which fits" if ours.fits else f"too {'often' if ours.rate > VAR_LEVEL else 'seldom'} for"
    gap, title = f"{abs(1 - (rival.model_loss_ratio or 1)):.1%}", TITLES[rival.forecaster]
    judged = {
        "better": f"scored {gap} better than {title}, which is more than luck",
        "worse": f"scored {gap} worse than {title}, which is more than bad luck",
    }.get(rival.model_verdict or "", f"did no better than {title}, beyond what luck explains")
    return (
        f"On {ours.windows:,} past days that the model had not seen, today's weights lost more "
        f"than the {ours.horizon}-day 95% value at risk {ours.breaches:,} times ({ours.rate:.1%}), "
        f"{fit} the 5% expected. The ranges {judged}."
    )
