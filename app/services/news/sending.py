"""The briefing and the failed night as messages.

They follow from what the night left in the database, so no crash can lose or double one.
"""

from datetime import date, timedelta

from sqlalchemy import func, select, update

from app.db.tables import jobs, nights, state
from app.schemas.briefing import Briefing, BriefingQuery
from app.services.context import Context, wall_clock
from app.services.messages.outbox import NO_DESTINATION, post
from app.services.news.briefing import TROUBLES, briefing
from tickcone.errors import Conflict
from tickcone.news.wording import counted

_STILL_FRESH = timedelta(hours=20)
_LINES, _LINES_OF_A_KIND = 30, 6
_KIND_NAMES = {"outside_band": "rare move", "failed": "failure", "stale": "stale ticker"}


async def send_briefing(ctx: Context) -> Briefing:
    if not ctx.settings.notify:
        raise Conflict(NO_DESTINATION)
    return await _brief(ctx, None)


async def tell_of_the_night(ctx: Context) -> None:
    """Safe to call at any time from any replica."""
    ((briefed, failed),) = await ctx.db.rows(select(state.c.briefed_night, state.c.failed_night))
    failures = select(jobs.c.request, jobs.c.error).filter_by(state="failed", kind="nightly")
    failures = failures.where(jobs.c.ended_at > wall_clock() - _STILL_FRESH)
    if job := await ctx.db.row(failures.order_by(jobs.c.id.desc()).limit(1)):
        night = date.fromisoformat(job.request["night"])
        if night > (failed or date.min):
            await _tell_of_failure(ctx, night, job.error)
    if ctx.settings.notify_briefing:
        is_fresh = nights.c.finished_at > ctx.now() - _STILL_FRESH
        ((finished,),) = await ctx.db.rows(select(func.max(nights.c.night)).where(is_fresh))
        if finished and finished > (briefed or date.min):
            await _brief(ctx, finished)


async def _tell_of_failure(ctx: Context, night: date, error: str) -> None:
    is_untold = state.c.failed_night.is_(None) | (state.c.failed_night < night)
    async with ctx.db.write() as tx:
        if (await tx.execute(update(state).where(is_untold).values(failed_night=night))).rowcount:
            body = f"The nightly run of {night} failed. {error}"
            body += "\nPrices, forecasts and alerts may be out of date."
            await post(tx, "failure", f"tickcone: the night of {night} failed", body)


async def _brief(ctx: Context, night: date | None) -> Briefing:
    ((cursor,),) = await ctx.db.rows(select(state.c.briefed_through))
    report = await briefing(ctx, BriefingQuery(cursor=cursor, minor=False))
    # No market was open, and nothing is wrong.
    is_idle = report.cursor <= (cursor or -1) and not any(i.kind in TROUBLES for i in report.items)
    mark = update(state).values(briefed_through=max(report.cursor, cursor or 0))
    if night:
        is_untold = state.c.briefed_night.is_(None) | (state.c.briefed_night < night)
        mark = mark.where(is_untold).values(briefed_night=night)
    async with ctx.db.write() as tx:
        if (await tx.execute(mark)).rowcount and not (night and is_idle):
            title = f"tickcone: the briefing of {night or report.as_of or 'today'}"
            await post(tx, "briefing", title, _text_of(report))
    return report


def _text_of(report: Briefing) -> str:
    """Short enough for a phone. Each kind has its turn, so that no flood of one hides another."""
    by_kind: dict[str, list[str]] = {}
    for item in report.items:
        by_kind.setdefault(item.kind, []).append(" ".join(item.text.split()))
    most = _LINES if len(report.items) <= _LINES else _LINES_OF_A_KIND
    lines = [report.summary]
    for kind, texts in by_kind.items():
        lines += [f"• {text}" for text in texts[:most]]
        if rest := len(texts[most:]):
            lines.append(f"• And {counted(rest, f'more {_KIND_NAMES.get(kind, kind)}')}.")
    return "\n".join(lines)
