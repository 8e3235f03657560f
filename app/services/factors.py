"""What moved a ticker, by the price equation."""

import asyncio

import numpy as np

from app.providers.economy import AGENCIES
from app.schemas.factors import TERMS, Contribution, FactorQuery, FactorReport
from app.services.context import Context
from app.services.factor_data.aligned import DailyFactors, daily_factors
from app.services.series import Series, load_series
from app.settings import Settings
from tickcone.advice import Remedy, joined
from tickcone.arrays import Days, Matrix
from tickcone.stats.factors.fit import FactorFit, fit_factors
from tickcone.stats.factors.technical import VOLATILITY_WINDOW
from tickcone.stats.price_equation import FACTORS
from tickcone.stats.trend import quarter_name


async def factors(ctx: Context, symbol: str, request: FactorQuery) -> FactorReport:
    series = await load_series(ctx, symbol)
    daily = await daily_factors(ctx, series)
    return await asyncio.to_thread(_report, series, daily, request, ctx.settings)


def _report(
    series: Series, daily: DailyFactors, request: FactorQuery, settings: Settings
) -> FactorReport:
    dates, close = series.bars.date, series.bars.close
    rows = np.searchsorted(dates, series.bars.between(request.start, request.end).date)
    rows = rows[rows > 0]
    fit = fit_factors(dates[rows], close[rows] - close[rows - 1], daily.values[rows])
    used = [FACTORS[column] for column in fit.used]
    absent = np.isfinite(daily.values).sum(axis=0) == 0
    reasons = {
        FACTORS[column]: _why_absent(FACTORS[column], settings) if absent[column] else reason
        for column, reason in sorted(fit.left_out.items())
    }
    return FactorReport(
        ticker=series.symbol,
        currency=series.currency,
        start=fit.days[0].item(),
        end=fit.days[-1].item(),
        period_note=_period_note(fit, dates[rows], daily.values[rows]),
        split_note=_split_note(fit),
        observations=len(fit.days),
        weights=dict(zip(used, fit.weights.tolist(), strict=True)),
        standard_errors=dict(zip(used, fit.standard_errors.tolist(), strict=True)),
        true_weights=daily.true_weights,
        unavailable=list(reasons),
        reasons=reasons,
        r2=fit.r2,
        beats_chance=fit.beats_chance,
        summary=_summary(fit, simulated=daily.true_weights is not None),
        contributions=_contributions(fit),
        chosen_table=request.table,
    )


def _contributions(fit: FactorFit) -> list[Contribution]:
    columns = (fit.quarters, fit.contributions, fit.contribution_errors, fit.supported)
    return [
        Contribution(
            quarter=quarter_name(day),
            price_change=sum(terms),
            supported=supported,
            **dict(zip(TERMS, terms, strict=True)),
            **{f"{name}_error": error for name, error in zip(TERMS, errors, strict=False)},
        )
        for day, terms, errors, supported in zip(*(one.tolist() for one in columns), strict=True)
    ]


def _period_note(fit: FactorFit, asked: Days, values: Matrix) -> str | None:
    def unknown_on(row: int) -> str:
        return " and ".join(FACTORS[at] for at in fit.used if np.isnan(values[row, at]))

    first, last = np.searchsorted(asked, fit.days[[0, -1]]).tolist()
    notes = []
    if first > VOLATILITY_WINDOW:  # Every history spends so many bars on its first volatility.
        notes.append(
            f"The fit starts on {asked[first]} and not {asked[0]}, since no earlier figures are "
            f"stored for {unknown_on(first - 1)}."
        )
    if last < len(asked) - 1:
        notes.append(
            f"The fit ends on {asked[last]} and not {asked[-1]}, since the stored figures for "
            f"{unknown_on(last + 1)} are too old for the days after."
        )
    if gaps := last - first + 1 - len(fit.days):
        notes.append(f"On {gaps:,} days within the fit a figure is missing, and the move is noise.")
    return " ".join(notes) or None


def _split_note(fit: FactorFit) -> str | None:
    if fit.supported.all():
        return None
    which = "any quarter"
    if fit.supported.any():
        which = f"{np.count_nonzero(~fit.supported)} of the {len(fit.supported)} quarters"
    chance = "" if fit.beats_chance else "The factors do no better than chance here. "
    return (
        f"{chance}The data can't support a split of {which}: the parts are too uncertain beside "
        "the move itself. Slow factors can stand in for each other, most of all over a short time."
    )


def _why_absent(name: str, settings: Settings) -> str:
    if name == "competition":
        return "No other real ticker is tracked over these dates. Add one."
    now = Remedy("fetch them now", call="POST /factors/refresh")
    fetch = joined("Each night's run fetches them.", now, code="no_figures")
    if settings.offline:
        fetch = "TICKCONE_OFFLINE keeps them from being fetched."
    for agency in AGENCIES:
        if agency.factor == name:
            return joined(
                "No figures are stored for these dates.", agency.why_barred(settings) or fetch
            )
    if not settings.sec_contact:
        fetch = "SEC is asked only if TICKCONE_SEC_CONTACT holds your name and e-mail."
    return joined(
        "No filings are stored. Only companies that file accounts with SEC have any; coins, "
        "funds and indices have none.",
        fetch,
    )


def _summary(fit: FactorFit, *, simulated: bool) -> str:
    finding = (
        f"The factors account for {max(fit.r2, 0):.1%} of the variation in daily moves; "
        f"chance alone would give about {fit.chance_r2:.1%}."
    )
    if simulated:
        return f"{finding} The rest is the simulation's own noise."
    return (
        f"{finding} A share near zero is usual for real prices: the split describes the past, "
        "and neither shows causes nor predicts."
    )
