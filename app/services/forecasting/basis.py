"""What goes with every forecast: where it starts, its evidence, and what it allows for."""

from datetime import datetime
from typing import Any

from app.schemas.forecasts import Evidence
from app.schemas.reports import ReportDate
from app.services.forecasting.choice import Choice
from app.services.forecasting.serving import Served
from app.services.series import Series
from app.services.watchlist import is_stale
from tickcone.advice import Advice, Remedy, joined
from tickcone.models.table import DEFAULT, RULES
from tickcone.models.usable import pause_note
from tickcone.prices.reports import next_report


def basis_of(series: Series, served: Served, choice: Choice, now: datetime) -> dict[str, Any]:
    """The fields of `Basis`."""
    name, coming = choice.forecaster.name, next_report(series.reports, series.last_date)
    report = ReportDate(**coming._asdict()) if coming else None
    return {
        "ticker": series.symbol,
        "as_of": series.last_date,
        "last_close": series.bars.close[-1].item(),
        "currency": series.currency,
        "stale": is_stale(series.symbol, series.calendar_name, series.last_date, now),
        "model": name,
        "model_id": served.model.id if served.model and name not in RULES else None,
        "note": joined(choice.note, pause_note(series)) or None,
        "next_report": report,
        "report_note": _report_note(report, choice),
        "evidence": Evidence(**vars(choice.assessment), summary=_summary(choice)),
    }


def _report_note(report: ReportDate | None, choice: Choice) -> str:
    if not report:
        cause = (
            "No report dates are known. If this is a company, its price may move further than "
            "these ranges say when it reports."
        )
        return Advice("no_report_dates", cause, Remedy("import report dates", call="POST /reports"))
    if not choice.forecaster.reads_reports:
        cause = f"The next report is on {report}. This model doesn't allow for it."
        return Advice("report_ignored", cause, Remedy("allow for it", {"model": DEFAULT.name}))
    return Advice(
        "report_allowed_for", f"The next report is on {report}, and the ranges widen then."
    )


def _summary(choice: Choice) -> str:
    """The verdict in one sentence for a beginner."""
    scores = choice.assessment
    days = f"{scores.horizon}-day ranges"
    if scores.verdict == "too_little_data" or scores.loss_vs_baseline is None:
        return (
            f"There is too little unseen history to tell how good these {days} are, so treat "
            "them as a rough guide."
        )
    rule = RULES[scores.baseline].in_plain_words
    gap = f"{abs(1 - scores.loss_vs_baseline):.1%}"
    judged = {
        "better": f"scored {gap} better than {rule}, which is more than luck",
        "worse": f"scored {gap} worse than {rule}, which is more than bad luck",
        "no_better": f"did no better than {rule}, beyond what luck explains",
    }[scores.verdict]
    if choice.forecaster == RULES[scores.baseline]:
        judged = f"came from {rule}, the better of our two baselines"
    return (
        f"On {scores.windows:,} past days that the model had not seen, its {days} {judged}, and "
        f"the 80% range held the real price {scores.cover80:.0%} of the time."
    )
